#include "ops/exact.h"

#include <array>
#include <cmath>

#include "core/data_type.h"

namespace vc {
namespace {

using enum Function;

// Beyond 38 digits, and short of 2^127 by more than any error of an f64 estimate.
constexpr Int128 kHuge = 15 * power_of_ten(kMostDigits - 1);
// What has such a bound may have wrapped.
constexpr Int128 kUnbounded = kHuge + 1;
constexpr Range kAnything{.min = -kUnbounded, .max = kUnbounded};

bool is_narrow(const Range& range) {
  return full_range(Type::Int64).contains(range);
}

bool may_wrap(const Range& range) {
  return range.min == -kUnbounded || range.max == kUnbounded;
}

Int128 bounded_sum(Int128 a, Int128 b) {
  return b < 0 ? std::max(a, -kUnbounded - b) + b : std::min(a, kUnbounded - b) + b;
}

Int128 bounded_product(Int128 a, Int128 b) {
  const Int128 most = b == 0 ? kUnbounded : kUnbounded / std::max(b, -b);
  const Int128 beyond = (a < 0) == (b < 0) ? kUnbounded : -kUnbounded;
  return std::max(a, -a) > most ? beyond : a * b;
}

}  // namespace

Exact ExactMath::narrow(ValueId low, const Range& range, std::optional<ValueId> fits) {
  const bool is_known = range.contains(program_[low].range);
  return {.low = is_known ? low : program_.bounded(low, range), .range = range, .fits = fits};
}

Exact ExactMath::of_integer(ValueId integer) {
  const Range range = program_[integer].range;
  if (is_narrow(range)) {
    return narrow(program_.convert(integer, Type::Int64), range, {});
  }
  return of_halves({integer, program_.apply(Multiply, integer, 0)}, range, {});
}

Exact ExactMath::of_words(ValueId low, std::optional<ValueId> high, const Range& limits) {
  const Range highs =
      high ? program_[*high].range.clamped({.min = -(kHuge >> 64), .max = kHuge >> 64}) : Range{};
  const Range lows = program_[low].range;
  const Range range{.min = (highs.min << 64) + lows.min, .max = (highs.max << 64) + lows.max};
  return {
      .low = low, .high = is_narrow(range) ? std::nullopt : high, .range = range.clamped(limits)};
}

Exact ExactMath::constant(Int128 value) {
  const auto [low, high] = split_words(value);
  return {.low = program_.number(Type::Int64, low),
          .high = high != 0 ? std::optional(program_.number(Type::Int64, high)) : std::nullopt,
          .range = {.min = value, .max = value}};
}

bool ExactMath::is_constant(const Exact& a) const {
  const Value& low = program_[a.low];
  return low.op == Op::Constant && !low.nullable && !a.fits && a.range.min == a.range.max;
}

ValueId ExactMath::high_of(const Exact& a) {
  return a.high ? *a.high : program_.apply(Multiply, a.low, 0);
}

ExactMath::Halves ExactMath::halves_of(const Exact& a) {
  const ValueId sign = program_.apply(ShiftRight, a.low, 63);
  return {word(a.low), word(a.high ? program_.apply(Add, {*a.high, sign}) : sign)};
}

Exact ExactMath::of_halves(const Halves& halves, const Range& range, std::optional<ValueId> fits) {
  const ValueId low = program_.convert(halves.low, Type::Int64);
  if (is_narrow(range)) {
    return narrow(low, range, fits);
  }
  const ValueId high = program_.convert(
      program_.apply(Add, {halves.high, program_.apply(ShiftRight, halves.low, 63)}), Type::Int64);
  const Range highs{.min = split_words(range.min).second, .max = split_words(range.max).second};
  return {.low = low, .high = program_.bounded(high, highs), .range = range, .fits = fits};
}

std::optional<ValueId> ExactMath::both(std::optional<ValueId> a, std::optional<ValueId> b) {
  if (!a || !b) {
    return a ? a : b;
  }
  return program_.apply(And, {*a, *b});
}

Exact ExactMath::add(const Exact& a, const Exact& b) {
  const Range range{.min = bounded_sum(a.range.min, b.range.min),
                    .max = bounded_sum(a.range.max, b.range.max)};
  const std::optional<ValueId> fits = both(a.fits, b.fits);
  if (is_narrow(range)) {
    return narrow(program_.apply(Add, {a.low, b.low}), range, fits);
  }
  const Halves x = halves_of(a);
  const Halves y = halves_of(b);
  const ValueId low = program_.apply(Add, {x.low, y.low});
  const ValueId carry = word(program_.apply(Less, {low, x.low}));
  // Two numbers of 38 digits can wrap, but only to one that has more.
  return of_halves({low, program_.apply(Add, {program_.apply(Add, {x.high, y.high}), carry})},
                   may_wrap(range) ? kAnything : range, fits);
}

Exact ExactMath::negate(const Exact& a) {
  const Range range{.min = -a.range.max, .max = -a.range.min};
  if (is_constant(a)) {
    return constant(range.min);
  }
  if (is_narrow(range)) {
    return narrow(program_.apply(Negate, {a.low}), range, a.fits);
  }
  const Halves x = halves_of(a);
  const ValueId borrow = word(program_.apply(NotEqual, x.low, 0));
  return of_halves({program_.apply(Negate, {x.low}),
                    program_.apply(Negate, {program_.apply(Add, {x.high, borrow})})},
                   range, a.fits);
}

ValueId ExactMath::high_product(ValueId a, ValueId b) {
  const auto product_plus = [&](ValueId x, ValueId y, ValueId addend) {
    return program_.apply(Add, {program_.apply(Multiply, {x, y}), addend});
  };
  const ValueId lowest = program_.apply(Multiply, {low_half(a), low_half(b)});
  const ValueId first = product_plus(high_half(a), low_half(b), high_half(lowest));
  const ValueId second = product_plus(low_half(a), high_half(b), low_half(first));
  return product_plus(high_half(a), high_half(b),
                      program_.apply(Add, {high_half(first), high_half(second)}));
}

Exact ExactMath::multiply(const Exact& a, const Exact& b) {
  const auto [min, max] = std::minmax(
      {bounded_product(a.range.min, b.range.min), bounded_product(a.range.min, b.range.max),
       bounded_product(a.range.max, b.range.min), bounded_product(a.range.max, b.range.max)});
  const Range range{.min = min, .max = max};
  std::optional<ValueId> fits = both(a.fits, b.fits);
  if (is_constant(a) && is_constant(b) && !may_wrap(range)) {
    return constant(min);
  }
  if (is_narrow(range)) {
    return narrow(program_.apply(Multiply, {a.low, b.low}), range, fits);
  }
  if (may_wrap(range)) {
    const ValueId estimate = program_.apply(Multiply, {to_real(a), to_real(b)});
    fits = both(fits, program_.apply(Less, program_.apply(Abs, {estimate}), kHuge - (kHuge / 10)));
  }
  const Halves x = halves_of(a);
  const Halves y = halves_of(b);
  const ValueId crossed = program_.apply(
      Add, {program_.apply(Multiply, {x.low, y.high}), program_.apply(Multiply, {x.high, y.low})});
  return of_halves({program_.apply(Multiply, {x.low, y.low}),
                    program_.apply(Add, {high_product(x.low, y.low), crossed})},
                   range, fits);
}

Exact ExactMath::abs(const Exact& a) {
  if (a.range.min >= 0) {
    return a;
  }
  const Exact size = choose(is_negative(a), negate(a), a);
  const Range range{.min = 0, .max = size.range.max};
  return size.high ? Exact{.low = size.low, .high = size.high, .range = range, .fits = size.fits}
                   : narrow(size.low, range, size.fits);
}

Exact ExactMath::scale_up(const Exact& a, int digits) {
  return digits == 0 ? a : multiply(a, constant(power_of_ten(digits)));
}

// Long division in 32-bit limbs, by at most nine digits at a time.
Exact ExactMath::divide_magnitude(const Exact& a, int digits) {
  const Range range{.min = 0, .max = a.range.max / power_of_ten(digits)};
  if (!a.high && is_narrow({.min = 0, .max = power_of_ten(digits)})) {
    return narrow(program_.apply(FloorDivide, a.low, power_of_ten(digits)), range, a.fits);
  }
  const auto joined = [&](ValueId high, ValueId low) {
    return program_.apply(Add, {program_.apply(Multiply, high, Int128{1} << 32), low});
  };
  const Halves x = halves_of(a);
  std::array limbs = {high_half(x.high), low_half(x.high), high_half(x.low), low_half(x.low)};
  for (; digits > 0; digits -= 9) {
    const Int128 divisor = power_of_ten(std::min(digits, 9));
    std::optional<ValueId> rest;
    for (ValueId& limb : limbs) {
      const ValueId dividend = rest ? joined(*rest, limb) : limb;
      limb = program_.apply(FloorDivide, dividend, divisor);
      rest =
          low_half(program_.apply(Subtract, {dividend, program_.apply(Multiply, limb, divisor)}));
    }
  }
  return of_halves({joined(limbs[2], limbs[3]), joined(limbs[0], limbs[1])}, range, a.fits);
}

Exact ExactMath::scale_down(const Exact& a, int digits, Rounding rounding) {
  if (digits == 0) {
    return a;
  }
  const Exact size = abs(a);
  Exact quotient = divide_magnitude(size, digits);
  if (rounding != Rounding::TowardZero) {
    const Exact rest = subtract(size, scale_up(quotient, digits));
    quotient =
        rounding != Rounding::Down
            ? nearest(quotient, rest, constant(power_of_ten(digits) / 2), rounding)
            : add(quotient, of_integer(program_.apply(
                                And, {is_negative(a), compare(NotEqual, rest, constant(0))})));
  }
  return a.range.min >= 0 ? quotient : choose(is_negative(a), negate(quotient), quotient);
}

Exact ExactMath::nearest(const Exact& quotient,
                         const Exact& rest,
                         const Exact& half,
                         Rounding rounding) {
  ValueId goes_up = compare(GreaterEqual, rest, half);
  if (rounding == Rounding::HalfToEven) {
    const ValueId is_odd =
        program_.apply(NotEqual, program_.apply(Multiply, word(quotient.low), Int128{1} << 63), 0);
    goes_up = program_.apply(IfElse, {is_odd, goes_up, compare(Greater, rest, half)});
  }
  return add(quotient, of_integer(goes_up));
}

// Each estimate in floats settles some 50 more bits. The rest is exact, though its terms may wrap.
Exact ExactMath::divide_magnitudes(const Exact& a, const Exact& b) {
  const Range range{.min = 0, .max = a.range.max};
  if (!a.high && !b.high) {
    return narrow(program_.apply(FloorDivide, {a.low, b.low}), range, {});
  }
  Exact quotient = constant(0);
  Exact rest = a;
  for (Int128 error = a.range.max + 1; error != 0; error >>= 48) {
    const ValueId estimate = program_.apply(Divide, {to_real(rest), to_real(b)});
    quotient = add(quotient, of_real(estimate, {.min = -kHuge, .max = kHuge}));
    rest = subtract(a, multiply(quotient, b));
  }
  return of_halves(halves_of(subtract(quotient, of_integer(is_negative(rest)))), range, {});
}

Exact ExactMath::divide(const Exact& a, const Exact& b, Rounding rounding) {
  const ValueId is_defined = compare(NotEqual, b, constant(0));
  const Exact size = abs(a);
  const Exact divisor = choose(is_defined, abs(b), constant(1));
  Exact quotient = divide_magnitudes(size, divisor);
  if (rounding != Rounding::TowardZero) {
    const Exact rest = subtract(size, multiply(quotient, divisor));
    quotient = nearest(quotient, rest, subtract(divisor, rest), rounding);
  }
  quotient =
      choose(program_.apply(Xor, {is_negative(a), is_negative(b)}), negate(quotient), quotient);
  quotient.fits = both(a.fits, b.fits);
  return null_unless(quotient, is_defined);
}

Exact ExactMath::within(const Exact& a, const Range& limits) {
  if (limits.contains(a.range)) {
    return a;
  }
  const ValueId is_inside = program_.apply(And, {compare(GreaterEqual, a, constant(limits.min)),
                                                 compare(LessEqual, a, constant(limits.max))});
  const Range range = a.range.clamped(limits);
  const std::optional<ValueId> fits = both(a.fits, is_inside);
  return is_narrow(range) ? narrow(a.low, range, fits)
                          : Exact{.low = a.low, .high = a.high, .range = range, .fits = fits};
}

Exact ExactMath::saturated(const Exact& a, const Exact& like) {
  if (!a.fits) {
    return a;
  }
  const Exact beyond = choose(is_negative(like), constant(-kHuge), constant(kHuge));
  return null_unless(choose(*a.fits, {.low = a.low, .high = a.high, .range = a.range}, beyond),
                     program_.apply(IsNotNull, {like.low}));
}

Exact ExactMath::choose(ValueId condition, const Exact& a, const Exact& b) {
  const auto either = [&](ValueId x, ValueId y) {
    return program_.apply(IfElse, {condition, x, y});
  };
  const ValueId always = program_.always_true();
  return {.low = either(a.low, b.low),
          .high = a.high || b.high ? std::optional(either(high_of(a), high_of(b))) : std::nullopt,
          .range = a.range.joined(b.range),
          .fits = a.fits || b.fits
                      ? std::optional(either(a.fits.value_or(always), b.fits.value_or(always)))
                      : std::nullopt};
}

Exact ExactMath::null_unless(const Exact& a, ValueId condition) {
  Exact result = a;
  result.low = program_.apply(NullUnless, {a.low, condition});
  if (a.high) {
    result.high = program_.apply(NullUnless, {*a.high, condition});
  }
  return result;
}

ValueId ExactMath::compare(Function comparison, const Exact& a, const Exact& b) {
  const ValueId lows = program_.apply(comparison, {a.low, b.low});
  if (!a.high && !b.high) {
    return lows;
  }
  const ValueId x = high_of(a);
  const ValueId y = high_of(b);
  return program_.apply(IfElse,
                        {program_.apply(Equal, {x, y}), lows, program_.apply(comparison, {x, y})});
}

ValueId ExactMath::to_real(const Exact& a) {
  const ValueId low = program_.convert(a.low, Type::Float64);
  if (!a.high) {
    return low;
  }
  return program_.apply(
      Add,
      {program_.apply(Multiply, program_.convert(*a.high, Type::Float64), Int128{1} << 64), low});
}

Exact ExactMath::of_real(ValueId real, const Range& limits) {
  const ValueId whole = program_.apply(Round, {real});
  const ValueId size = program_.apply(Abs, {whole});
  if (limits.max < Int128{1} << 62) {
    return within({.low = program_.convert(whole, Type::Int64),
                   .range = full_range(Type::Int64),
                   .fits = program_.apply(Less, size, Int128{1} << 63)},
                  limits);
  }
  const ValueId high = word(program_.apply(Divide, size, Int128{1} << 64));
  const ValueId above =
      program_.apply(Multiply, program_.convert(high, Type::Float64), Int128{1} << 64);
  const Exact magnitude =
      of_halves({word(program_.apply(Subtract, {size, above})), high}, {.min = 0, .max = kHuge},
                program_.apply(Less, size, kHuge - (kHuge / 10)));
  return within(choose(program_.apply(Less, whole, 0), negate(magnitude), magnitude), limits);
}

std::vector<ValueId> ExactMath::limbs(const Exact& a, int bits) {
  const Halves x = halves_of(a);
  const Int128 size = std::max(a.range.max, -a.range.min);
  std::vector<ValueId> parts;
  for (int shift = 0;; shift += bits) {
    // The last limb keeps the sign.
    if (size >> shift >> bits == 0 || shift + bits == 128) {
      const Range rest{.min = a.range.min >> shift, .max = a.range.max >> shift};
      ValueId last = program_.apply(
          ShiftRight, program_.convert(shift < 64 && !a.high ? x.low : x.high, Type::Int64),
          shift % 64);
      if (shift < 64 && a.high) {
        last = program_.apply(
            Add, {program_.apply(Multiply, program_.convert(x.high, Type::Int64),
                                 Int128{1} << (64 - shift)),
                  program_.convert(program_.apply(ShiftRight, x.low, shift), Type::Int64)});
      }
      parts.push_back(program_.bounded(last, rest));
      return parts;
    }
    const ValueId rest = program_.apply(ShiftRight, shift < 64 ? x.low : x.high, shift % 64);
    parts.push_back(program_.convert(
        program_.convert(rest, bits == 32 ? Type::UInt32 : Type::UInt16), Type::Int64));
  }
}

Exact ExactMath::of_limbs(std::span<const ValueId> limbs, int bits) {
  Exact total = of_integer(limbs.back());
  for (std::size_t i = limbs.size() - 1; i-- > 0;) {
    total = add(multiply(total, constant(Int128{1} << bits)), of_integer(limbs[i]));
  }
  return total;
}

}  // namespace vc
