#include "gpu/float_probe.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <random>

#include "core/numeric.h"
#include "gpu/stream.h"

namespace vc::gpu {
namespace {

constexpr std::size_t kSamples = 4096;

struct Operands {
  double a;
  double b;
  float c;
  float d;
};

struct Outcome {
  std::uint64_t bits;
  bool is_nan;
  bool is_tiny;  // Whether a denormal or an underflow was involved.
};

template <typename Real>
bool is_denormal(Real value) {
  return std::fpclassify(value) == FP_SUBNORMAL;
}

template <typename Real, typename... Inputs>
Outcome outcome(Real result, Inputs... inputs) {
  std::uint64_t bits = 0;
  store_element(&bits, 0, result);
  const bool underflowed =
      std::abs(result) <= std::numeric_limits<Real>::min() && ((inputs != 0) && ...);
  return {.bits = bits,
          .is_nan = std::isnan(result),
          .is_tiny = underflowed || (is_denormal(inputs) || ...)};
}

// A wrong result clears `normal`, or `tiny` if denormals were involved.
struct Operation {
  const char* name;
  Outcome (*expected)(const Operands&);
  bool is_f32_result;
  bool ExactFloats::* normal;
  bool ExactFloats::* tiny;
};

using Exact = ExactFloats;
using In = const Operands&;

constexpr auto kOperations = std::to_array<Operation>({
    {"ADD_F32", [](In x) { return outcome(x.c + x.d, x.c, x.d); }, true, &Exact::f32_arithmetic,
     &Exact::f32_denormals},
    {"MUL_F32", [](In x) { return outcome(x.c * x.d, x.c, x.d); }, true, &Exact::f32_arithmetic,
     &Exact::f32_denormals},
    {"INT_TO_F32",
     [](In x) { return outcome(static_cast<float>(std::bit_cast<std::int32_t>(x.c))); }, true,
     &Exact::f32_arithmetic, &Exact::f32_arithmetic},
    {"UINT_TO_F32",
     [](In x) { return outcome(static_cast<float>(std::bit_cast<std::uint32_t>(x.d))); }, true,
     &Exact::f32_arithmetic, &Exact::f32_arithmetic},
    {"ADD_F64", [](In x) { return outcome(x.a + x.b, x.a, x.b); }, false, &Exact::f64_arithmetic,
     &Exact::f64_denormals},
    {"MUL_F64", [](In x) { return outcome(x.a * x.b, x.a, x.b); }, false, &Exact::f64_arithmetic,
     &Exact::f64_denormals},
    {"INT_TO_F64",
     [](In x) { return outcome(static_cast<double>(std::bit_cast<std::int64_t>(x.a))); }, false,
     &Exact::f64_arithmetic, &Exact::f64_arithmetic},
    {"UINT_TO_F64",
     [](In x) { return outcome(static_cast<double>(std::bit_cast<std::uint64_t>(x.b))); }, false,
     &Exact::f64_arithmetic, &Exact::f64_arithmetic},
    // Kernels never narrow to a denormal in hardware.
    {"NARROW_F64", [](In x) { return outcome(static_cast<float>(x.a), x.a); }, true,
     &Exact::f64_arithmetic, nullptr},
    {"DIV_F64", [](In x) { return outcome(x.a / x.b, x.a, x.b); }, false, &Exact::f64_division,
     &Exact::f64_denormals},
    {"SQRT_F64", [](In x) { return outcome(std::sqrt(x.a), x.a); }, false, &Exact::f64_division,
     &Exact::f64_denormals},
});

// Special values, arbitrary bits, and numbers near 1 and near the denormals, whose sums round.
template <typename Real, typename Bits>
Real sample(std::mt19937_64& random) {
  using Limits = std::numeric_limits<Real>;
  const std::array<Real, 6> special = {
      0, 1, Limits::infinity(), Limits::quiet_NaN(), Limits::max(), Limits::min()};
  const Real sign = random() % 2 == 0 ? 1 : -1;
  const Real ordinary = sign * static_cast<Real>(random()) / static_cast<Real>(0x1p61);
  switch (random() % 6) {
    case 0:
      return sign * special.at(random() % special.size());
    case 1:
      return ordinary * Limits::min() / 4;
    case 2:
    case 3:
      return ordinary;
    default:
      return std::bit_cast<Real>(static_cast<Bits>(random()));
  }
}

bool agrees(const Outcome& expected, std::uint64_t bits, bool is_f32) {
  if (!expected.is_nan) {
    return bits == expected.bits;
  }
  return is_f32 ? std::isnan(load_element<float>(&bits, 0))
                : std::isnan(load_element<double>(&bits, 0));
}

}  // namespace

void define_floats(Launch& launch, const ExactFloats& exact) {
  const auto define = [&](const char* name, bool is_exact) {
    launch.define(name, is_exact ? 1 : 0);
  };
  define("F32_ARITHMETIC", exact.f32_arithmetic);
  define("F32_DENORMALS", exact.f32_denormals);
  define("F64_ARITHMETIC", exact.f64_arithmetic);
  define("F64_DIVISION", exact.f64_division);
  define("F64_DENORMALS", exact.f64_denormals);
}

ExactFloats probe_floats(Stream& stream) {
  const vulkan::ArrayPtr operands = stream.recorder().allocate_on_host(kSamples * sizeof(Operands));
  const vulkan::ArrayPtr results =
      stream.recorder().allocate_on_host(kSamples * kOperations.size() * sizeof(std::uint64_t));
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): the probe must repeat.
  for (std::size_t i = 0; i < kSamples; ++i) {
    store_element(
        operands->mapped(0, 0), i,
        Operands{sample<double, std::uint64_t>(random), sample<double, std::uint64_t>(random),
                 sample<float, std::uint32_t>(random), sample<float, std::uint32_t>(random)});
  }
  Launch launch("float_probe.comp");
  launch.define("OPERATIONS", kOperations.size());
  for (std::size_t i = 0; i < kOperations.size(); ++i) {
    launch.define(kOperations.at(i).name, i);
  }
  launch.reads("operands", operands);
  launch.writes("results", results);
  stream.dispatch(launch, kSamples / vulkan::kWorkgroupSize);
  stream.wait();

  // Without the mode, a compiler may assume what the samples cannot show, such as that x - x is 0.
  const vulkan::PhysicalDevice& device = stream.device();
  const bool f32 = device.f32_modes.preserve_special_values;
  const bool f64 = device.f64_modes.preserve_special_values && device.features.f64;
  // A host that flushes denormals itself is no judge of them.
  const volatile float smallest = std::numeric_limits<float>::denorm_min();
  const bool can_judge = std::bit_cast<std::uint32_t>(smallest + smallest) == 2;
  ExactFloats exact{.f32_arithmetic = f32,
                    .f32_denormals = f32 && can_judge,
                    .f64_arithmetic = f64,
                    .f64_division = f64,
                    .f64_denormals = f64 && can_judge};
  for (std::size_t i = 0; i < kSamples * kOperations.size(); ++i) {
    const Operation& operation = kOperations.at(i % kOperations.size());
    const Outcome expected =
        operation.expected(load_element<Operands>(operands->mapped(0, 0), i / kOperations.size()));
    const auto flag = expected.is_tiny ? operation.tiny : operation.normal;
    if (flag != nullptr && !agrees(expected, load_element<std::uint64_t>(results->mapped(0, 0), i),
                                   operation.is_f32_result)) {
      exact.*flag = false;
    }
  }
  return exact;
}

}  // namespace vc::gpu
