#include "core/spelling.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <numeric>
#include <utility>

namespace vc {
namespace {

constexpr std::size_t kMostMatches = 3;
// The work is the product of two lengths, and nobody types a longer name.
constexpr std::size_t kLongestTyped = 128;

// The fewest bytes to insert, delete or replace, whatever their case.
std::size_t distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 0; i < b.size(); ++i) {
      const bool differs = std::tolower(letter) != std::tolower(static_cast<unsigned char>(b[i]));
      diagonal = std::exchange(
          row[i + 1], std::min({diagonal + (differs ? 1 : 0), row[i] + 1, row[i + 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string_view> near_matches(std::string_view typed,
                                           std::span<const std::string_view> names) {
  std::multimap<std::size_t, std::string_view> ranked;
  for (const std::string_view name : names) {
    const std::size_t longer = std::max(typed.size(), name.size());
    const std::size_t slips = longer <= kLongestTyped ? distance(typed, name) : longer;
    if (5 * slips <= 2 * longer) {
      ranked.emplace(slips, name);
    }
  }
  std::vector<std::string_view> nearest;
  for (const auto& [slips, name] : ranked) {
    if (nearest.size() < kMostMatches && slips <= ranked.begin()->first + 1) {
      nearest.push_back(name);
    }
  }
  return nearest;
}

}  // namespace vc
