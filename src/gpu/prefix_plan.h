// Whether a sort can order only the keys' first bytes in passes, and the rest in shared memory.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace vc::gpu {

// The sort in shared memory takes about as long as this many passes.
inline constexpr unsigned kPassesAWindowCosts = 2;

struct PrefixPlan {
  unsigned passes = 0;     // Over the highest bits, which are the prefix.
  unsigned low_bits = 0;   // Those below it.
  std::uint64_t step = 0;  // Rows from one window to the next, before they move to a new prefix.
};

// From the ranks of distinct random rows, which differ only in their lowest `bits`. Nothing if no
// time would be saved, or if the keys cluster or repeat too much. A wrong guess costs only time.
std::optional<PrefixPlan> plan_prefix(std::vector<std::uint64_t> sample,
                                      std::uint64_t rows,
                                      unsigned bits,
                                      std::uint64_t tile_keys);

}  // namespace vc::gpu
