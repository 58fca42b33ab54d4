#include "gpu/prefix_plan.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/numeric.h"

namespace vc::gpu {
namespace {

// Every eight keys that share a bin of a window take another round of its network.
constexpr double kMostSharing = 16;
// For the sample's error, and for the chance that one prefix has more than its share.
constexpr double kMargin = 1.25;
constexpr double kSpareRows = 64;
// Mending takes less time than this many passes, if at most one key in so many shares its prefix.
constexpr unsigned kPassesMendingCosts = 2;
constexpr double kPrefixesForEachKey = 16;

using Sample = std::span<const std::uint64_t>;

// Samples for each unit of rank, where they are densest.
double highest_density(Sample sorted) {
  double density = 0;
  for (std::size_t span = 8; span <= sorted.size() / 4; span *= 4) {
    std::uint64_t gap = ~std::uint64_t{0};
    for (std::size_t i = span; i < sorted.size(); ++i) {
      gap = std::min(gap, sorted[i] - sorted[i - span]);
    }
    // Chance alone makes the least of many gaps this much smaller than their mean: it is the
    // Wilson-Hilferty quantile of their gamma distribution, further down the more gaps there are.
    const auto count = static_cast<double>(span);
    const double deviations =
        1 + std::sqrt(2 * std::log(static_cast<double>(sorted.size()) / count));
    const double luck = std::pow(1 - (deviations / 3 / std::sqrt(count)), 3);
    density = std::max(density, count * luck / (static_cast<double>(gap) + 1));
  }
  return density;
}

// How many other rows lie within `distance` of a row, on average. One close pair may be chance.
double neighbours(Sample sorted, std::uint64_t rows, std::uint64_t distance) {
  double pairs = -1;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    pairs += sorted[i] - sorted[i - 1] <= distance ? 1 : 0;
  }
  const auto samples = static_cast<double>(sorted.size());
  return pairs * static_cast<double>(rows) / samples / samples;
}

}  // namespace

std::optional<unsigned> plan_prefix(std::vector<std::uint64_t> sample,
                                    std::uint64_t rows,
                                    unsigned bits,
                                    std::uint64_t window_keys) {
  hwy::VQSort(sample.data(), sample.size(), hwy::SortAscending());
  const double density =
      highest_density(sample) * static_cast<double>(rows) / static_cast<double>(sample.size());
  for (unsigned prefix = 1; ceil_div(prefix, 8) + kPassesAWindowCosts < ceil_div(bits, 8);
       ++prefix) {
    const unsigned low_bits = bits - prefix;
    const double longest_run =
        (kMargin * std::ldexp(density, static_cast<int>(low_bits))) + kSpareRows;
    if (longest_run <= static_cast<double>(window_keys)) {
      const std::uint64_t bin = (std::uint64_t{1} << low_bits) / window_keys;
      return neighbours(sample, rows, bin) <= kMostSharing ? std::optional(prefix) : std::nullopt;
    }
  }
  return std::nullopt;
}

std::optional<unsigned> plan_telling_prefix(std::vector<std::uint64_t> sample,
                                            std::uint64_t rows,
                                            unsigned bits) {
  const double rows_a_sample = static_cast<double>(rows) / static_cast<double>(sample.size());
  hwy::VQSort(sample.data(), sample.size(), hwy::SortAscending());
  sample.erase(std::ranges::unique(sample).begin(), sample.end());
  // Each sample stands for that many distinct keys at most, and as many may have been missed.
  const double density =
      rows_a_sample * (highest_density(sample) + std::ldexp(1, -static_cast<int>(bits)));
  for (unsigned passes = 1; passes + kPassesMendingCosts < ceil_div(bits, 8); ++passes) {
    const unsigned low_bits = bits - (8 * passes);
    const auto share_a_prefix = [&](auto a, auto b) { return (a ^ b) >> low_bits == 0; };
    if (kPrefixesForEachKey * std::ldexp(density, static_cast<int>(low_bits)) <= 1 &&
        std::ranges::adjacent_find(sample, share_a_prefix) == sample.end()) {
      return 8 * passes;
    }
  }
  return std::nullopt;
}

}  // namespace vc::gpu
