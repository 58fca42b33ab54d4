#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace vc {

// Up to three of the names that a slip could have turned into `typed`, the nearest first.
std::vector<std::string_view> near_matches(std::string_view typed,
                                           std::span<const std::string_view> names);

}  // namespace vc
