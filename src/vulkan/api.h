// The Vulkan entry points. The loader is opened at run time, so the library loads without one.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace vc::vulkan {

#define VC_GLOBAL_FUNCTIONS(X) \
  X(vkCreateInstance)          \
  X(vkEnumerateInstanceExtensionProperties)

#define VC_INSTANCE_FUNCTIONS(X)          \
  X(vkCreateDebugUtilsMessengerEXT)       \
  X(vkCreateDevice)                       \
  X(vkDestroyDebugUtilsMessengerEXT)      \
  X(vkDestroyInstance)                    \
  X(vkEnumerateDeviceExtensionProperties) \
  X(vkEnumeratePhysicalDevices)           \
  X(vkGetDeviceProcAddr)                  \
  X(vkGetPhysicalDeviceFeatures2)         \
  X(vkGetPhysicalDeviceMemoryProperties2) \
  X(vkGetPhysicalDeviceProperties)        \
  X(vkGetPhysicalDeviceProperties2)       \
  X(vkGetPhysicalDeviceQueueFamilyProperties)

#define VC_DEVICE_FUNCTIONS(X)  \
  X(vkAllocateCommandBuffers)   \
  X(vkBeginCommandBuffer)       \
  X(vkCmdBindPipeline)          \
  X(vkCmdCopyBuffer)            \
  X(vkCmdDispatch)              \
  X(vkCmdFillBuffer)            \
  X(vkCmdPipelineBarrier)       \
  X(vkCmdPushConstants)         \
  X(vkCmdResetQueryPool)        \
  X(vkCmdUpdateBuffer)          \
  X(vkCmdWriteTimestamp)        \
  X(vkCreateCommandPool)        \
  X(vkCreateComputePipelines)   \
  X(vkCreatePipelineCache)      \
  X(vkCreatePipelineLayout)     \
  X(vkCreateQueryPool)          \
  X(vkCreateSemaphore)          \
  X(vkCreateShaderModule)       \
  X(vkDestroyCommandPool)       \
  X(vkDestroyDevice)            \
  X(vkDestroyPipeline)          \
  X(vkDestroyPipelineCache)     \
  X(vkDestroyPipelineLayout)    \
  X(vkDestroyQueryPool)         \
  X(vkDestroySemaphore)         \
  X(vkDestroyShaderModule)      \
  X(vkEndCommandBuffer)         \
  X(vkGetBufferDeviceAddress)   \
  X(vkGetDeviceQueue)           \
  X(vkGetPipelineCacheData)     \
  X(vkGetQueryPoolResults)      \
  X(vkGetSemaphoreCounterValue) \
  X(vkQueueSubmit)              \
  X(vkResetCommandPool)         \
  X(vkWaitSemaphores)

// One table for an instance and its one device.
struct Api {
  PFN_vkGetInstanceProcAddr vkGetInstanceProcAddr = nullptr;
#define VC_DECLARE(name) PFN_##name name = nullptr;
  VC_GLOBAL_FUNCTIONS(VC_DECLARE)
  VC_INSTANCE_FUNCTIONS(VC_DECLARE)
  VC_DEVICE_FUNCTIONS(VC_DECLARE)
#undef VC_DECLARE

  void load_global();
  void load(VkInstance instance);
  void load(VkDevice device);
};

// Throws the Error that a failed result stands for. `action` completes "while ...".
void check(VkResult result, std::string_view action);

// Vulkan's idiom of asking for a count and then for the items.
template <typename Item, typename Function, typename... Args>
std::vector<Item> enumerate(Function function, Args... args) {
  std::uint32_t count = 0;
  function(args..., &count, nullptr);
  std::vector<Item> items(count);
  function(args..., &count, items.data());
  items.resize(count);
  return items;
}

bool has_extension(const std::vector<VkExtensionProperties>& extensions, std::string_view name);

}  // namespace vc::vulkan
