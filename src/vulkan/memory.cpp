#include "vulkan/memory.h"

#include <vk_mem_alloc.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/error.h"
#include "core/numeric.h"

namespace vc::vulkan {
namespace {

constexpr std::uint64_t kAlignment = 256;

// Sixteen classes between powers of two waste at most 6%.
std::uint64_t capacity_for(std::uint64_t bytes) {
  return round_up(std::max<std::uint64_t>(bytes, 1),
                  std::max(kAlignment, std::bit_floor(bytes) / 16));
}

std::uint64_t counted_bytes(const Buffer& buffer) {
  return buffer.place == Place::Device ? buffer.capacity : 0;
}

}  // namespace

MemoryPool::MemoryPool(std::shared_ptr<Device> device, std::uint64_t limit)
    : device_(std::move(device)) {
  const std::uint64_t whole = device_->physical().memory_bytes;
  use_.limit = limit != 0 ? std::min(limit, whole) : whole;
  const VmaVulkanFunctions functions{.vkGetInstanceProcAddr = device_->api().vkGetInstanceProcAddr,
                                     .vkGetDeviceProcAddr = device_->api().vkGetDeviceProcAddr};
  const VmaAllocatorCreateInfo info{
      .flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT |
               VMA_ALLOCATOR_CREATE_EXTERNALLY_SYNCHRONIZED_BIT,
      .physicalDevice = device_->physical().handle,
      .device = device_->handle(),
      .preferredLargeHeapBlockSize = 32 << 20,  // Small, so that a first query starts quickly.
      .pVulkanFunctions = &functions,
      .instance = device_->instance(),
      .vulkanApiVersion = VK_API_VERSION_1_3};
  VmaAllocator allocator = nullptr;
  check(vmaCreateAllocator(&info, &allocator), "creating the allocator");
  allocator_ = {allocator, vmaDestroyAllocator};
}

MemoryPool::~MemoryPool() {
  for (const auto& [size_class, buffer] : free_) {
    destroy(buffer);
  }
}

BufferPtr MemoryPool::allocate(std::uint64_t bytes, Place place) {
  struct Lease {
    std::shared_ptr<MemoryPool> pool;
    Buffer buffer;
    ~Lease() {
      if (pool) {
        pool->give_back(buffer);
      }
    }
  };
  const auto lease = std::make_shared<Lease>();
  lease->buffer = take(capacity_for(bytes), place);
  lease->pool = shared_from_this();
  return {lease, &lease->buffer};
}

MemoryUse MemoryPool::use() const {
  const std::scoped_lock lock(mutex_);
  return use_;
}

Buffer MemoryPool::take(std::uint64_t capacity, Place place) {
  const std::scoped_lock lock(mutex_);
  Buffer buffer{.capacity = capacity, .place = place};
  const std::uint64_t bytes = counted_bytes(buffer);
  if (const auto found = free_.find({place, capacity}); found != free_.end()) {
    buffer = free_.extract(found).mapped();
    use_.pooled -= bytes;
  } else {
    if (use_.live + bytes > use_.limit) {
      fail(ErrorKind::OutOfMemory,
           "out of device memory: {} more bytes are needed, with {} in use and a limit of {}",
           bytes, use_.live, use_.limit);
    }
    shrink_pool_to(use_.limit - use_.live - bytes);
    VkResult result = create(buffer);
    if (result != VK_SUCCESS) {
      shrink_pool_to(0);
      result = create(buffer);
    }
    check(result, fmt::format("allocating {} bytes with {} in use", capacity, use_.live));
  }
  use_.live += bytes;
  return buffer;
}

VkResult MemoryPool::create(Buffer& buffer) {
  VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = buffer.capacity,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
               VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  const std::array families = {device_->compute_queue().family, device_->copy_queue(0).family};
  if (families[0] != families[1]) {
    info.sharingMode = VK_SHARING_MODE_CONCURRENT;
    info.queueFamilyIndexCount = families.size();
    info.pQueueFamilyIndices = families.data();
  }
  VmaAllocationCreateInfo request{.usage = buffer.place == Place::Device
                                               ? VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE
                                               : VMA_MEMORY_USAGE_AUTO_PREFER_HOST};
  if (buffer.place == Place::Host || device_->physical().shares_host_memory()) {
    request.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT | VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT;
    request.requiredFlags = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  } else {
    // Without this, a full device would quietly put columns behind the bus.
    request.requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  }
  VmaAllocationInfo placed{};
  const VkResult result = vmaCreateBufferWithAlignment(
      allocator_.get(), &info, &request, kAlignment, &buffer.handle, &buffer.allocation, &placed);
  if (result == VK_SUCCESS) {
    const VkBufferDeviceAddressInfo query{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                          .buffer = buffer.handle};
    buffer.address = device_->api().vkGetBufferDeviceAddress(device_->handle(), &query);
    buffer.mapped = static_cast<std::uint8_t*>(placed.pMappedData);
  }
  return result;
}

void MemoryPool::give_back(const Buffer& buffer) noexcept {
  const std::scoped_lock lock(mutex_);
  use_.live -= counted_bytes(buffer);
  try {
    free_.emplace(SizeClass(buffer.place, buffer.capacity), buffer);
    use_.pooled += counted_bytes(buffer);
  } catch (const std::bad_alloc&) {
    destroy(buffer);
  }
  // Other programs share the device.
  shrink_pool_to(device_->physical().memory_bytes / 4);
}

void MemoryPool::shrink_pool_to(std::uint64_t bytes) {
  while (use_.pooled > bytes) {
    const Buffer largest = free_.extract(std::prev(free_.lower_bound({Place::Host, 0}))).mapped();
    use_.pooled -= largest.capacity;
    destroy(largest);
  }
}

void MemoryPool::destroy(const Buffer& buffer) {
  vmaDestroyBuffer(allocator_.get(), buffer.handle, buffer.allocation);
}

}  // namespace vc::vulkan
