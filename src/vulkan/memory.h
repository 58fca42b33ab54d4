#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "core/buffer_pool.h"
#include "vulkan/device.h"

namespace vc::vulkan {

enum class Place : std::uint8_t {
  Device,  // Mapped too, where the device shares the host's memory.
  Host,    // Mapped and cached, for staging and small results.
  Spill,   // The same, for columns that the device has no room for.
};

struct Buffer {
  VkBuffer handle = nullptr;
  VkDeviceAddress address = 0;
  std::uint8_t* mapped = nullptr;
  std::uint64_t capacity = 0;
  Place place = Place::Device;
};

// Returns to the pool when the last owner lets go. A Recorder is an owner until its work ends.
using BufferPtr = std::shared_ptr<const Buffer>;

class MemoryPool {
 public:
  // `limit` counts only Place::Device. 0 means all that other programs have left.
  MemoryPool(const std::shared_ptr<Device>& device, std::uint64_t limit);

  BufferPtr allocate(std::uint64_t bytes, Place place);
  [[nodiscard]] MemoryUse use(Place place = Place::Device) const { return pool(place).use(); }

 private:
  [[nodiscard]] BufferPool& pool(Place place) const {
    return *pools_.at(static_cast<std::size_t>(place));
  }

  std::array<std::shared_ptr<BufferPool>, 3> pools_;
};

}  // namespace vc::vulkan
