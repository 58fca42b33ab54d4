#pragma once

#include <cstdint>

#include "ops/function.h"

namespace vc::cpu {

// Strings in Arrow's layout.
struct Strings {
  const std::uint8_t* offsets = nullptr;
  unsigned offset_width = 4;  // Or 8.
  const std::uint8_t* bytes = nullptr;
  bool is_scalar = false;
};

// Writes whole words, with the bits past `count` cleared. Fails for offsets out of order.
void compare_strings(Function comparison,
                     const Strings& left,
                     const Strings& right,
                     std::size_t count,
                     std::uint64_t* bitmap);

}  // namespace vc::cpu
