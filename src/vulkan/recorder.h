#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "vulkan/array.h"
#include "vulkan/kernel_cache.h"

namespace vc::vulkan {

// An array that a command touches.
struct Access {
  ArrayPtr array;
  bool writes = false;
};

// Records commands, submits them and waits. It alone places barriers, from the accesses that each
// command declares, and it keeps what they use alive until they end. One thread uses it at a time.
class Recorder {
 public:
  // On a queue that only copies, only copy() may be recorded.
  Recorder(std::shared_ptr<Device> device, Queue& queue, std::shared_ptr<MemoryPool> memory);
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  // The contents are undefined. If memory is short, pending work is finished to free what it holds.
  ArrayPtr allocate(std::uint64_t bytes, Place place = Place::Device);
  ArrayPtr allocate_zeroed(std::uint64_t bytes);
  ArrayPtr allocate_filled(std::span<const std::uint64_t> words);
  // Always one mapped page.
  ArrayPtr allocate_on_host(std::uint64_t bytes);

  void copy(const ArrayPtr& source,
            std::uint64_t source_offset,
            const ArrayPtr& target,
            std::uint64_t target_offset,
            std::uint64_t bytes);
  // Up to 65,535 more groups than asked for may run; kernels skip those.
  void dispatch(const KernelPtr& kernel,
                std::uint64_t groups,
                std::span<const std::uint64_t> push_words,
                std::span<const Access> accesses);

  // Starts what was recorded. The next command or wait() waits for it.
  void submit();
  // Submits and waits. Afterwards the host and other recorders see the results.
  void wait();
  // Forgets what was recorded and not submitted.
  void abandon() noexcept;

  // Times submissions with the device's timestamps, from the next one on.
  void set_timed(bool timed) { timed_ = timed && device_->physical().timestamp_bits != 0; }
  // The time of the submissions that have ended since the last call.
  double take_seconds();

 private:
  enum class State : std::uint8_t { Idle, Recording, Submitted };

  BufferPtr allocate_buffer(std::uint64_t bytes, Place place);
  void begin();
  void prepare(std::span<const Access> accesses);
  void barrier(VkPipelineStageFlags next_stages, VkAccessFlags next_access);
  void update(const Buffer& buffer, std::span<const std::uint64_t> words);
  VkResult await() noexcept;
  void add_elapsed_time();

  std::shared_ptr<Device> device_;
  std::shared_ptr<MemoryPool> memory_;
  Queue& queue_;
  const Api& api_;
  Owned<VkCommandPool> command_pool_;
  VkCommandBuffer commands_ = nullptr;
  Owned<VkSemaphore> timeline_;
  Owned<VkQueryPool> timestamps_;
  std::uint64_t submissions_ = 0;
  State state_ = State::Idle;
  bool timed_ = false;
  bool timing_ = false;
  bool host_will_read_ = false;
  double seconds_ = 0;
  // The arrays used since the last barrier, each known by its first page.
  std::vector<const Buffer*> read_;
  std::vector<const Buffer*> written_;
  std::vector<std::shared_ptr<const void>> in_use_;
};

}  // namespace vc::vulkan
