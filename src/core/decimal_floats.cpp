#include "core/decimal_floats.h"

#include <array>

#include "core/host_column.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/decimal_floats.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vc::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Takes whole vectors, and returns how many values those were. Clears `is_exact` if one was not.
template <typename Lanes>
std::uint64_t to_units_by(Lanes lanes,
                          const std::uint8_t* values,
                          std::uint64_t count,
                          double divisor,
                          std::int32_t* out,
                          bool& is_exact) {
  const hn::Rebind<std::int32_t, Lanes> integers;
  const hn::RebindToUnsigned<Lanes> bits;
  const auto scale = hn::Set(lanes, divisor);
  auto differences = hn::Zero(bits);
  std::uint64_t i = 0;
  for (; i + hn::Lanes(lanes) <= count; i += hn::Lanes(lanes)) {
    prefetch(values, (i * sizeof(double)) + kPrefetchBytes);
    HWY_ALIGN std::array<double, hn::MaxLanes(Lanes())> aligned;  // NOLINT(*-member-init)
    std::memcpy(aligned.data(), values + (i * sizeof(double)), sizeof(aligned));
    const auto value = hn::Load(lanes, aligned.data());
    const auto units = hn::DemoteTo(integers, hn::Round(hn::Mul(value, scale)));
    hn::StoreU(units, integers, out + i);
    const auto whole = hn::PromoteTo(lanes, units);
#if HWY_NATIVE_FMA
    // One exact correction gives the rounded quotient, several times sooner than a division.
    const auto inverse = hn::Set(lanes, 1 / divisor);
    const auto rough = hn::Mul(whole, inverse);
    const auto quotient = hn::MulAdd(hn::NegMulAdd(rough, scale, whole), inverse, rough);
#else
    const auto quotient = hn::Div(whole, scale);
#endif
    differences =
        hn::Or(differences, hn::Xor(hn::BitCast(bits, quotient), hn::BitCast(bits, value)));
  }
  is_exact = is_exact && hn::AllTrue(bits, hn::Eq(differences, hn::Zero(bits)));
  return i;
}

bool to_units(const std::uint8_t* values, std::uint64_t count, double divisor, std::int32_t* out) {
  bool is_exact = true;
  const std::uint64_t done =
      to_units_by(hn::ScalableTag<double>(), values, count, divisor, out, is_exact);
  to_units_by(hn::CappedTag<double, 1>(), values + (done * sizeof(double)), count - done, divisor,
              out + done, is_exact);
  return is_exact;
}

}  // namespace
}  // namespace vc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vc {

HWY_EXPORT(to_units);

std::optional<DecimalFloats> sample_decimals(const Column& column) {
  for (const double divisor : {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6}) {
    SeenRange seen;
    bool is_exact = true;
    for_each_sample(column.rows, [&](std::uint64_t begin, std::uint64_t end) {
      const SeenRange more =
          is_exact ? encode_decimals(column, begin, end, divisor, {}) : std::nullopt;
      is_exact = more.has_value();
      extend(seen, more);
    });
    if (is_exact && seen) {
      return DecimalFloats{.divisor = divisor, .units = *seen};
    }
  }
  return std::nullopt;
}

std::optional<Range> encode_decimals(const Column& column,
                                     std::uint64_t begin,
                                     std::uint64_t end,
                                     double divisor,
                                     const NarrowCopy& copy) {
  std::array<std::int32_t, kRunRows> units{};
  SeenRange seen;
  bool is_exact = true;
  for_each_run(column, begin, end, [&](const Chunk& run, std::uint64_t position) {
    is_exact =
        is_exact && HWY_DYNAMIC_DISPATCH(to_units)(run.values + (run.offset * sizeof(double)),
                                                   run.rows, divisor, units.data());
    NarrowCopy own = copy;
    own.out += position * copy.width;
    extend(seen, min_max(Type::Int32, reinterpret_cast<const std::uint8_t*>(units.data()), run.rows,
                         own));
  });
  return is_exact ? seen : std::nullopt;
}

}  // namespace vc
#endif
