// Prices and measurements are often floats with few decimal places. As integers, they cross a bus
// in an eighth to a half of the bytes.
#pragma once

#include <optional>

#include "core/encoding.h"
#include "core/min_max.h"

namespace vc {

// Each value is, bit for bit, an i32 of units divided by `divisor`.
struct DecimalFloats {
  double divisor = 1;
  Range units;
};

// What a sample of a host column of f64 suggests.
std::optional<DecimalFloats> sample_decimals(const Column& column);

// As encode_rows() on the units. Gives nothing if a value is no such quotient.
std::optional<Range> encode_decimals(const Column& column,
                                     std::uint64_t begin,
                                     std::uint64_t end,
                                     double divisor,
                                     const NarrowCopy& copy);

}  // namespace vc
