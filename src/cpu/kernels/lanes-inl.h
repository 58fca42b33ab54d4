// The loops and the changes of type that the kernels share. Highway includes this once a target.
#if defined(VC_CPU_KERNELS_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef VC_CPU_KERNELS_LANES_INL_H_
#undef VC_CPU_KERNELS_LANES_INL_H_
#else
#define VC_CPU_KERNELS_LANES_INL_H_
#endif

#include <hwy/highway.h>

#include <concepts>

#include "cpu/kernels/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace vc::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr bool kIsPortable = HWY_TARGET >= HWY_EMU128;

template <typename T>
using Lanes = hn::CappedTag<T, kBlock>;
// As many lanes of T as a vector has of Other, or of T if that is wider.
template <typename T, typename Other>
using LanesBeside = hn::Rebind<T, Lanes<hwy::If<(sizeof(Other) > sizeof(T)), Other, T>>>;

// Wrapping arithmetic and equality are the same with and without a sign.
template <typename T>
using Signless = hwy::If<std::floating_point<T>, T, hwy::MakeUnsigned<T>>;

template <typename V>
concept Real = std::floating_point<hn::TFromV<V>>;

template <typename D>
HWY_INLINE hn::Vec<D> load(D d, const std::uint8_t* block, std::size_t lane) {
  return hn::LoadU(d, reinterpret_cast<const hn::TFromD<D>*>(block) + lane);
}

template <typename V>
HWY_INLINE void store(V values, std::uint8_t* block, std::size_t lane, auto d) {
  hn::StoreU(values, d, reinterpret_cast<hn::TFromV<V>*>(block) + lane);
}

// Asks for the lines that follow a block of T at a distance. Processors prefetch too little on
// their own for unaligned loads from the second-level cache, and for stores.
template <typename T>
HWY_INLINE void prefetch_after(const std::uint8_t* block) {
  for (std::size_t line = 0; line < sizeof(T); ++line) {
    prefetch(block, 1024 + (64 * line));
  }
}

// The bits of `word` from `lane` on.
template <typename D>
HWY_INLINE hn::Mask<D> mask_at(D d, std::uint64_t word, std::size_t lane) {
  const std::uint64_t bits = word >> lane;
  return hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&bits));
}

// As static_cast does it, except that a float out of an integer's range gives any value.
template <typename To, typename D>
HWY_INLINE auto convert(D /*from*/, hn::Vec<D> value) {
  using From = hn::TFromD<D>;
  const hn::Rebind<To, D> to;
  constexpr bool kFromReal = std::floating_point<From>;
  if constexpr (std::same_as<From, To>) {
    return value;
  } else if constexpr (!kFromReal && std::integral<To>) {
    using Bits = hwy::MakeUnsigned<To>;
    if constexpr (sizeof(To) > sizeof(From)) {
      using Wide = hwy::If<std::is_signed_v<From>, hwy::MakeSigned<To>, Bits>;
      return hn::BitCast(to, hn::PromoteTo(hn::Rebind<Wide, D>(), value));
    } else if constexpr (sizeof(To) < sizeof(From)) {
      return hn::BitCast(
          to, hn::TruncateTo(hn::Rebind<Bits, D>(), hn::BitCast(hn::RebindToUnsigned<D>(), value)));
    } else {
      return hn::BitCast(to, value);
    }
  } else if constexpr (sizeof(From) < 4 || sizeof(To) < 4) {
    return convert<To>(hn::Rebind<std::int32_t, D>(), convert<std::int32_t>(D(), value));
  } else if constexpr (std::integral<To>) {
    if constexpr (sizeof(To) > sizeof(From)) {
      return hn::PromoteInRangeTo(to, value);
    } else if constexpr (sizeof(To) < sizeof(From)) {
      return hn::DemoteInRangeTo(to, value);
    } else {
      return hn::ConvertInRangeTo(to, value);
    }
  } else if constexpr (sizeof(To) > sizeof(From)) {
    return hn::PromoteTo(to, value);
  } else if constexpr (sizeof(To) < sizeof(From) && kFromReal && kIsPortable) {
    // Highway's portable version stops at the largest float, short of infinity.
    std::array<To, hn::MaxLanes(D())> lanes{};
    for (std::size_t i = 0; i < lanes.size(); ++i) {
      lanes[i] = static_cast<To>(hn::ExtractLane(value, i));
    }
    return hn::LoadU(to, lanes.data());
  } else if constexpr (sizeof(To) < sizeof(From)) {
    return hn::DemoteTo(to, value);
  } else {
    return hn::ConvertTo(to, value);
  }
}

// Calls an operation of one operand or of two. Its `apply` takes a tag, and then the vectors.
template <typename Op, typename D>
concept Unary = requires(const Op op, D d) { op.apply(d, hn::Zero(d)); };

template <typename Op, typename D>
HWY_INLINE auto apply_at(const Op& op,
                         D d,
                         const std::uint8_t* left,
                         const std::uint8_t* right,
                         std::size_t lane) {
  if constexpr (Unary<Op, D>) {
    return op.apply(d, load(d, left, lane));
  } else {
    return op.apply(d, load(d, left, lane), load(d, right, lane));
  }
}

template <typename Op, typename D>
HWY_INLINE void prefetch_operands(const std::uint8_t* left, const std::uint8_t* right) {
  prefetch_after<hn::TFromD<D>>(left);
  if constexpr (!Unary<Op, D>) {
    prefetch_after<hn::TFromD<D>>(right);
  }
}

// Each fixes one of an operation's operands, so that what depends only on it leaves the loop.
template <typename Op, typename V>
struct WithRight {
  HWY_INLINE auto apply(auto d, V left) const { return op.apply(d, left, right); }
  Op op;
  V right;
};

template <typename Op, typename V>
struct WithLeft {
  HWY_INLINE auto apply(auto d, V right) const { return op.apply(d, left, right); }
  Op op;
  V left;
};

template <typename Op, typename D>
HWY_INLINE void map_with(const Op op,
                         D d,
                         const Blocks* operands,
                         std::size_t blocks,
                         std::uint8_t* out) {
  // Copies, because the compiler must assume that a store changes anything behind a pointer.
  const Blocks left = operands[0];
  const Blocks right = operands[Unary<Op, D> ? 0 : 1];
  using Out = hn::TFromV<decltype(apply_at(op, d, nullptr, nullptr, 0))>;
  for (std::size_t block = 0; block < blocks; ++block, out += block_bytes(sizeof(Out))) {
    prefetch_operands<Op, D>(left.at(block), right.at(block));
    prefetch_after<Out>(out);
    HWY_UNROLL(4)
    for (std::size_t lane = 0; lane < kBlock; lane += hn::MaxLanes(d)) {
      store(apply_at(op, d, left.at(block), right.at(block), lane), out, lane,
            hn::Rebind<Out, D>());
    }
  }
}

template <typename Op, typename D>
HWY_INLINE void map_with_scalar(const Op& op,
                                D d,
                                const Blocks* operands,
                                std::size_t blocks,
                                std::uint8_t* out) {
  map_with(WithRight<Op, hn::Vec<D>>{op, load(d, operands[1].data, 0)}, d, operands, blocks, out);
}

// The kernel of an operation on T that gives vectors. Widest is the widest type that it uses.
template <typename Op, typename T, typename Widest = T>
void map(const Blocks* operands, std::size_t blocks, std::uint8_t* out) {
  map_with(Op(), LanesBeside<T, Widest>(), operands, blocks, out);
}

// The same for two operands, with loops of their own for a scalar on either side.
template <typename Op, typename T, typename Widest = T>
void map_two(const Blocks* operands, std::size_t blocks, std::uint8_t* out) {
  const LanesBeside<T, Widest> d;
  if (operands[1].stride == 0) {
    map_with_scalar(Op(), d, operands, blocks, out);
  } else if (operands[0].stride == 0) {
    map_with(WithLeft<Op, hn::Vec<decltype(d)>>{{}, load(d, operands[0].data, 0)}, d, operands + 1,
             blocks, out);
  } else {
    map<Op, T, Widest>(operands, blocks, out);
  }
}

}  // namespace vc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
