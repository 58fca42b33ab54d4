// Turns strings into numbers that other kernels can compare.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/strings.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vc::cpu::HWY_NAMESPACE {
namespace {

template <typename Offset>
bool read_heads(const void* offsets,
                const std::uint8_t* bytes,
                std::int64_t size,
                StringHeads& out) {
  const Lanes<std::int64_t> d;
  const hn::Rebind<Offset, decltype(d)> narrow;
  const hn::RebindToUnsigned<decltype(d)> words;
  const auto* first = static_cast<const std::uint8_t*>(offsets);
  const auto last_load = hn::Set(d, std::max<std::int64_t>(size - 8, 0));
  const auto in_bits = [&](auto count) HWY_ATTR {
    return hn::BitCast(words, hn::ShiftLeft<3>(hn::And(count, hn::Set(d, 7))));
  };
  auto faults = hn::Zero(words);
  for (std::size_t lane = 0; lane < kBlock; lane += hn::MaxLanes(d)) {
    const auto begin = convert<std::int64_t>(narrow, load(narrow, first, lane));
    const auto end = convert<std::int64_t>(narrow, load(narrow, first, lane + 1));
    const auto length = hn::Sub(hn::BitCast(words, end), hn::BitCast(words, begin));
    const auto room = hn::Sub(hn::Set(words, size), hn::BitCast(words, end));
    faults = hn::Or3(faults, hn::BitCast(words, hn::Or(begin, end)), hn::Or(length, room));
    // A string near the end is loaded with the bytes before it.
    const auto from = hn::Clamp(begin, hn::Zero(d), last_load);
    const auto loaded =
        hn::GatherOffset(words, reinterpret_cast<const std::uint64_t*>(bytes), from);
    const auto head = hn::Shl(hn::ReverseLaneBytes(loaded), in_bits(hn::Sub(begin, from)));
    const auto beyond = hn::Shr(hn::Not(hn::Zero(words)), in_bits(hn::BitCast(d, length)));
    const auto is_short = hn::Lt(length, hn::Set(words, 8));
    hn::Store(hn::AndNot(hn::IfThenElseZero(is_short, beyond), head), words, &out.prefixes[lane]);
    hn::Store(length, words, &out.lengths[lane]);
  }
  return hn::AllFalse(d, hn::IsNegative(hn::BitCast(d, faults)));
}

HeadReader find_head_reader(unsigned offset_width) {
  return offset_width == 4 ? read_heads<std::int32_t> : read_heads<std::int64_t>;
}

}  // namespace
}  // namespace vc::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vc::cpu {

HWY_EXPORT(find_head_reader);

HeadReader head_reader(unsigned offset_width) {
  return HWY_DYNAMIC_DISPATCH(find_head_reader)(offset_width);
}

}  // namespace vc::cpu
#endif
