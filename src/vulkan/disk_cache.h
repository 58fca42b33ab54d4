#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vc::vulkan {

struct CompiledKernel {
  std::vector<std::uint32_t> spirv;
  std::string driver_data;  // The contents of a VkPipelineCache.
};

// Compiled kernels, one file each. A file that is damaged or is another key's is a miss, and a
// failure to write costs only time.
class DiskCache {
 public:
  // An empty path keeps nothing.
  explicit DiskCache(std::filesystem::path directory) : directory_(std::move(directory)) {}

  [[nodiscard]] std::optional<CompiledKernel> load(std::string_view key) const;
  void store(std::string_view key, const CompiledKernel& kernel) const;

 private:
  [[nodiscard]] std::filesystem::path path_of(std::string_view key) const;

  std::filesystem::path directory_;
};

}  // namespace vc::vulkan
