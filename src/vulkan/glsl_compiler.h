#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "vulkan/physical_device.h"

namespace vc::vulkan {

// Compiles a compute shader whose #include lines name embedded shader files. The module asks for
// every exact float mode that the device accepts.
std::vector<std::uint32_t> compile_glsl(const std::string& source, const PhysicalDevice& device);

}  // namespace vc::vulkan
