// Integers of up to 128 bits that never wrap, as one or two values of a program. Each operation
// takes one word where the bounds of its operands prove that enough.
#pragma once

#include <optional>

#include "ops/program.h"

namespace vc {

// As join_words() has it. Both words are i64, and null in the same rows.
struct Exact {
  ValueId low = 0;
  std::optional<ValueId> high{};
  Range range{};
  // Where this is false, a step on the way overflowed and the words mean nothing.
  std::optional<ValueId> fits{};
};

enum class Rounding : std::uint8_t { HalfToEven, HalfAwayFromZero, TowardZero, Down };

// Arithmetic is right for operands of up to 38 digits. Take its result within() as many.
class ExactMath {
 public:
  explicit ExactMath(Program& program) : program_(program) {}

  // An integer of any type, a date or a boolean.
  Exact of_integer(ValueId integer);
  Exact of_words(ValueId low, std::optional<ValueId> high, const Range& limits);
  Exact constant(Int128 value);
  // The nearest to an f64, ties to even.
  Exact of_real(ValueId real, const Range& limits);
  // The total of limb * 2^(i * bits) for the i-th of the i64 limbs.
  Exact of_limbs(std::span<const ValueId> limbs, int bits);
  // The reverse, for 16 or 32 bits. Only the last limb may be negative.
  std::vector<ValueId> limbs(const Exact& a, int bits);

  Exact add(const Exact& a, const Exact& b);
  Exact negate(const Exact& a);
  Exact subtract(const Exact& a, const Exact& b) { return add(a, negate(b)); }
  Exact multiply(const Exact& a, const Exact& b);
  Exact abs(const Exact& a);
  // Times, or over, a power of ten.
  Exact scale_up(const Exact& a, int digits);
  Exact scale_down(const Exact& a, int digits, Rounding rounding);

  // Null where `b` is 0. It does not round Down.
  Exact divide(const Exact& a, const Exact& b, Rounding rounding);

  // It fits only where it is within the limits too.
  Exact within(const Exact& a, const Range& limits);
  // Where it does not fit, it is beyond all that does, on the side of the sign of `like`.
  Exact saturated(const Exact& a, const Exact& like);
  Exact choose(ValueId condition, const Exact& a, const Exact& b);
  Exact null_unless(const Exact& a, ValueId condition);

  ValueId compare(Function comparison, const Exact& a, const Exact& b);
  ValueId is_negative(const Exact& a) { return compare(Function::Less, a, constant(0)); }
  // Correctly rounded if it fits an i64, and else within a unit in the last place.
  ValueId to_real(const Exact& a);
  // Zero if it has none.
  ValueId high_of(const Exact& a);

 private:
  // In two's complement, as u64.
  struct Halves {
    ValueId low;
    ValueId high;
  };

  Halves halves_of(const Exact& a);
  Exact of_halves(const Halves& halves, const Range& range, std::optional<ValueId> fits);
  Exact narrow(ValueId low, const Range& range, std::optional<ValueId> fits);
  [[nodiscard]] bool is_constant(const Exact& a) const;
  std::optional<ValueId> both(std::optional<ValueId> a, std::optional<ValueId> b);
  ValueId word(ValueId value) { return program_.convert(value, Type::UInt64); }
  ValueId low_half(ValueId value) { return word(program_.convert(value, Type::UInt32)); }
  ValueId high_half(ValueId value) { return program_.apply(Function::ShiftRight, value, 32); }
  ValueId high_product(ValueId a, ValueId b);
  Exact divide_magnitude(const Exact& a, int digits);
  Exact divide_magnitudes(const Exact& a, const Exact& b);
  // To the nearest. The quotient is halfway if the rest equals `half`.
  Exact nearest(const Exact& quotient, const Exact& rest, const Exact& half, Rounding rounding);

  Program& program_;
};

}  // namespace vc
