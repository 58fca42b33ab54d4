#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "core/thread_pool.h"
#include "vulkan/recorder.h"

namespace vc::vulkan {

// Moves arrays between host and device in blocks, on several threads, because one thread cannot
// fill staging memory as fast as the bus empties it. Mapped arrays need no staging.
class Transfer {
 public:
  // Fills or reads the array's bytes [offset, offset + size) at `block`. It is called from several
  // threads at once. Offsets are multiples of 4,096.
  using BlockVisitor =
      std::function<void(std::uint64_t offset, std::uint64_t size, std::uint8_t* block)>;

  Transfer(std::shared_ptr<Device> device, std::shared_ptr<MemoryPool> memory, unsigned threads);

  // Both return when the bytes have arrived. Earlier work on the array must have ended.
  void upload(const ArrayPtr& array, const BlockVisitor& fill);
  void download(const ArrayPtr& array, const BlockVisitor& read);

 private:
  struct Slot;
  using Slots = std::array<std::shared_ptr<Slot>, 2>;
  using Step = std::function<void(Slot& slot)>;

  void run(const Array& array, const BlockVisitor& visit, const Step& start, const Step& finish);

  std::shared_ptr<Device> device_;
  std::shared_ptr<MemoryPool> memory_;
  std::mutex mutex_;
  ThreadPool threads_;
  std::vector<Slots> slots_;  // Two a thread: it works on one while the bus moves the other.
};

}  // namespace vc::vulkan
