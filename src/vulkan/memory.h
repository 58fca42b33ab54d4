#pragma once

#include <cstdint>
#include <memory>

#include "core/buffer_pool.h"
#include "vulkan/device.h"

namespace vc::vulkan {

enum class Place : std::uint8_t {
  Device,  // Mapped too, where the device shares the host's memory.
  Host,    // Mapped and cached, for staging and small results.
};

struct Buffer {
  VkBuffer handle = nullptr;
  VkDeviceAddress address = 0;
  std::uint8_t* mapped = nullptr;
  std::uint64_t capacity = 0;
};

// Returns to the pool when the last owner lets go. A Recorder is an owner until its work ends.
using BufferPtr = std::shared_ptr<const Buffer>;

class MemoryPool {
 public:
  // `limit` counts only Place::Device. 0 means the device's whole memory.
  MemoryPool(const std::shared_ptr<Device>& device, std::uint64_t limit);

  BufferPtr allocate(std::uint64_t bytes, Place place);
  [[nodiscard]] MemoryUse use() const { return on_device_->use(); }

 private:
  std::shared_ptr<BufferPool> on_device_;
  std::shared_ptr<BufferPool> on_host_;
};

}  // namespace vc::vulkan
