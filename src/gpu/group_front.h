// How a workgroup's totals lie in shared memory. See shaders/group/front.glsl.
#pragma once

#include <vector>

#include "gpu/launch.h"
#include "ops/group_layout.h"

namespace vc::gpu {

// As the shader's struct Cell.
struct CellShape {
  std::uint32_t kind;
  std::uint32_t bytes;
  std::uint32_t offset;
  std::uint32_t words;
  std::uint32_t place;
};

class GroupFront {
 public:
  // A workgroup must take no more rows, or its narrow totals could overflow.
  static constexpr std::uint64_t kMostRows = 1 << 18;

  GroupFront(const Program& program,
             const GroupLayout& layout,
             const vulkan::PhysicalDevice& device,
             const Tuning& tuning);

  [[nodiscard]] const std::vector<CellShape>& cells() const { return cells_; }
  [[nodiscard]] bool is_cache() const { return is_cache_; }
  [[nodiscard]] std::uint64_t threads() const { return threads_; }
  void define(Launch& launch) const;

 private:
  std::vector<CellShape> cells_;
  std::uint32_t words_ = 0;
  std::uint32_t maxima_ = 0;
  std::uint32_t flags_ = 0;
  bool is_cache_ = false;
  std::uint64_t threads_ = vulkan::kWorkgroupSize;
  std::uint64_t entries_ = 0;
  std::uint64_t copies_ = 1;
  std::uint64_t staged_words_ = 0;
};

}  // namespace vc::gpu
