#include "gpu/prefix_plan.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/numeric.h"

namespace vc::gpu {
namespace {

// Keys that share a bin of a window are all compared with each other.
constexpr double kMostSharing = 8;
// For the sample's error, and for the chance that one prefix has more than its share.
constexpr double kMargin = 1.4;
constexpr double kSpareRows = 64;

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
    // Wilson-Hilferty quantile of their gamma distribution, 3.7 deviations down.
    const auto count = static_cast<double>(span);
    const double luck = std::pow(1 - (3.7 / 3 / std::sqrt(count)), 3);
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

std::optional<PrefixPlan> plan_prefix(std::vector<std::uint64_t> sample,
                                      std::uint64_t rows,
                                      unsigned bits,
                                      std::uint64_t tile_keys) {
  hwy::VQSort(sample.data(), sample.size(), hwy::SortAscending());
  const double density =
      highest_density(sample) * static_cast<double>(rows) / static_cast<double>(sample.size());
  for (unsigned passes = 1; passes + kPassesAWindowCosts < ceil_div(bits, 8); ++passes) {
    const unsigned low_bits = bits - (8 * passes);
    const double longest_run =
        (kMargin * std::ldexp(density, static_cast<int>(low_bits))) + kSpareRows;
    const double step = static_cast<double>(tile_keys) - longest_run;
    if (4 * step >= static_cast<double>(tile_keys)) {
      const std::uint64_t bin = (std::uint64_t{1} << low_bits) / tile_keys;
      if (neighbours(sample, rows, bin) > kMostSharing) {
        break;
      }
      return PrefixPlan{
          .passes = passes, .low_bits = low_bits, .step = static_cast<std::uint64_t>(step)};
    }
  }
  return std::nullopt;
}

}  // namespace vc::gpu
