// Aggregates, lowered to a few kinds of accumulator that every back end implements.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/data_type.h"
#include "ops/program.h"

namespace vc {

enum class Aggregate : std::uint8_t {
  Sum,
  Min,
  Max,
  Mean,
  Count,
  Len,
  First,
  Last,
  Any,
  All,
  // The planner builds the rest from other steps, and not from accumulators.
  NUnique,
  Quantile,
  CumSum,  // Has a value for each row.
};

// Which value a quantile takes when it falls between two. Expressions build the last two from the
// two before them.
enum class Interpolation : std::uint8_t { Nearest, Lower, Higher, Midpoint, Linear };

std::string_view aggregate_name(Aggregate aggregate);
// The result's type. Fails if the aggregate does not take that input.
Type aggregate_type(Aggregate aggregate, Type input);
DataType aggregate_type(Aggregate aggregate, const DataType& input);

// What min and max take the largest of. It is null for a NaN. Only a NaN has rank 0 in either
// direction, so if there are only NaNs, the result decodes to one.
ValueId rank_without_nans(Program& program, ValueId input, bool descending);

// Each skips the rows that are not live, and all but First and Last skip nulls.
enum class Accumulation : std::uint8_t {
  CountTrue,   // `low` counts.
  SumInteger,  // `high` and `low` are a 128-bit total in two's complement.
  SumFloat,    // `low` is the bits of an f64 total.
  Max,         // `low` is the largest u64 or u32.
  First,       // `low` is the value's bits. `high` is 0 for no row, else odd if the value is valid.
  Last,
};

struct Accumulator {
  Accumulation kind;
  ValueId input;
  bool operator==(const Accumulator&) const = default;
};

std::vector<ValueId> inputs_of(std::span<const Accumulator> accumulators);

// An accumulator's result. All zeros stand for no rows.
struct State {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  static State of_total(Int128 total) {
    return {.low = static_cast<std::uint64_t>(total),
            .high = static_cast<std::uint64_t>(total >> 64)};
  }
  [[nodiscard]] Int128 total() const {
    return (Int128{static_cast<std::int64_t>(high)} << 64) + low;
  }
};

// How to get one aggregate's result from the states.
struct AggregatePlan {
  Aggregate aggregate;
  Value input;
  Type result;
  std::size_t main = 0;   // Positions among the accumulators.
  std::size_t count = 0;  // Of the valid values.
};

// Adds the accumulators that the aggregate needs and the list lacks: at most two.
AggregatePlan lower_aggregate(Program& program,
                              Aggregate aggregate,
                              ValueId input,
                              std::vector<Accumulator>& accumulators);

// `name` is for the error of a sum that does not fit.
Scalar finish_aggregate(const AggregatePlan& plan,
                        std::span<const State> states,
                        std::string_view name);

}  // namespace vc
