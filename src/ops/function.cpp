#include "ops/function.h"

#include <algorithm>
#include <array>

#include "core/error.h"

namespace vc {
namespace {

using Ranges = std::span<const Range>;

// Beyond every type, so a result with these bounds is taken to wrap.
constexpr Range kUnbounded{.min = -(Int128{1} << 100), .max = Int128{1} << 100};

Int128 magnitude(const Range& range) {
  return std::max(-range.min, range.max);
}

Range sum_bounds(Ranges x) {
  return {.min = x[0].min + x[1].min, .max = x[0].max + x[1].max};
}

Range difference_bounds(Ranges x) {
  return {.min = x[0].min - x[1].max, .max = x[0].max - x[1].min};
}

Range product_bounds(Ranges x) {
  if (magnitude(x[0]) != 0 && magnitude(x[1]) > kUnbounded.max / magnitude(x[0])) {
    return kUnbounded;
  }
  const auto [min, max] = std::minmax(
      {x[0].min * x[1].min, x[0].min * x[1].max, x[0].max * x[1].min, x[0].max * x[1].max});
  return {.min = min, .max = max};
}

// Smaller than the divisor, with the sign of argument `Signed`.
template <int Signed>
Range remainder_bounds(Ranges x) {
  const Int128 limit = std::max<Int128>(magnitude(x[1]) - 1, 0);
  return {.min = x[Signed].min < 0 ? -limit : 0, .max = x[Signed].max > 0 ? limit : 0};
}

Range quotient_bounds(Ranges x) {
  if (x[1].min > 0) {
    // Truncating and stepping down covers rounding down.
    return {.min = x[0].min < 0 ? std::max(x[0].min, (x[0].min / x[1].min) - 1) : 0,
            .max = std::max<Int128>(x[0].max, 0) / x[1].min};
  }
  const Int128 limit = magnitude(x[0]);
  return {.min = x[0].min < 0 || x[1].min < 0 ? -limit : 0, .max = limit};
}

Range negation_bounds(Ranges x) {
  return {.min = -x[0].max, .max = -x[0].min};
}

Range abs_bounds(Ranges x) {
  return {.min = 0, .max = magnitude(x[0])};
}

Range shift_bounds(Ranges x) {
  const auto [least, most] = x[1].clamped({.min = 0, .max = 63});
  return {.min = x[0].min >> (x[0].min < 0 ? least : most),
          .max = x[0].max >> (x[0].max < 0 ? most : least)};
}

Range first_bounds(Ranges x) {
  return x[0];
}

Range choice_bounds(Ranges x) {
  return x[x.size() - 2].joined(x.back());
}

using enum Function;
using enum Signature;
constexpr bool kHeavy = true;

constexpr auto kFunctions = std::to_array<FunctionInfo>({
    {Add, "add", "+", 2, Numeric, sum_bounds},
    {Subtract, "sub", "-", 2, Numeric, difference_bounds},
    {Multiply, "mul", "*", 2, Numeric, product_bounds},
    {Divide, "div", "/", 2, TrueDivision, nullptr, kHeavy},
    {Rem, "rem", "", 2, Remainder, remainder_bounds<0>, kHeavy},
    {Mod, "mod", "%", 2, Remainder, remainder_bounds<1>, kHeavy},
    {FloorDivide, "floor_div", "//", 2, Remainder, quotient_bounds, kHeavy},
    {Negate, "negate", "", 1, Numeric, negation_bounds},
    {Abs, "abs", "", 1, Numeric, abs_bounds},
    {Sqrt, "sqrt", "", 1, Real, nullptr, kHeavy},
    {Round, "round", "", 1, Rounding},
    {RoundAway, "round_away", "", 1, Rounding},
    {IsNan, "is_nan", "", 1, FloatTest},
    {Equal, "eq", "==", 2, Comparison},
    {NotEqual, "ne", "!=", 2, Comparison},
    {Less, "lt", "<", 2, Comparison},
    {LessEqual, "le", "<=", 2, Comparison},
    {Greater, "gt", ">", 2, Comparison},
    {GreaterEqual, "ge", ">=", 2, Comparison},
    {And, "and", "&", 2, Logic},
    {Or, "or", "|", 2, Logic},
    {Xor, "xor", "^", 2, Logic},
    {Not, "not", "", 1, Logic},
    {IsNull, "is_null", "", 1, NullTest},
    {IsNotNull, "is_not_null", "", 1, NullTest},
    {FillNull, "fill_null", "", 2, Choice, choice_bounds},
    {IfElse, "if_else", "", 3, Choice, choice_bounds},
    {StartsWith, "starts_with", "", 2, Text},
    {EndsWith, "ends_with", "", 2, Text},
    {Contains, "contains", "", 2, Text},
    {Matches, "matches", "", 2, Text},
    {Like, "like", "", 3, Text},
    {LenBytes, "len_bytes", "", 1, Text},
    {LenChars, "len_chars", "", 1, Text},
    {Substring, "slice", "", 3, Text},
    {Year, "year", "", 1, Calendar},
    {Quarter, "quarter", "", 1, Calendar},
    {Month, "month", "", 1, Calendar},
    {Day, "day", "", 1, Calendar},
    {Weekday, "weekday", "", 1, Calendar},
    {OrdinalDay, "ordinal_day", "", 1, Calendar},
    {Hour, "hour", "", 1, Calendar},
    {Minute, "minute", "", 1, Calendar},
    {Second, "second", "", 1, Calendar},
    {Truncate, "truncate", "", 2, Calendar},
    {NullUnless, "null_unless", "", 2, Internal, first_bounds},
    {CompareMixed, "compare_mixed", "", 2, Internal},
    {Canonical, "canonical", "", 1, Internal},
    {OrderKey, "order_key", "", 1, Internal},
    {FromOrderKey, "from_order_key", "", 1, Internal},
    {ShiftRight, "shift_right", "", 2, Internal, shift_bounds},
    {Mix, "mix", "", 1, Internal},
    {LastBit, "last_bit", "", 1, Internal},
    {Digit, "digit", "", 3, Internal},
    {FromDigit, "from_digit", "", 2, Internal, nullptr, kHeavy},
    {FirstBytes, "first_bytes", "", 2, Internal},
    {HashBytes, "hash_bytes", "", 3, Internal},
    {CountChars, "count_chars", "", 2, Internal},
    {FindChar, "find_char", "", 3, Internal},
    {CommonPrefix, "common_prefix", "", 3, Internal},
    {RunAutomaton, "run_automaton", "", 3, Internal},
    {ReadDigits, "read_digits", "", 2, Internal},
});

static_assert(std::ranges::all_of(kFunctions,
                                  [](const FunctionInfo& row) {
                                    return &row == &kFunctions.at(static_cast<int>(row.function));
                                  }),
              "the rows must follow the order of the enum");

}  // namespace

const FunctionInfo& info(Function function) {
  return kFunctions.at(static_cast<std::size_t>(function));
}

Function function_named(std::string_view name) {
  for (const FunctionInfo& row : kFunctions) {
    if (row.name == name && row.signature != Internal) {
      return row.function;
    }
  }
  fail(ErrorKind::InvalidArgument, "unknown function '{}'", name);
}

}  // namespace vc
