// Comparisons, and the searches that are made of them.
#include <algorithm>
#include <bit>

#include "ops/hash.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/comparison.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vc::cpu::HWY_NAMESPACE {
namespace {

template <typename Op, typename D, typename T = hn::TFromD<D>>
HWY_INLINE void test_with(const Op op,
                          D d,
                          const Blocks* operands,
                          std::size_t blocks,
                          std::uint64_t flips,
                          std::uint8_t* out) {
  // Before AVX-512 only bytes give their masks' bits cheaply. From 16-bit lanes Highway would use
  // pext, which is 25 times slower on older AMD processors.
  constexpr bool kJoins = sizeof(T) == 2 && hn::MaxLanes(d) < 32 && !kIsPortable;
  const Blocks left = operands[0];
  const Blocks right = operands[Unary<Op, D> ? 0 : 1];
  for (std::size_t block = 0; block < blocks; ++block) {
    prefetch_operands<Op, D>(left.at(block), right.at(block));
    std::uint64_t word = 0;
    HWY_UNROLL(16)
    for (std::size_t lane = 0; lane < kBlock; lane += hn::MaxLanes(d) * (kJoins ? 2 : 1)) {
      const auto mask = apply_at(op, d, left.at(block), right.at(block), lane);
      if constexpr (kJoins) {
        const hn::Repartition<hwy::MakeNarrow<T>, D> bytes;
        const auto next = apply_at(op, d, left.at(block), right.at(block), lane + hn::MaxLanes(d));
        // Unqualified, because Highway's one-lane target lacks it.
        word |= hn::BitsFromMask(bytes, OrderedDemote2MasksTo(bytes, d, mask, next)) << lane;
      } else {
        word |= hn::BitsFromMask(d, mask) << lane;
      }
    }
    store_element(out, block, word ^ flips);
  }
}

// For an operation on two operands. Flipping a word costs less than negating each of its masks.
template <typename Op, typename T>
HWY_NOINLINE void test_flipped(const Blocks* operands,
                               std::size_t blocks,
                               std::uint64_t flips,
                               std::uint8_t* out) {
  const Lanes<T> d;
  using V = hn::Vec<Lanes<T>>;
  if (operands[1].stride == 0) {
    test_with(WithRight<Op, V>{{}, load(d, operands[1].data, 0)}, d, operands, blocks, flips, out);
  } else if (operands[0].stride == 0) {
    test_with(WithLeft<Op, V>{{}, load(d, operands[0].data, 0)}, d, operands + 1, blocks, flips,
              out);
  } else {
    test_with(Op(), d, operands, blocks, flips, out);
  }
}

template <typename Op, typename T, bool Negates = false>
void test(const Blocks* operands, std::size_t blocks, std::uint8_t* out) {
  test_flipped<Op, T>(operands, blocks, Negates ? ~std::uint64_t{0} : 0, out);
}

template <Kernel Test>
void swapped(const Blocks* operands, std::size_t blocks, std::uint8_t* out) {
  const std::array reversed = {operands[1], operands[0]};
  Test(reversed.data(), blocks, out);
}

struct Equal {
  static HWY_INLINE auto apply(auto /*d*/, auto a, auto b) { return hn::Eq(a, b); }
};

struct Less {
  static HWY_INLINE auto apply(auto /*d*/, auto a, auto b) { return hn::Lt(a, b); }
};

struct LessEqual {
  static HWY_INLINE auto apply(auto /*d*/, auto a, auto b) { return hn::Le(a, b); }
};

struct IsNan {
  static HWY_INLINE auto apply(auto /*d*/, auto a) { return hn::IsNaN(a); }
};

template <typename T>
void is_nan(const Blocks* operands, std::size_t blocks, std::uint8_t* out) {
  test_with(IsNan(), Lanes<T>(), operands, blocks, 0, out);
}

// The signed operand arrives as unsigned lanes.
struct CompareMixed {
  template <typename D>
  static HWY_INLINE auto apply(D d, auto a, auto b) {
    const auto is_negative = hn::TestBit(b, hn::SignBit(d));
    const auto order = hn::IfThenElse(hn::Or(is_negative, hn::Gt(a, b)), hn::Set(d, 1),
                                      hn::VecFromMask(d, hn::Lt(a, b)));
    return convert<std::int8_t>(d, order);
  }
};

// A binary search in every lane. A whole block takes each step together, to overlap the loads.
void search(const Blocks* operands, std::size_t blocks, std::uint8_t* out) {
  const Lanes<std::uint64_t> d;
  const hn::RebindToSigned<decltype(d)> indices;
  const auto* members = reinterpret_cast<const std::uint64_t*>(operands[2].data);
  for (std::size_t block = 0; block < blocks; ++block, out += block_bytes(8)) {
    const std::uint8_t* keys = operands[0].at(block);
    std::fill_n(out, block_bytes(8), 0);
    for (std::uint64_t left = operands[1].word(0); left > 1; left -= left / 2) {
      const auto step = hn::Set(indices, static_cast<std::int64_t>(left / 2));
      for (std::size_t lane = 0; lane < kBlock; lane += hn::MaxLanes(d)) {
        const auto low = load(indices, out, lane);
        const auto middle = hn::Add(low, step);
        const auto is_before = hn::Lt(load(d, keys, lane), hn::GatherIndex(d, members, middle));
        store(hn::IfThenElse(hn::RebindMask(indices, is_before), low, middle), out, lane, indices);
      }
    }
  }
}

// After the members, a table has a byte for each hash: whether a member has it. That rules out most
// keys without a search.
int hash_shift(std::uint64_t members) {
  return std::max(std::countl_zero(members) - 6, 44);
}

std::uint64_t hash_of(std::uint64_t key, int shift) {
  return (key * kFirstMixer) >> shift;
}

std::vector<std::uint64_t> with_hashes(std::vector<std::uint64_t> table) {
  const std::size_t count = table.size();
  const int shift = hash_shift(count);
  table.resize(count + (std::size_t{1} << (61 - shift)));
  for (const std::uint64_t member : std::span(table).first(count)) {
    store_element<std::uint8_t>(&table[count], hash_of(member, shift), 1);
  }
  return table;
}

void is_member(const Blocks* operands, std::size_t blocks, std::uint8_t* out) {
  constexpr int kMostSearchedAlone = 8;
  const std::span members(reinterpret_cast<const std::uint64_t*>(operands[2].data),
                          operands[1].word(0));
  const std::uint8_t* is_hash = operands[2].data + members.size_bytes();
  const int shift = hash_shift(members.size());
  Block nearest;
  std::uint8_t* found = nearest.bytes.data();
  for (std::size_t block = 0; block < blocks; ++block) {
    const Blocks keys = operands[0].from(block);
    const auto key = [=](std::size_t i) { return load_element<std::uint64_t>(keys.data, i); };
    std::uint64_t word = 0;
    HWY_UNROLL(8)
    for (std::size_t i = kBlock; i-- > 0;) {
      word = (2 * word) + is_hash[hash_of(key(i), shift)];
    }
    if (std::popcount(word) <= kMostSearchedAlone) {
      for (std::uint64_t left = word; left != 0; left &= left - 1) {
        const int i = std::countr_zero(left);
        word ^= std::ranges::binary_search(members, key(i)) ? 0 : std::uint64_t{1} << i;
      }
      store_element(out, block, word);
      continue;
    }
    search(std::array{keys, operands[1], operands[2]}.data(), 1, found);
    for (std::size_t i = 0; i < kBlock; ++i) {
      store_element(found, i, members[load_element<std::uint64_t>(found, i)]);
    }
    test_with(Equal(), Lanes<std::uint64_t>(), std::array{keys, Blocks{found}}.data(), 1, 0,
              out + (block * block_bytes(0)));
  }
}

template <typename T>
void less_equal(const Blocks* operands, std::size_t blocks, std::uint8_t* out) {
  if constexpr (std::floating_point<T>) {
    test<LessEqual, T>(operands, blocks, out);
  } else {
    swapped<test<Less, T, true>>(operands, blocks, out);
  }
}

template <typename T>
Kernel find(Function function) {
  switch (function) {
    case Function::Equal:
      return test<Equal, Signless<T>>;
    case Function::NotEqual:
      return test<Equal, Signless<T>, true>;
    case Function::Less:
      return test<Less, T>;
    case Function::Greater:
      return swapped<test<Less, T>>;
    case Function::LessEqual:
      return less_equal<T>;
    case Function::GreaterEqual:
      return swapped<less_equal<T>>;
    case Function::CompareMixed:
      return map<CompareMixed, std::uint64_t>;
    case Function::IsNan:
      if constexpr (std::floating_point<T>) {
        return is_nan<T>;
      }
      [[fallthrough]];
    default:
      return nullptr;
  }
}

Kernel find_comparison(Function function, Type type) {
  return with_number(type, [&]<typename T>(T) { return find<T>(function); });
}

}  // namespace
}  // namespace vc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vc::cpu {

HWY_EXPORT(find_comparison);
HWY_EXPORT(is_member);
HWY_EXPORT(search);
HWY_EXPORT(with_hashes);

Kernel comparison_kernel(Function function, Type operands) {
  return HWY_DYNAMIC_DISPATCH(find_comparison)(function, operands);
}

Kernel search_kernel() {
  return HWY_DYNAMIC_POINTER(search);
}

std::vector<std::uint64_t> membership_table(std::vector<std::uint64_t> sorted_members) {
  return HWY_DYNAMIC_DISPATCH(with_hashes)(std::move(sorted_members));
}

Kernel membership_kernel() {
  return HWY_DYNAMIC_POINTER(is_member);
}

}  // namespace vc::cpu
#endif
