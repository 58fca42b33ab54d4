// What each device offers, and which one to use.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings.h"
#include "vulkan/instance.h"

namespace vc::vulkan {

// The float execution modes that a device accepts for one width.
struct FloatModes {
  bool preserve_special_values = false;  // Signed zeros, infinities and NaNs.
  bool round_to_even = false;
  bool preserve_denormals = false;
};

struct PhysicalDevice {
  VkPhysicalDevice handle = nullptr;
  VkPhysicalDeviceProperties properties{};
  std::string name;
  std::string driver;
  std::string missing;  // The first requirement that it lacks; empty if it is usable.

  OptionalFeatures features;
  bool needs_portability_subset = false;
  FloatModes f32_modes;
  FloatModes f64_modes;
  std::uint32_t subgroup_size = 0;
  std::uint32_t compute_family = 0;
  std::optional<std::uint32_t> copy_family;  // Queues that only copy, beside the compute work.
  std::uint32_t copy_queues = 0;
  std::uint32_t timestamp_bits = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t memory_budget = 0;           // What other programs have left of that.
  std::optional<std::uint64_t> host_budget;  // The same, if the host's memory is a heap apart.
  std::uint64_t largest_allocation = 0;

  [[nodiscard]] bool is_software() const {
    return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  }
  [[nodiscard]] const char* kind() const;
  // In a workgroup, as a power of two.
  [[nodiscard]] std::uint32_t most_threads() const {
    return std::bit_floor(std::min(properties.limits.maxComputeWorkGroupInvocations,
                                   properties.limits.maxComputeWorkGroupSize[0]));
  }
  [[nodiscard]] bool shares_host_memory() const {
    return is_software() || properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  }
};

// The chain of feature structs, for querying and for enabling.
struct FeatureChain {
  FeatureChain();
  FeatureChain(const FeatureChain&) = delete;
  FeatureChain& operator=(const FeatureChain&) = delete;
  ~FeatureChain() = default;

  // Calls `visit(flag, name)` for each feature that the kernels cannot do without.
  template <typename Visit>
  void for_each_required(const Visit& visit) {
    visit(core.features.shaderInt64, "shaderInt64");
    visit(v11.storageBuffer16BitAccess, "storageBuffer16BitAccess");
    visit(v12.storageBuffer8BitAccess, "storageBuffer8BitAccess");
    visit(v12.bufferDeviceAddress, "bufferDeviceAddress");
    visit(v12.timelineSemaphore, "timelineSemaphore");
    visit(v13.computeFullSubgroups, "computeFullSubgroups");
  }

  VkPhysicalDeviceFeatures2 core{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features v11{.sType =
                                           VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features v12{.sType =
                                           VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan13Features v13{.sType =
                                           VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
};

inline constexpr std::uint32_t kWorkgroupSize = 256;

// They have only those optional features that `allowed` has too.
std::vector<PhysicalDevice> list_devices(const Instance& instance, const OptionalFeatures& allowed);
// `choice` is "auto" or "gpu" for the best real GPU, an index, or part of a name. Null if no usable
// device matches.
const PhysicalDevice* best_match(std::span<const PhysicalDevice> devices, std::string_view choice);
// The same, or an error that lists the devices.
PhysicalDevice choose_device(const Instance& instance,
                             std::string_view choice,
                             const OptionalFeatures& allowed);

}  // namespace vc::vulkan
