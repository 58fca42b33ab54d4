#include "core/min_max.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/min_max.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vc::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T, typename Stored, bool kCopies>
Range min_max_as(const std::uint8_t* values, std::uint64_t count, NarrowCopy copy) {
  using Bits = std::make_unsigned_t<T>;
  T min = load_element<T>(values, 0);
  T max = min;
  std::uint64_t i = 0;
#if HWY_TARGET != HWY_SCALAR  // Which cannot view its one lane as bytes.
  const hn::ScalableTag<T> lanes;
  const hn::Repartition<std::uint8_t, decltype(lanes)> bytes;
  const hn::Rebind<Bits, decltype(lanes)> bits;
  const hn::Rebind<Stored, decltype(lanes)> stored;
  const hn::Repartition<std::uint8_t, decltype(stored)> stored_bytes;
  auto low = hn::Set(lanes, min);
  auto high = low;
  for (; i + hn::Lanes(lanes) <= count; i += hn::Lanes(lanes)) {
    prefetch(values, (i * sizeof(T)) + kPrefetchBytes);
    const auto next = hn::BitCast(lanes, hn::LoadU(bytes, values + (i * sizeof(T))));
    low = hn::Min(low, next);
    high = hn::Max(high, next);
    const auto offsets =
        hn::Sub(hn::BitCast(bits, next), hn::Set(bits, static_cast<Bits>(copy.base)));
    if constexpr (kCopies && sizeof(Stored) == sizeof(T)) {
      hn::StoreU(hn::BitCast(bytes, offsets), bytes, copy.out + (i * sizeof(T)));
    } else if constexpr (kCopies) {
      hn::StoreU(hn::BitCast(stored_bytes, hn::TruncateTo(stored, offsets)), stored_bytes,
                 copy.out + (i * sizeof(Stored)));
    }
  }
  min = hn::ReduceMin(lanes, low);
  max = hn::ReduceMax(lanes, high);
#endif
  for (; i < count; ++i) {
    const T value = load_element<T>(values, i);
    min = std::min(min, value);
    max = std::max(max, value);
    if constexpr (kCopies) {
      store_element(copy.out, i, static_cast<Stored>(static_cast<Bits>(value) - copy.base));
    }
  }
  return {.min = min, .max = max};
}

Range min_max_of(Type type, const std::uint8_t* values, std::uint64_t count, NarrowCopy copy) {
  Range range;
  with_integer(type, [&]<typename T>(T) {
    if (copy.width == 0) {
      range = min_max_as<T, std::uint8_t, false>(values, count, copy);
      return;
    }
    with_unsigned(copy.width, [&]<typename Stored>(Stored) {
      if constexpr (sizeof(Stored) <= sizeof(T)) {
        range = min_max_as<T, Stored, true>(values, count, copy);
      }
    });
  });
  return range;
}

}  // namespace
}  // namespace vc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vc {

HWY_EXPORT(min_max_of);

Range min_max(Type type, const std::uint8_t* values, std::uint64_t count, const NarrowCopy& copy) {
  return HWY_DYNAMIC_DISPATCH(min_max_of)(type, values, count, copy);
}

}  // namespace vc
#endif
