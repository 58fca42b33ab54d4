#pragma once

#include <span>
#include <string_view>

namespace vc::vulkan {

struct ShaderFile {
  std::string_view path;  // Relative to shaders/.
  std::string_view text;
};

// The shaders/ folder, embedded by the build.
std::span<const ShaderFile> shader_files();
// Changes whenever any of those files does.
std::string_view shader_files_digest();

}  // namespace vc::vulkan
