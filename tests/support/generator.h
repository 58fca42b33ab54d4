#pragma once

#include <random>

#include "support/model.h"

namespace test {

// How a column's values are spread. Each leads to other stored widths and register forms.
enum class Spread : std::uint8_t {
  Extreme,  // The whole range, with its ends, zeros, NaNs, infinities and denormals.
  Small,    // Within 20 of zero, so that values repeat.
  Offset,   // A window of 8, 16 or 32 bits somewhere in the range.
  Constant,
};

// How keys repeat.
enum class Keys : std::uint8_t {
  Few,  // 20 of them.
  Equal,
  Distinct,  // In random order.
  Skewed,    // One has 90% of the rows.
  Sorted,    // Each about three times.
};

// Seeded random data and queries.
class Generator {
 public:
  explicit Generator(std::uint64_t seed) : random_(seed) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool chance(double share) { return static_cast<double>(below(1000)) < share * 1000; }
  template <typename T>
  T pick(const std::vector<T>& options) {
    return options[below(options.size())];
  }

  Cell value(VcType type, Spread spread);
  Literal literal(VcType type, Spread spread) {
    return {.type = type, .cell = value(type, spread)};
  }
  // What lies under its nulls is extreme.
  Data column(std::string name, VcType type, std::size_t rows, Spread spread, double null_share);
  // Multiples of `spacing`, as int64.
  Data keys(std::string name, Keys keys, std::size_t rows, std::int64_t spacing);

  // An expression that is right for the frame's types.
  Expr expression(const Frame& frame, int depth);
  Expr predicate(const Frame& frame);
  Step step(const Frame& frame);
  // A group-by, join or the like, whose order is promised and whose values are exact.
  Step keyed_step(const Frame& frame);

 private:
  double extreme_real(VcType type);
  Join join(const Frame& frame);
  Expr any_expression(const Frame& frame, int depth);

  std::mt19937_64 random_;
};

inline const std::vector<std::string> kArithmetic = {"add", "sub", "mul",      "div",
                                                     "rem", "mod", "floor_div"};
inline const std::vector<std::string> kComparing = {"eq", "ne", "lt", "le", "gt", "ge"};
inline const std::vector<std::string> kUnary = {"negate",     "abs",    "sqrt",    "round",
                                                "round_away", "is_nan", "is_null", "is_not_null"};

}  // namespace test
