#include "vulkan/memory.h"

#include <vk_mem_alloc.h>

#include <algorithm>
#include <array>

#include "core/error.h"

namespace vc::vulkan {
namespace {

constexpr std::uint64_t kAlignment = 256;
// More than all the staging blocks of a transfer.
constexpr std::uint64_t kMostPooledOnHost = 256 << 20;

// Its buffers keep it alive.
class Allocator : public std::enable_shared_from_this<Allocator> {
 public:
  explicit Allocator(std::shared_ptr<Device> device);
  std::shared_ptr<Buffer> create(std::uint64_t capacity, Place place);

 private:
  struct OwnedBuffer : Buffer {
    explicit OwnedBuffer(std::shared_ptr<Allocator> source) : owner(std::move(source)) {}
    ~OwnedBuffer() { vmaDestroyBuffer(owner->allocator_.get(), handle, allocation); }
    std::shared_ptr<Allocator> owner;
    VmaAllocation allocation = nullptr;
  };

  std::shared_ptr<Device> device_;
  Owned<VmaAllocator> allocator_;
};

Allocator::Allocator(std::shared_ptr<Device> device) : device_(std::move(device)) {
  const VmaVulkanFunctions functions{.vkGetInstanceProcAddr = device_->api().vkGetInstanceProcAddr,
                                     .vkGetDeviceProcAddr = device_->api().vkGetDeviceProcAddr};
  const VmaAllocatorCreateInfo info{
      .flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT,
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

std::shared_ptr<Buffer> Allocator::create(std::uint64_t capacity, Place place) {
  VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = capacity,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
               VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  const std::array families = {device_->compute_queue().family, device_->copy_queue(0).family};
  if (families[0] != families[1]) {
    info.sharingMode = VK_SHARING_MODE_CONCURRENT;
    info.queueFamilyIndexCount = families.size();
    info.pQueueFamilyIndices = families.data();
  }
  VmaAllocationCreateInfo request{.usage = place == Place::Device
                                               ? VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE
                                               : VMA_MEMORY_USAGE_AUTO_PREFER_HOST};
  if (place != Place::Device || device_->physical().shares_host_memory()) {
    request.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT | VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT;
    request.requiredFlags = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  } else {
    // Without this, a full device would quietly put columns behind the bus.
    request.requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  }
  const auto buffer = std::make_shared<OwnedBuffer>(shared_from_this());
  VmaAllocationInfo placed{};
  check(vmaCreateBufferWithAlignment(allocator_.get(), &info, &request, kAlignment, &buffer->handle,
                                     &buffer->allocation, &placed),
        fmt::format("allocating {} bytes", capacity));
  const VkBufferDeviceAddressInfo query{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                        .buffer = buffer->handle};
  buffer->address = device_->api().vkGetBufferDeviceAddress(device_->handle(), &query);
  buffer->mapped = static_cast<std::uint8_t*>(placed.pMappedData);
  buffer->capacity = capacity;
  buffer->place = place;
  return buffer;
}

}  // namespace

MemoryPool::MemoryPool(const std::shared_ptr<Device>& device, std::uint64_t limit) {
  const auto allocator = std::make_shared<Allocator>(device);
  const auto pool = [&](Place place, std::uint64_t most_bytes, std::uint64_t most_pooled) {
    return BufferPool::make(
        {.name = place == Place::Device ? "device" : "host",
         .limit = most_bytes,
         .most_pooled = device->tuning().pools * most_pooled,
         .create = [=](std::uint64_t capacity) { return allocator->create(capacity, place); }});
  };
  const PhysicalDevice& physical = device->physical();
  const std::uint64_t budget = physical.memory_budget;
  const std::uint64_t allowed = limit != 0 ? std::min(limit, budget) : budget;
  const std::uint64_t spare = physical.host_budget.value_or(budget - allowed);
  pools_ = {pool(Place::Device, allowed, physical.memory_bytes / 4),
            pool(Place::Host, ~std::uint64_t{0}, kMostPooledOnHost),
            pool(Place::Spill, spare, spare / 8)};
}

BufferPtr MemoryPool::allocate(std::uint64_t bytes, Place place) {
  return std::static_pointer_cast<const Buffer>(pool(place).allocate(bytes));
}

}  // namespace vc::vulkan
