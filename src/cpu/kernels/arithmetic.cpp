// Arithmetic other than division, and the functions that make and hash keys.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/arithmetic.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/lanes-inl.h"
#include "ops/hash.h"

HWY_BEFORE_NAMESPACE();
namespace vc::cpu::HWY_NAMESPACE {
namespace {

struct Add {
  static HWY_INLINE auto apply(auto /*d*/, auto a, auto b) { return hn::Add(a, b); }
};

struct Subtract {
  static HWY_INLINE auto apply(auto /*d*/, auto a, auto b) { return hn::Sub(a, b); }
};

struct Multiply {
  template <typename D>
  static HWY_INLINE auto apply(D d, auto a, auto b) {
    if constexpr (HWY_ARCH_X86 != 0 && !kIsPortable && sizeof(hn::TFromD<D>) == 1) {
      // x86 multiplies only pairs of bytes. This takes two shifts fewer than Highway's way.
      const hn::RepartitionToWide<D> pairs;
      const auto high = hn::Set(pairs, 0xFF00);
      const auto x = hn::BitCast(pairs, a);
      const auto y = hn::BitCast(pairs, b);
      return hn::BitCast(d, hn::Or(hn::AndNot(high, hn::Mul(x, y)),
                                   hn::Mul(hn::ShiftRight<8>(x), hn::And(y, high))));
    } else {
      return hn::Mul(a, b);
    }
  }
};

struct Negate {
  template <typename V>
  static HWY_INLINE V apply(auto d, V a) {
    if constexpr (Real<V>) {
      return hn::Neg(a);
    } else {
      return hn::Sub(hn::Zero(d), a);
    }
  }
};

struct Abs {
  template <typename V>
  static HWY_INLINE V apply(auto /*d*/, V a) {
    if constexpr (std::is_signed_v<hn::TFromV<V>>) {
      return hn::Abs(a);
    } else {
      return a;
    }
  }
};

struct Sqrt {
  static HWY_INLINE auto apply(auto /*d*/, auto a) { return hn::Sqrt(a); }
};

// Highway's imitations of rounding, for processors without it, lose the sign of a zero.
struct Round {
  static HWY_INLINE auto apply(auto /*d*/, auto a) { return hn::CopySign(hn::Round(a), a); }
};

struct RoundAway {
  static HWY_INLINE auto apply(auto d, auto a) {
    const auto size = hn::Abs(a);
    const auto whole = hn::Trunc(size);
    const auto rounds_up = hn::Ge(hn::Sub(size, whole), hn::Set(d, 0.5));
    return hn::CopySign(hn::MaskedAddOr(whole, rounds_up, whole, hn::Set(d, 1)), a);
  }
};

struct Canonical {
  static HWY_INLINE auto apply(auto d, auto a) {
    return hn::IfThenElse(hn::IsNaN(a), hn::Not(hn::SignBit(d)),
                          hn::IfThenZeroElse(hn::Eq(a, hn::Zero(d)), a));
  }
};

struct OrderKey {
  template <typename D>
  static HWY_INLINE auto apply(D /*d*/, auto a) {
    const hn::RebindToSigned<D> integers;
    const auto bits = hn::BitCast(integers, a);
    const auto flips = hn::Or(hn::BroadcastSignBit(bits), hn::SignBit(integers));
    return hn::BitCast(D(), hn::Xor(bits, flips));
  }
};

struct FromOrderKey {
  template <typename D>
  static HWY_INLINE auto apply(D d, auto key) {
    const hn::RebindToSigned<D> integers;
    const auto is_negative = hn::BroadcastSignBit(hn::BitCast(integers, hn::Not(key)));
    return hn::Xor(key, hn::BitCast(d, hn::Or(is_negative, hn::SignBit(integers))));
  }
};

struct ShiftRight {
  static HWY_INLINE auto apply(auto /*d*/, auto a, auto b) { return hn::Shr(a, b); }
};

struct Mix {
  static HWY_INLINE auto apply(auto d, auto a) {
    for (const std::uint64_t mixer : {kFirstMixer, kSecondMixer}) {
      a = hn::Mul(a, hn::Set(d, mixer));
      a = hn::Xor(a, hn::ShiftRight<32>(a));
    }
    return a;
  }
};

template <std::integral T>
Kernel find_integer(Function function) {
  if constexpr (sizeof(T) == 8) {
    if (function == Function::ShiftRight || function == Function::Mix) {
      return function == Function::Mix ? map<Mix, std::uint64_t> : map_two<ShiftRight, T>;
    }
  }
  if constexpr (sizeof(T) >= 4) {
    return function == Function::FromOrderKey ? map<FromOrderKey, Signless<T>> : nullptr;
  }
  return nullptr;
}

template <std::floating_point T>
Kernel find_real(Function function) {
  switch (function) {
    case Function::Sqrt:
      return map<Sqrt, T>;
    case Function::Round:
      return map<Round, T>;
    case Function::RoundAway:
      return map<RoundAway, T>;
    case Function::Canonical:
      return map<Canonical, T>;
    case Function::OrderKey:
      return map<OrderKey, T>;
    default:
      return nullptr;
  }
}

template <typename T>
Kernel find(Function function) {
  switch (function) {
    case Function::Add:
      return map_two<Add, Signless<T>>;
    case Function::Subtract:
      return map_two<Subtract, Signless<T>>;
    case Function::Multiply:
      return map_two<Multiply, Signless<T>>;
    case Function::Negate:
      return map<Negate, Signless<T>>;
    case Function::Abs:
      return map<Abs, T>;
    default:
      if constexpr (std::floating_point<T>) {
        return find_real<T>(function);
      } else {
        return find_integer<T>(function);
      }
  }
}

Kernel find_arithmetic(Function function, Type type) {
  return with_number(type, [&]<typename T>(T) { return find<T>(function); });
}

}  // namespace
}  // namespace vc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vc::cpu {

HWY_EXPORT(find_arithmetic);

Kernel arithmetic_kernel(Function function, Type operands) {
  return HWY_DYNAMIC_DISPATCH(find_arithmetic)(function, operands);
}

}  // namespace vc::cpu
#endif
