#include "vulkan/device.h"

#include <algorithm>
#include <bit>

namespace vc::vulkan {
namespace {

Tuning fit_to_device(Tuning tuning, const PhysicalDevice& device) {
  const VkPhysicalDeviceLimits& limits = device.properties.limits;
  // A page that is a large part of the heap would be hard to place.
  tuning.page_bytes = std::bit_floor(
      std::min({tuning.page_bytes, device.largest_allocation, device.memory_bytes / 8}));
  tuning.shared_bytes =
      std::min<std::uint64_t>(tuning.shared_bytes, limits.maxComputeSharedMemorySize);
  tuning.push_bytes =
      std::bit_floor(std::min<std::uint64_t>(tuning.push_bytes, limits.maxPushConstantsSize));
  return tuning;
}

VkDevice create_device(const Api& api, const PhysicalDevice& physical) {
  FeatureChain enabled;
  enabled.for_each_required([](VkBool32& flag, const char*) { flag = VK_TRUE; });
  enabled.core.features.shaderFloat64 = static_cast<VkBool32>(physical.features.f64);
  enabled.v12.shaderBufferInt64Atomics = static_cast<VkBool32>(physical.features.atomic64);
  enabled.v12.shaderSharedInt64Atomics = enabled.v12.shaderBufferInt64Atomics;
  std::vector<const char*> extensions;
  if (physical.features.host_import) {
    extensions.push_back(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME);
  }
  if (physical.needs_portability_subset) {
    extensions.push_back("VK_KHR_portability_subset");
  }
  const std::vector<float> priorities(1 + physical.copy_queues, 1);
  std::vector<VkDeviceQueueCreateInfo> queues = {
      {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
       .queueFamilyIndex = physical.compute_family,
       .queueCount = 1,
       .pQueuePriorities = priorities.data()}};
  if (physical.copy_family) {
    queues.push_back(queues.front());
    queues.back().queueFamilyIndex = *physical.copy_family;
    queues.back().queueCount = physical.copy_queues;
  }
  const VkDeviceCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &enabled.core,
      .queueCreateInfoCount = static_cast<std::uint32_t>(queues.size()),
      .pQueueCreateInfos = queues.data(),
      .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
      .ppEnabledExtensionNames = extensions.data()};
  VkDevice device = nullptr;
  check(api.vkCreateDevice(physical.handle, &info, nullptr, &device), "opening " + physical.name);
  return device;
}

}  // namespace

Device::Device(const Settings& settings)
    : physical_(choose_device(instance_, settings.device, settings.features)),
      tuning_(fit_to_device(settings.tuning, physical_)),
      device_(create_device(api(), physical_),
              [this](VkDevice owned) { api().vkDestroyDevice(owned, nullptr); }) {
  instance_.load_device_functions(handle());
  const auto add_queue = [&](std::uint32_t family, std::uint32_t index) {
    Queue& queue = queues_.emplace_back();
    queue.family = family;
    queue.computes = family == physical_.compute_family;
    api().vkGetDeviceQueue(handle(), family, index, &queue.handle);
  };
  add_queue(physical_.compute_family, 0);
  for (std::uint32_t i = 0; physical_.copy_family && i < physical_.copy_queues; ++i) {
    add_queue(*physical_.copy_family, i);
  }
  const VkPushConstantRange range{.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
                                  .size = static_cast<std::uint32_t>(tuning_.push_bytes)};
  layout_ =
      create(api().vkCreatePipelineLayout, api().vkDestroyPipelineLayout,
             VkPipelineLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .pushConstantRangeCount = 1,
                                        .pPushConstantRanges = &range});
}

void Device::submit(Queue& queue, const VkSubmitInfo& info) {
  const std::scoped_lock lock(queue.mutex);
  const VkResult result =
      lost_ ? VK_ERROR_DEVICE_LOST : api().vkQueueSubmit(queue.handle, 1, &info, nullptr);
  // Work that was accepted must be waited for, so validation messages are left to the wait.
  if (result != VK_SUCCESS) {
    check(result, "submitting work");
  }
}

void Device::check(VkResult result, std::string_view action) {
  if (result == VK_ERROR_DEVICE_LOST) {
    lost_ = true;
  }
  vulkan::check(lost_ ? VK_ERROR_DEVICE_LOST : result, action);
  instance_.check_validation();
}

}  // namespace vc::vulkan
