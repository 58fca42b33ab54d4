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

template <typename T>
Range min_max_as(const std::uint8_t* values, std::uint64_t count) {
  T min = load_element<T>(values, 0);
  T max = min;
  std::uint64_t i = 0;
#if HWY_TARGET != HWY_SCALAR  // Which cannot view its one lane as bytes.
  const hn::ScalableTag<T> lanes;
  const hn::Repartition<std::uint8_t, decltype(lanes)> bytes;
  auto low = hn::Set(lanes, min);
  auto high = low;
  for (; i + hn::Lanes(lanes) <= count; i += hn::Lanes(lanes)) {
    const auto next = hn::BitCast(lanes, hn::LoadU(bytes, values + (i * sizeof(T))));
    low = hn::Min(low, next);
    high = hn::Max(high, next);
  }
  min = hn::ReduceMin(lanes, low);
  max = hn::ReduceMax(lanes, high);
#endif
  for (; i < count; ++i) {
    min = std::min(min, load_element<T>(values, i));
    max = std::max(max, load_element<T>(values, i));
  }
  return {.min = min, .max = max};
}

Range min_max_of(Type type, const std::uint8_t* values, std::uint64_t count) {
  Range range;
  with_integer(type, [&]<typename T>(T) { range = min_max_as<T>(values, count); });
  return range;
}

}  // namespace
}  // namespace vc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vc {

HWY_EXPORT(min_max_of);

Range min_max(Type type, const std::uint8_t* values, std::uint64_t count) {
  return HWY_DYNAMIC_DISPATCH(min_max_of)(type, values, count);
}

}  // namespace vc
#endif
