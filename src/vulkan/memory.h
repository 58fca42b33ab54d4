#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "vulkan/device.h"

struct VmaAllocation_T;
struct VmaAllocator_T;

namespace vc::vulkan {

enum class Place : std::uint8_t {
  Device,  // Mapped too, where the device shares the host's memory.
  Host,    // Mapped and cached, for staging and small results.
};

struct Buffer {
  VkBuffer handle = nullptr;
  VmaAllocation_T* allocation = nullptr;
  VkDeviceAddress address = 0;
  std::uint8_t* mapped = nullptr;
  std::uint64_t capacity = 0;
  Place place = Place::Device;
};

// Returns to the pool when the last owner lets go. A Recorder is an owner until its work ends.
using BufferPtr = std::shared_ptr<const Buffer>;

struct MemoryUse {
  std::uint64_t limit = 0;
  std::uint64_t live = 0;    // In columns and in scratch arrays.
  std::uint64_t pooled = 0;  // Free, and kept for reuse.
};

// Keeps freed buffers by size, because asking the driver for a large one takes milliseconds.
class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
 public:
  // `limit` counts Place::Device, live and pooled together. 0 means the device's whole memory.
  MemoryPool(std::shared_ptr<Device> device, std::uint64_t limit);
  ~MemoryPool();
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;

  BufferPtr allocate(std::uint64_t bytes, Place place);
  [[nodiscard]] MemoryUse use() const;

 private:
  using SizeClass = std::pair<Place, std::uint64_t>;

  Buffer take(std::uint64_t capacity, Place place);
  VkResult create(Buffer& buffer);
  void give_back(const Buffer& buffer) noexcept;
  void shrink_pool_to(std::uint64_t bytes);
  void destroy(const Buffer& buffer);

  std::shared_ptr<Device> device_;
  Owned<VmaAllocator_T*> allocator_;
  mutable std::mutex mutex_;
  MemoryUse use_;
  std::multimap<SizeClass, Buffer> free_;
};

}  // namespace vc::vulkan
