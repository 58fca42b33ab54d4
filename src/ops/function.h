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
  // The rest appear only in programs.
  NullUnless,    // The first argument, made null where the second is not true.
  CompareMixed,  // -1, 0 or 1, for a u64 and a signed integer.
  Canonical,     // A float, with one zero and one positive NaN.
  OrderKey,      // A float's bits as an unsigned number in the same order.
};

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
