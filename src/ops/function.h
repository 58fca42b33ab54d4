// The scalar functions, and the rules that both back ends share.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/numeric.h"

namespace vc {

enum class Function : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  Rem,
  Mod,
  FloorDivide,
  Negate,
  Abs,
  Sqrt,
  Round,
  RoundAway,
  IsNan,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  And,
  Or,
  Xor,
  Not,
  IsNull,
  IsNotNull,
  FillNull,
  IfElse,
  // These appear only in expressions. Their arguments after the first are literals.
  StartsWith,
  EndsWith,
  Contains,
  Matches,
  Like,
  LenBytes,
  LenChars,
  Substring,
  Year,
  Quarter,
  Month,
  Day,
  Weekday,
  OrdinalDay,
  Hour,
  Minute,
  Second,
  Truncate,
  // The rest appear only in programs.
  NullUnless,    // The first argument, made null where the second is not true.
  CompareMixed,  // -1, 0 or 1, for a u64 and a signed integer.
  Canonical,     // A float, with one zero and one positive NaN.
  OrderKey,      // A float's bits as an unsigned number in the same order.
  FromOrderKey,  // The reverse: an f32 from a u32, or an f64 from a u64.
  ShiftRight,    // A 64-bit integer over 2 to the power of another, below 64, rounded down.
  Mix,           // The hash of a u64, as mix() gives it.
  // Floats as fixed-point numbers, for the back ends that cannot add floats by groups. A position
  // counts bits from 2^-1074, the least that an f64 can hold.
  LastBit,    // The position of the lowest bit that a finite f64 has set, or kFloatBits for 0.
  Digit,      // An f64's bits from a position on, and as many as the third argument, with its sign.
  FromDigit,  // An i64 that stands at a position, rounded to an f64.
  // For Op::Bytes.
  FirstBytes,    // Seven of them from the top, padded with zeros, above their count up to 8.
  HashBytes,     // From the third argument as a seed.
  CountChars,    // Those that do not continue a code point.
  FindChar,      // The offset of such a one, by its number, or else the count of bytes.
  CommonPrefix,  // How many agree with those of the second input, from the third argument on.
  RunAutomaton,  // The state in which they leave it, from the one in the third argument.
  ReadDigits,    // The number that their ASCII digits spell, wrapping.
};

// How many positions the bits of finite f64 values can have.
inline constexpr int kFloatBits = 2098;

// What a function takes and gives.
enum class Signature : std::uint8_t {
  Numeric,       // Numbers of one type, giving that type.
  Remainder,     // The same, but an integer divisor of 0 gives null.
  TrueDivision,  // As Remainder, with integers converted to f64.
  Real,          // A number, giving a float.
  Rounding,      // A number, giving that type. Integers are unchanged.
  FloatTest,     // A number, giving bool. Integers give false.
  Comparison,    // Values of one type, giving bool.
  Logic,         // Booleans, giving bool.
  NullTest,      // Anything, giving a bool that is never null.
  Choice,        // Gives one of its last two arguments.
  Text,          // A string, and literals.
  Calendar,      // A date or a timestamp, and literals.
  Internal,
};

struct FunctionInfo {
  Function function;
  std::string_view name;    // In the C ABI, and after "fn_" in GLSL.
  std::string_view symbol;  // How explain prints it, if it is an infix operator.
  unsigned arity;
  Signature signature;
  // Bounds on the unwrapped result for integer arguments. Null if nothing is known.
  Range (*bounds)(std::span<const Range> arguments) = nullptr;
  // Whether it loops or divides, which makes kernels unroll it over fewer rows.
  bool is_heavy = false;
};

const FunctionInfo& info(Function function);
// Fails for a name that is unknown or internal.
Function function_named(std::string_view name);

}  // namespace vc
