#include "vulkan/physical_device.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <tuple>
#include <vector>

#include "core/error.h"

namespace vc::vulkan {
namespace {

void read_float_modes(const VkPhysicalDeviceVulkan12Properties& v12, PhysicalDevice& device) {
  device.f32_modes = {.preserve_special_values = v12.shaderSignedZeroInfNanPreserveFloat32 != 0,
                      .round_to_even = v12.shaderRoundingModeRTEFloat32 != 0,
                      .preserve_denormals = v12.shaderDenormPreserveFloat32 != 0};
  device.f64_modes = {.preserve_special_values = v12.shaderSignedZeroInfNanPreserveFloat64 != 0,
                      .round_to_even = v12.shaderRoundingModeRTEFloat64 != 0,
                      .preserve_denormals = v12.shaderDenormPreserveFloat64 != 0};
  const auto tie_widths = [&](bool FloatModes::* mode, VkShaderFloatControlsIndependence rule) {
    if (rule == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE && device.features.f64) {
      device.f32_modes.*mode = device.f64_modes.*mode =
                                   device.f32_modes.*mode && device.f64_modes.*mode;
    }
  };
  tie_widths(&FloatModes::round_to_even, v12.roundingModeIndependence);
  tie_widths(&FloatModes::preserve_denormals, v12.denormBehaviorIndependence);
}

bool has_useful_subgroups(const VkPhysicalDeviceVulkan11Properties& v11) {
  constexpr VkSubgroupFeatureFlags kNeeded =
      VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
      VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
  // Four lanes of two rows are the fewest that make up a byte of a bitmap.
  return (v11.subgroupSupportedOperations & kNeeded) == kNeeded &&
         (v11.subgroupSupportedStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 && v11.subgroupSize >= 4;
}

void read_queues(const Api& api, PhysicalDevice& device) {
  const auto families = enumerate<VkQueueFamilyProperties>(
      api.vkGetPhysicalDeviceQueueFamilyProperties, device.handle);
  const auto family = std::ranges::find_if(
      families, [](const auto& each) { return (each.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0; });
  if (family == families.end()) {
    device.missing = "a compute queue";
    return;
  }
  device.compute_family = static_cast<std::uint32_t>(family - families.begin());
  device.timestamp_bits = family->timestampValidBits;
  const auto copier = std::ranges::find_if(families, [](const auto& each) {
    return (each.queueFlags & ~VK_QUEUE_SPARSE_BINDING_BIT) == VK_QUEUE_TRANSFER_BIT;
  });
  if (copier != families.end()) {
    device.copy_family = static_cast<std::uint32_t>(copier - families.begin());
    // A second queue keeps the bus busy between the first one's submissions.
    device.copy_queues = std::min(copier->queueCount, 2U);
  }
}

void read_memory(const Api& api, bool reports_budget, PhysicalDevice& device) {
  VkPhysicalDeviceMemoryBudgetPropertiesEXT reported{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
  VkPhysicalDeviceMemoryProperties2 memory{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
      .pNext = reports_budget ? &reported : nullptr};
  api.vkGetPhysicalDeviceMemoryProperties2(device.handle, &memory);
  for (std::uint32_t i = 0; i < memory.memoryProperties.memoryHeapCount; ++i) {
    const auto [size, flags] = memory.memoryProperties.memoryHeaps[i];
    const std::uint64_t budget =
        reports_budget
            ? std::max(reported.heapBudget[i], reported.heapUsage[i]) - reported.heapUsage[i]
            : size;
    if ((flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) == 0) {
      device.host_budget = std::max(device.host_budget.value_or(0), budget);
    } else if (size > device.memory_bytes) {
      device.memory_bytes = size;
      device.memory_budget = budget;
    }
  }
}

PhysicalDevice describe(const Api& api, VkPhysicalDevice handle, const OptionalFeatures& allowed) {
  PhysicalDevice device{.handle = handle};
  api.vkGetPhysicalDeviceProperties(handle, &device.properties);
  device.name = device.properties.deviceName;
  if (device.properties.apiVersion < VK_API_VERSION_1_3) {
    device.missing = "Vulkan 1.3";
    return device;
  }
  VkPhysicalDeviceVulkan13Properties v13{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties v12{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, .pNext = &v13};
  VkPhysicalDeviceVulkan11Properties v11{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, .pNext = &v12};
  VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         .pNext = &v11};
  api.vkGetPhysicalDeviceProperties2(handle, &properties);
  device.driver = fmt::format("{} {}", +v12.driverName, +v12.driverInfo);
  device.subgroup_size = v11.subgroupSize;
  device.largest_allocation = std::min(v11.maxMemoryAllocationSize, v13.maxBufferSize);

  FeatureChain offered;
  api.vkGetPhysicalDeviceFeatures2(handle, &offered.core);
  offered.for_each_required([&](VkBool32 present, const char* name) {
    if (present == VK_FALSE) {
      device.missing = name;
    }
  });
  if (device.most_threads() < kWorkgroupSize) {
    device.missing = "workgroups of 256";
  }

  const auto extensions =
      enumerate<VkExtensionProperties>(api.vkEnumerateDeviceExtensionProperties, handle, nullptr);
  device.needs_portability_subset = has_extension(extensions, "VK_KHR_portability_subset");
  device.features = {
      .f64 = allowed.f64 && offered.core.features.shaderFloat64 != 0,
      .atomic64 = allowed.atomic64 && offered.v12.shaderBufferInt64Atomics != 0 &&
                  offered.v12.shaderSharedInt64Atomics != 0,
      .subgroups = allowed.subgroups && has_useful_subgroups(v11),
      .host_import = allowed.host_import &&
                     has_extension(extensions, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME)};
  read_float_modes(v12, device);
  read_queues(api, device);
  read_memory(api, has_extension(extensions, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME), device);
  return device;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return result;
}

bool matches(const PhysicalDevice& device, std::size_t index, std::string_view choice) {
  if (choice == "auto" || choice == "gpu") {
    return !device.is_software();
  }
  // A number that could be a model, such as 4090, is part of a name.
  if (choice.size() <= 2 && choice.find_first_not_of("0123456789") == std::string_view::npos) {
    return choice == std::to_string(index);
  }
  return lower_case(device.name).find(lower_case(choice)) != std::string::npos;
}

auto rank(const PhysicalDevice& device) {
  return std::tuple(device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
                    device.memory_bytes);
}

}  // namespace

FeatureChain::FeatureChain() {
  core.pNext = &v11;
  v11.pNext = &v12;
  v12.pNext = &v13;
}

const char* PhysicalDevice::kind() const {
  switch (properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
      return "discrete";
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
      return "integrated";
    default:
      return is_software() ? "software" : "other";
  }
}

std::vector<PhysicalDevice> list_devices(const Instance& instance,
                                         const OptionalFeatures& allowed) {
  const Api& api = instance.api();
  const auto handles =
      enumerate<VkPhysicalDevice>(api.vkEnumeratePhysicalDevices, instance.handle());
  std::vector<PhysicalDevice> devices(handles.size());
  std::ranges::transform(handles, devices.begin(),
                         [&](VkPhysicalDevice handle) { return describe(api, handle, allowed); });
  return devices;
}

const PhysicalDevice* best_match(std::span<const PhysicalDevice> devices, std::string_view choice) {
  const PhysicalDevice* best = nullptr;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (devices[i].missing.empty() && matches(devices[i], i, choice) &&
        (best == nullptr || rank(devices[i]) > rank(*best))) {
      best = &devices[i];
    }
  }
  return best;
}

PhysicalDevice choose_device(const Instance& instance,
                             std::string_view choice,
                             const OptionalFeatures& allowed) {
  const std::vector<PhysicalDevice> devices = list_devices(instance, allowed);
  if (const PhysicalDevice* best = best_match(devices, choice)) {
    return *best;
  }
  std::string listing;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    listing += fmt::format("\n  {}: {}", i, devices[i].name);
    if (!devices[i].missing.empty()) {
      listing += fmt::format(", which lacks {}", devices[i].missing);
    } else if (devices[i].is_software()) {
      listing += ", a software driver, used only when named";
    }
  }
  fail(ErrorKind::NoDevice, "no usable device matches '{}'; Vulkan lists{}", choice,
       listing.empty() ? " none, so install the GPU's driver" : ":" + listing);
}

}  // namespace vc::vulkan
