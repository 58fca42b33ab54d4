// Whether a sort can order only the keys' first bytes in passes, and the rest more cheaply.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace vc::gpu {

// The sort in shared memory takes about as long as this many passes.
inline constexpr unsigned kPassesAWindowCosts = 1;

// How many of the highest bits the passes must order, for any one such prefix to fit a window. It
// is told from the ranks of distinct random rows, which differ only in their lowest `bits`. Nothing
// if no time would be saved, or if the keys cluster or repeat too much. A wrong guess costs only
// time.
std::optional<unsigned> plan_prefix(std::vector<std::uint64_t> sample,
                                    std::uint64_t rows,
                                    unsigned bits,
                                    std::uint64_t window_keys);

// For keys that repeat too much for windows: how many of the highest bits tell nearly all distinct
// keys apart, so that few rows are left to mend. The rest is as above.
std::optional<unsigned> plan_telling_prefix(std::vector<std::uint64_t> sample,
                                            std::uint64_t rows,
                                            unsigned bits);

}  // namespace vc::gpu
