// Changes of type, and row numbers.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/conversion.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vc::cpu::HWY_NAMESPACE {
namespace {

template <typename To>
struct Convert {
  static HWY_INLINE auto apply(auto d, auto a) { return convert<To>(d, a); }
};

template <typename To>
void from_bits(const Blocks* operands, std::size_t blocks, std::uint8_t* out) {
  const Lanes<To> d;
  for (std::size_t block = 0; block < blocks; ++block, out += block_bytes(sizeof(To))) {
    const std::uint64_t word = operands[0].word(block);
    for (std::size_t lane = 0; lane < kBlock; lane += hn::MaxLanes(d)) {
      store(hn::IfThenElseZero(mask_at(d, word, lane), hn::Set(d, 1)), out, lane, d);
    }
  }
}

void write_row_numbers(std::uint64_t first,
                       const std::uint32_t* positions,
                       std::size_t count,
                       std::uint8_t* out) {
  const Lanes<std::uint64_t> d;
  const hn::Rebind<std::uint32_t, decltype(d)> narrow;
  for (std::size_t row = 0; row < count; row += hn::MaxLanes(d)) {
    const auto after = positions != nullptr ? hn::PromoteTo(d, hn::LoadU(narrow, positions + row))
                                            : hn::Iota(d, row);
    store(hn::Add(hn::Set(d, first), after), out, row, d);
  }
}

// Pairs of integer types that differ only in a sign that does not matter share a kernel.
template <typename From, typename To>
Kernel find() {
  if constexpr (std::same_as<Signless<From>, Signless<To>>) {
    return nullptr;
  } else if constexpr (std::floating_point<From> || std::floating_point<To>) {
    return map<Convert<To>, From, To>;
  } else {
    return map<Convert<Signless<To>>, hwy::If<(sizeof(To) > sizeof(From)), From, Signless<From>>,
               Signless<To>>;
  }
}

Kernel find_conversion(Type source, Type target) {
  return with_number(target, [&]<typename To>(To) -> Kernel {
    if (source == Type::Bool) {
      return from_bits<Signless<To>>;
    }
    return with_number(source, []<typename From>(From) { return find<From, To>(); });
  });
}

}  // namespace
}  // namespace vc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vc::cpu {

HWY_EXPORT(find_conversion);
HWY_EXPORT(write_row_numbers);

void number_rows(std::uint64_t first,
                 const std::uint32_t* positions,
                 std::size_t count,
                 std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(write_row_numbers)(first, positions, count, out);
}

Kernel conversion_kernel(Type source, Type target) {
  return HWY_DYNAMIC_DISPATCH(find_conversion)(source, target);
}

}  // namespace vc::cpu
#endif
