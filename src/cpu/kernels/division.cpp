// Quotients and remainders. No processor divides vectors of integers, so these multiply, or
// divide floats.
#include <bit>
#include <cmath>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/division.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vc::cpu::HWY_NAMESPACE {
namespace {

// Each of the two dividers gives the quotients of unsigned lanes, and anything for a divisor of 0.
struct AnyDivisor {
  template <typename D>
  static HWY_INLINE auto quotient(D d, auto a, auto b) {
    if constexpr (sizeof(hn::TFromD<D>) < 8 || hn::MaxLanes(D()) <= 2) {
      return hn::Div(a, hn::Max(b, hn::Set(d, 1)));
    } else {
      // The reciprocal errs low by under 2^-49. So the first estimate leaves fewer than 2^15
      // divisors over, and the second at most one.
      const hn::RebindToFloat<D> reals;
      const auto reciprocal = hn::Div(hn::Set(reals, 1 - 0x1p-50), hn::ConvertTo(reals, b));
      const auto first = hn::ConvertInRangeTo(d, hn::Mul(hn::ConvertTo(reals, a), reciprocal));
      const auto rest = hn::NegMulAdd(first, b, a);
      const auto second = hn::ConvertInRangeTo(d, hn::Mul(hn::ConvertTo(reals, rest), reciprocal));
      const auto sum = hn::Add(first, second);
      return hn::MaskedAddOr(sum, hn::Ge(hn::NegMulAdd(second, b, rest), b), sum, hn::Set(d, 1));
    }
  }
};

// Granlund and Montgomery's division by an invariant integer.
template <std::unsigned_integral T>
class FixedDivisor {
 public:
  explicit FixedDivisor(T divisor) {
    divisor = std::max<T>(divisor, 1);
    const int bits = static_cast<int>(std::bit_width(static_cast<T>(divisor - 1)));
    const Int128 excess = (Int128{1} << bits) - divisor;
    multiplier_ = static_cast<T>(((excess << (8 * sizeof(T))) / divisor) + 1);
    first_shift_ = std::min(bits, 1);
    second_shift_ = bits - first_shift_;
  }

  HWY_INLINE auto quotient(auto d, auto a, auto /*b*/) const {
    const auto high = hn::MulHigh(a, hn::Set(d, multiplier_));
    return hn::ShiftRightSame(hn::Add(high, hn::ShiftRightSame(hn::Sub(a, high), first_shift_)),
                              second_shift_);
  }

 private:
  T multiplier_ = 0;
  int first_shift_ = 0;
  int second_shift_ = 0;
};

// Works on the bits of T as unsigned lanes, where MIN has a magnitude and nothing overflows.
template <Function Wanted, typename T, typename Divider>
struct IntegerDivision {
  // All ones in the negative lanes.
  template <typename D>
  static HWY_INLINE auto sign(D d, auto a) {
    if constexpr (std::is_signed_v<T>) {
      return hn::BitCast(d, hn::BroadcastSignBit(hn::BitCast(hn::RebindToSigned<D>(), a)));
    } else {
      return hn::Zero(d);
    }
  }

  static HWY_INLINE auto negated_by(auto sign, auto a) { return hn::Sub(hn::Xor(a, sign), sign); }

  HWY_INLINE auto apply(auto d, auto a, auto b) const {
    const auto dividend = negated_by(sign(d, a), a);
    const auto divisor = negated_by(sign(d, b), b);
    const auto quotient = divider.quotient(d, dividend, divisor);
    const auto rest = hn::NegMulAdd(quotient, divisor, dividend);
    const auto signs_differ = sign(d, hn::Xor(a, b));
    const auto steps_down = hn::IfThenZeroElse(hn::Eq(rest, hn::Zero(d)), signs_differ);
    auto result = negated_by(sign(d, a), rest);
    if constexpr (Wanted == Function::Mod) {
      result = hn::Add(result, hn::And(steps_down, b));
    } else if constexpr (Wanted == Function::FloorDivide) {
      result = hn::Add(negated_by(signs_differ, quotient), steps_down);
    }
    return hn::IfThenZeroElse(hn::Eq(b, hn::Zero(d)), result);
  }

  Divider divider;
};

template <Function Wanted, typename T>
void divide_integers(const Blocks* operands, std::size_t blocks, std::uint8_t* out) {
  using Bits = Signless<T>;
  if (operands[1].stride != 0) {
    map<IntegerDivision<Wanted, T, AnyDivisor>, Bits>(operands, blocks, out);
    return;
  }
  const auto divisor = load_element<Bits>(operands[1].data, 0);
  const bool is_negative = std::cmp_less(static_cast<T>(divisor), 0);
  const FixedDivisor<Bits> divider(is_negative ? static_cast<Bits>(0 - divisor) : divisor);
  map_with_scalar(IntegerDivision<Wanted, T, FixedDivisor<Bits>>{divider}, Lanes<Bits>(), operands,
                  blocks, out);
}

// Highway's emulated vectors give 0 for a divisor of 0.
HWY_INLINE auto divide_reals(auto d, auto a, auto b) {
  if constexpr (kIsPortable) {
    return hn::IfThenElse(hn::Eq(b, hn::Zero(d)), hn::Mul(a, hn::CopySign(hn::Inf(d), b)),
                          hn::Div(a, b));
  } else {
    return hn::Div(a, b);
  }
}

struct TrueDivision {
  template <typename V>
  static HWY_INLINE auto apply(auto d, V a, V b) {
    if constexpr (Real<V>) {
      return divide_reals(d, a, b);
    } else {
      const auto divisor = convert<double>(d, b);
      return hn::IfThenZeroElse(hn::Eq(divisor, hn::Zero(hn::Rebind<double, decltype(d)>())),
                                hn::Div(convert<double>(d, a), divisor));
    }
  }
};

template <typename T>
HWY_NOINLINE void remainders_one_by_one(T* dividends, const T* divisors, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    dividends[i] = std::fmod(dividends[i], divisors[i]);
  }
}

struct RealRem {
  template <typename D, typename T = hn::TFromD<D>>
  static HWY_INLINE auto apply(D d, auto a, auto b) {
    const auto size = hn::Abs(b);
    // It errs high by a few units in the last place. So a quotient with digits to spare is right or
    // one too large, and a fused multiply-add then leaves an exact remainder.
    const auto reciprocal = hn::Div(hn::Set(d, 1 + (2 * hwy::Epsilon<T>())), size);
    const auto quotient = hn::Trunc(hn::Mul(hn::Abs(a), reciprocal));
    const auto is_precise = hn::Ge(reciprocal, hn::Set(d, std::numeric_limits<T>::min()));
    const auto is_small = hn::Lt(quotient, hn::Set(d, hwy::MantissaEnd<T>() / 4));
    if (HWY_NATIVE_FMA != 0 && hn::AllTrue(d, hn::And(is_precise, is_small))) {
      const auto rest = hn::NegMulAdd(quotient, size, hn::Abs(a));
      return hn::CopySign(hn::MaskedAddOr(rest, hn::Lt(rest, hn::Zero(d)), rest, size), a);
    }
    std::array<T, hn::MaxLanes(D())> dividends{};
    std::array<T, hn::MaxLanes(D())> divisors{};
    hn::StoreU(a, d, dividends.data());
    hn::StoreU(b, d, divisors.data());
    remainders_one_by_one(dividends.data(), divisors.data(), dividends.size());
    return hn::LoadU(d, dividends.data());
  }
};

HWY_INLINE auto rounds_past(auto d, auto remainder, auto divisor) {
  return hn::AndNot(hn::Eq(remainder, hn::Zero(d)), hn::IsNegative(hn::Xor(remainder, divisor)));
}

struct RealMod {
  static HWY_INLINE auto apply(auto d, auto a, auto b) {
    const auto remainder = RealRem::apply(d, a, b);
    return hn::IfThenElse(rounds_past(d, remainder, b), hn::Add(remainder, b),
                          hn::CopySign(remainder, b));
  }
};

// Taking the remainder away first keeps the quotient consistent with mod: 1 // 0.1 is 9.
struct RealFloorDivision {
  template <typename D>
  static HWY_INLINE auto apply(D narrow, auto narrow_a, auto narrow_b) {
    const hn::Rebind<double, D> d;
    const auto a = convert<double>(narrow, narrow_a);
    const auto b = convert<double>(narrow, narrow_b);
    const auto remainder = hn::IfThenZeroElse(hn::Eq(b, hn::Zero(d)), RealRem::apply(d, a, b));
    auto quotient = divide_reals(d, hn::Sub(a, remainder), b);
    quotient = hn::MaskedSubOr(quotient, rounds_past(d, remainder, b), quotient, hn::Set(d, 1));
    const auto whole = hn::Floor(quotient);
    const auto nearest = hn::MaskedAddOr(whole, hn::Gt(hn::Sub(quotient, whole), hn::Set(d, 0.5)),
                                         whole, hn::Set(d, 1));
    return convert<hn::TFromD<D>>(d, hn::CopySign(nearest, hn::Xor(a, b)));
  }
};

template <std::floating_point T>
Kernel find(Function function) {
  switch (function) {
    case Function::Divide:
      return map_two<TrueDivision, T>;
    case Function::Rem:
      return map_two<RealRem, T>;
    case Function::Mod:
      return map<RealMod, T>;
    case Function::FloorDivide:
      return map<RealFloorDivision, T, double>;
    default:
      return nullptr;
  }
}

template <std::integral T>
Kernel find(Function function) {
  constexpr Function kMod = std::is_signed_v<T> ? Function::Mod : Function::Rem;
  switch (function) {
    case Function::Divide:
      return map_two<TrueDivision, T, double>;
    case Function::Rem:
      return divide_integers<Function::Rem, T>;
    case Function::Mod:
      return divide_integers<kMod, T>;
    case Function::FloorDivide:
      return divide_integers<Function::FloorDivide, T>;
    default:
      return nullptr;
  }
}

Kernel find_division(Function function, Type type) {
  return with_number(type, [&]<typename T>(T) { return find<T>(function); });
}

}  // namespace
}  // namespace vc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vc::cpu {

HWY_EXPORT(find_division);

Kernel division_kernel(Function function, Type operands) {
  return HWY_DYNAMIC_DISPATCH(find_division)(function, operands);
}

}  // namespace vc::cpu
#endif
