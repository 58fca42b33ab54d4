#include "layer.h"

#include <vulkan/vk_layer.h>

#include <cstdlib>
#include <map>
#include <string_view>

namespace test {
namespace {

// Every instance and device of a test has the same chain below this layer.
PFN_vkGetInstanceProcAddr next_instance_function = nullptr;
PFN_vkGetDeviceProcAddr next_device_function = nullptr;
template <auto Hook>
decltype(Hook) next = nullptr;

bool imitates(std::string_view kind) {
  const char* chosen = std::getenv("VC_IMITATE");
  return chosen != nullptr && (chosen == kind || kind == "small");
}

template <typename Struct>
Struct* find_in_chain(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link != nullptr && link->sType != type) {
    link = link->pNext;
  }
  return reinterpret_cast<Struct*>(const_cast<VkBaseInStructure*>(link));
}

// Steps the loader's list on to the next layer, and gives this one's entry.
template <typename Info>
auto take_link(const void* chain, VkStructureType type) {
  auto* info = find_in_chain<Info>(chain, type);
  while (info->function != VK_LAYER_LINK_INFO) {
    info = find_in_chain<Info>(info->pNext, type);
  }
  const auto link = *info->u.pLayerInfo;
  info->u.pLayerInfo = link.pNext;
  return link;
}

VkResult create_instance(const VkInstanceCreateInfo* info,
                         const VkAllocationCallbacks* allocator,
                         VkInstance* instance) {
  next_instance_function = take_link<VkLayerInstanceCreateInfo>(
                               info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
                               .pfnNextGetInstanceProcAddr;
  return reinterpret_cast<PFN_vkCreateInstance>(
      next_instance_function(nullptr, "vkCreateInstance"))(info, allocator, instance);
}

VkResult create_device(VkPhysicalDevice physical,
                       const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator,
                       VkDevice* device) {
  next_device_function =
      take_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
          .pfnNextGetDeviceProcAddr;
  return next<create_device>(physical, info, allocator, device);
}

void lower(VkPhysicalDeviceProperties& properties) {
  if (imitates("small")) {
    properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    properties.limits.maxComputeSharedMemorySize = 16 << 10;
    properties.limits.maxPushConstantsSize = 128;
    properties.limits.maxComputeWorkGroupInvocations = 256;
  }
}

void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties* properties) {
  next<get_properties>(physical, properties);
  lower(*properties);
}

void get_all_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties2* all) {
  next<get_all_properties>(physical, all);
  lower(all->properties);
  auto* v11 = find_in_chain<VkPhysicalDeviceVulkan11Properties>(
      all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
  if (v11 != nullptr && imitates("bare")) {
    v11->subgroupSupportedOperations = VK_SUBGROUP_FEATURE_BASIC_BIT;
  }
  auto* v13 = find_in_chain<VkPhysicalDeviceVulkan13Properties>(
      all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES);
  if (v13 != nullptr && imitates("small")) {
    v13->maxBufferSize = 2 << 20;
  }
}

void get_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2* all) {
  next<get_features>(physical, all);
  auto* v12 = find_in_chain<VkPhysicalDeviceVulkan12Features>(
      all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  if (v12 != nullptr && imitates("bare")) {
    all->features.shaderFloat64 = VK_FALSE;
    v12->shaderBufferInt64Atomics = v12->shaderSharedInt64Atomics = VK_FALSE;
  }
}

// With a budget, the host gets a heap of its own, as it has beside a discrete GPU.
void get_memory(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties2* all) {
  next<get_memory>(physical, all);
  if (imitation().budget == 0) {
    return;
  }
  VkPhysicalDeviceMemoryProperties& memory = all->memoryProperties;
  const std::uint32_t added = memory.memoryHeapCount++;
  memory.memoryHeaps[added] = {.size = 1 << 30};
  if (auto* heaps = find_in_chain<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(
          all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT)) {
    heaps->heapBudget[0] = heaps->heapUsage[0] + imitation().budget;
    heaps->heapBudget[added] = memory.memoryHeaps[added].size;
  } else {
    memory.memoryHeaps[0].size = imitation().budget;
  }
}

VkResult create_buffer(VkDevice device,
                       const VkBufferCreateInfo* info,
                       const VkAllocationCallbacks* allocator,
                       VkBuffer* buffer) {
  if (imitation().allocations.fails()) {
    return imitation().failure;
  }
  ++imitation().live_buffers;
  return next<create_buffer>(device, info, allocator, buffer);
}

void destroy_buffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks* allocator) {
  --imitation().live_buffers;
  next<destroy_buffer>(device, buffer, allocator);
}

VkResult submit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* info, VkFence fence) {
  return imitation().submissions.fails() ? imitation().failure.load()
                                         : next<submit>(queue, count, info, fence);
}

// The work really ends first, as it has on a device that is lost.
VkResult wait(VkDevice device, const VkSemaphoreWaitInfo* info, std::uint64_t timeout) {
  const VkResult result = next<wait>(device, info, timeout);
  return imitation().waits.fails() ? imitation().failure.load() : result;
}

// While waits are counted, polling finds nothing, so that the library comes to wait.
VkResult poll(VkDevice device, VkSemaphore semaphore, std::uint64_t* value) {
  const VkResult result = next<poll>(device, semaphore, value);
  *value = imitation().waits.is_running() ? 0 : *value;
  return result;
}

template <auto Hook>
PFN_vkVoidFunction hook(PFN_vkVoidFunction below) {
  next<Hook> = below != nullptr ? reinterpret_cast<decltype(Hook)>(below) : next<Hook>;
  return reinterpret_cast<PFN_vkVoidFunction>(Hook);
}

PFN_vkVoidFunction hooked(std::string_view name, PFN_vkVoidFunction below) {
  static const std::map<std::string_view, PFN_vkVoidFunction (*)(PFN_vkVoidFunction)> hooks = {
      {"vkCreateDevice", hook<create_device>},
      {"vkGetPhysicalDeviceProperties", hook<get_properties>},
      {"vkGetPhysicalDeviceProperties2", hook<get_all_properties>},
      {"vkGetPhysicalDeviceFeatures2", hook<get_features>},
      {"vkGetPhysicalDeviceMemoryProperties2", hook<get_memory>},
      {"vkCreateBuffer", hook<create_buffer>},
      {"vkDestroyBuffer", hook<destroy_buffer>},
      {"vkQueueSubmit", hook<submit>},
      {"vkWaitSemaphores", hook<wait>},
      {"vkGetSemaphoreCounterValue", hook<poll>}};
  const auto found = hooks.find(name);
  return found != hooks.end() ? found->second(below) : below;
}

}  // namespace

Imitation& imitation() {
  static Imitation instance;
  return instance;
}

extern "C" [[gnu::visibility("default")]] PFN_vkVoidFunction imitation_device_function(
    VkDevice device,
    const char* name) {
  return std::string_view(name) == "vkGetDeviceProcAddr"
             ? reinterpret_cast<PFN_vkVoidFunction>(imitation_device_function)
             : hooked(name, next_device_function(device, name));
}

extern "C" [[gnu::visibility("default")]] PFN_vkVoidFunction imitation_instance_function(
    VkInstance instance,
    const char* name) {
  if (std::string_view(name) == "vkGetInstanceProcAddr") {
    return reinterpret_cast<PFN_vkVoidFunction>(imitation_instance_function);
  }
  if (std::string_view(name) == "vkCreateInstance") {
    return reinterpret_cast<PFN_vkVoidFunction>(create_instance);
  }
  // The layer above asks for vkCreateDevice without an instance.
  const PFN_vkVoidFunction below =
      instance != nullptr ? next_instance_function(instance, name) : nullptr;
  return std::string_view(name).starts_with("vkGetPhysicalDevice") ||
                 std::string_view(name) == "vkCreateDevice"
             ? hooked(name, below)
             : below;
}

}  // namespace test
