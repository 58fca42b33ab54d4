// The kernels that act on the rows of a mask.
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/masked.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vc::cpu::HWY_NAMESPACE {
namespace {

template <typename T>
void choose(const Blocks* operands, std::size_t blocks, std::uint8_t* out) {
  const Lanes<T> d;
  for (std::size_t block = 0; block < blocks; ++block, out += block_bytes(sizeof(T))) {
    const std::uint64_t word = operands[0].word(block);
    const std::uint8_t* first = operands[1].at(block);
    const std::uint8_t* second = operands[2].at(block);
    prefetch_after<T>(first);
    prefetch_after<T>(second);
    prefetch_after<T>(out);
    for (std::size_t lane = 0; lane < kBlock; lane += hn::MaxLanes(d)) {
      store(hn::IfThenElse(mask_at(d, word, lane), load(d, first, lane), load(d, second, lane)),
            out, lane, d);
    }
  }
}

void choose_bits(const Blocks* operands, std::size_t blocks, std::uint8_t* out) {
  const auto [mask, first, second] = std::array{operands[0], operands[1], operands[2]};
  for (std::size_t i = 0; i < blocks; ++i) {
    store_element(out, i, (mask.word(i) & first.word(i)) | (~mask.word(i) & second.word(i)));
  }
}

Kernel find_choice(unsigned width) {
  return width == 0 ? choose_bits
                    : with_unsigned(width, []<typename T>(T) -> Kernel { return choose<T>; });
}

std::size_t list_bits(Blocks mask, std::size_t blocks, std::uint32_t* positions) {
  const Lanes<std::uint32_t> d;
  constexpr std::size_t kLanes = hn::MaxLanes(d);
  auto rows = hn::Iota(d, 0);
  std::size_t count = 0;
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::uint64_t word = mask.word(block);
    for (std::size_t lane = 0; lane < kBlock; lane += kLanes) {
      const std::uint64_t bits = (word >> lane) & ((std::uint64_t{1} << kLanes) - 1);
      // Not CompressStore, which some processors run a lane at a time.
      hn::StoreU(hn::CompressBits(rows, reinterpret_cast<const std::uint8_t*>(&bits)), d,
                 positions + count);
      count += std::popcount(bits);
      rows = hn::Add(rows, hn::Set(d, kLanes));
    }
  }
  return count;
}

State count_true(Blocks values, Blocks mask, std::size_t blocks) {
  State state;
  for (std::size_t block = 0; block < blocks; ++block) {
    state.low += std::popcount(values.word(block) & mask.word(block));
  }
  return state;
}

// Calls `visit(lane, vector)` on all the values, with zeros where the mask is clear.
template <typename D, typename Visit>
HWY_INLINE void visit_masked(D d,
                             Blocks values,
                             Blocks mask,
                             std::size_t blocks,
                             const Visit& visit) {
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::uint64_t word = mask.word(block);
    const std::uint8_t* data = values.at(block);
    prefetch_after<hn::TFromD<D>>(data);
    // Before AVX-512, masking costs more than the rest.
    if (word == ~std::uint64_t{0}) {
      HWY_UNROLL(16)
      for (std::size_t lane = 0; lane < kBlock; lane += hn::MaxLanes(d)) {
        visit(lane, load(d, data, lane));
      }
      continue;
    }
    HWY_UNROLL(16)
    for (std::size_t lane = 0; lane < kBlock; lane += hn::MaxLanes(d)) {
      visit(lane, hn::IfThenElseZero(mask_at(d, word, lane), load(d, data, lane)));
    }
  }
}

// Neighbours are added as they are widened, so a vector holds as many values as it can.
template <std::integral T>
State sum_short_integers(Blocks values, Blocks mask, std::size_t blocks) {
  const Lanes<T> d;
  const hn::Repartition<hwy::If<std::is_signed_v<T>, std::int64_t, std::uint64_t>, decltype(d)>
      wide;
  auto totals = hn::Zero(wide);
  visit_masked(d, values, mask, blocks, [&](std::size_t, auto next) HWY_ATTR {
    if constexpr (sizeof(T) == 1) {
      totals = hn::Add(totals, hn::SumsOf8(next));
    } else {
      totals = hn::Add(totals, hn::SumsOf4(next));
    }
  });
  return State::of_total(hn::ReduceSum(wide, totals));
}

// For fewer than 2^31 rows. The low words wrap, and the sum of their upper halves tells how often.
template <std::integral T>
State sum_integers(Blocks values, Blocks mask, std::size_t blocks) {
  using Wide = hwy::If<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
  const Lanes<std::uint64_t> d;
  const hn::Rebind<T, decltype(d)> narrow;
  auto wrapped = hn::Zero(d);
  auto upper = hn::Zero(hn::Rebind<Wide, decltype(d)>());
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::uint64_t word = mask.word(block);
    prefetch_after<T>(values.at(block));
    HWY_UNROLL(8)
    for (std::size_t lane = 0; lane < kBlock; lane += hn::MaxLanes(d)) {
      const auto next =
          hn::IfThenElseZero(mask_at(hn::DFromV<decltype(upper)>(), word, lane),
                             convert<Wide>(narrow, load(narrow, values.at(block), lane)));
      wrapped = hn::Add(wrapped, hn::BitCast(d, next));
      if constexpr (sizeof(T) == 8) {
        upper = hn::Add(upper, hn::ShiftRight<32>(next));
      }
    }
  }
  const std::uint64_t low = hn::ReduceSum(d, wrapped);
  if constexpr (sizeof(T) < 8) {
    return State::of_total(static_cast<Wide>(low));
  }
  const Int128 rough = Int128{hn::ReduceSum(hn::DFromV<decltype(upper)>(), upper)} << 32;
  return State::of_total(rough + (low - static_cast<std::uint64_t>(rough)));
}

// A row always goes to the same one of 32 totals, so that every instruction set gives the same sum.
State sum_reals(Blocks values, Blocks mask, std::size_t blocks) {
  constexpr std::size_t kTotals = 32;
  const hn::CappedTag<double, kTotals> d;
  alignas(64) std::array<double, kTotals> totals{};
  visit_masked(d, values, mask, blocks, [&](std::size_t lane, auto next) HWY_ATTR {
    double* total = &totals[lane % kTotals];
    hn::Store(hn::Add(hn::Load(d, total), next), d, total);
  });
  for (std::size_t half = kTotals / 2; half > 0; half /= 2) {
    for (std::size_t i = 0; i < half; ++i) {
      totals[i] += totals[half + i];
    }
  }
  return {.low = std::bit_cast<std::uint64_t>(totals[0])};
}

template <typename T>
State largest(Blocks values, Blocks mask, std::size_t blocks) {
  const Lanes<T> d;
  // Signed maxima are the quicker, and four chains hide their latency.
  const hn::RebindToSigned<decltype(d)> ordered;
  const auto sign = hn::SignBit(ordered);
  auto a = sign;
  auto b = sign;
  auto c = sign;
  auto last = sign;
  visit_masked(d, values, mask, blocks, [&](std::size_t, auto next) HWY_ATTR {
    const auto higher = hn::Max(a, hn::Xor(hn::BitCast(ordered, next), sign));
    a = b;
    b = c;
    c = last;
    last = higher;
  });
  const auto all = hn::Max(hn::Max(a, b), hn::Max(c, last));
  return {.low = hn::ReduceMax(d, hn::BitCast(d, hn::Xor(all, sign)))};
}

Reduction find_reduction(Accumulation kind, Type input) {
  switch (kind) {
    case Accumulation::CountTrue:
      return count_true;
    case Accumulation::SumInteger:
      return with_integer(input, []<typename T>(T) -> Reduction {
        if constexpr (sizeof(T) <= 2 && !kIsPortable) {
          return sum_short_integers<T>;
        } else {
          return sum_integers<T>;
        }
      });
    case Accumulation::SumFloat:
      return sum_reals;
    case Accumulation::Max:
      return input == Type::UInt32 ? largest<std::uint32_t> : largest<std::uint64_t>;
    default:
      return nullptr;
  }
}

}  // namespace
}  // namespace vc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vc::cpu {

HWY_EXPORT(find_choice);
HWY_EXPORT(find_reduction);
HWY_EXPORT(list_bits);

Kernel choice_kernel(unsigned width) {
  return HWY_DYNAMIC_DISPATCH(find_choice)(width);
}

Reduction reduction_kernel(Accumulation kind, Type input) {
  return HWY_DYNAMIC_DISPATCH(find_reduction)(kind, input);
}

BitLister bit_lister() {
  return HWY_DYNAMIC_POINTER(list_bits);
}

}  // namespace vc::cpu
#endif
