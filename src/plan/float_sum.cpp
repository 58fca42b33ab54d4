#include "plan/float_sum.h"

#include <bit>
#include <limits>

namespace vc {
namespace {

using enum Function;

constexpr int kFractionBits = 52;
constexpr int kNotFinite = 2047;  // As an exponent.
// With more than this, each group gets a scale of its own, which takes another pass.
constexpr int kMostExactDigits = 4;
// What is then kept of each value, from the highest bit of its group's largest.
constexpr int kBitsKept = 64;

// The positions of the bits that a column has set, as Function::Digit counts them.
struct Extent {
  int lowest = 0;
  int end = 0;
  bool is_finite = true;
};

// As it is stored. The bits of the value lie below position exponent + kFractionBits.
ValueId exponent_of(Program& program, ValueId real) {
  const ValueId key = program.call(OrderKey, Type::UInt64, {program.apply(Abs, {real})});
  return program.bounded(
      program.apply(Subtract, program.apply(ShiftRight, key, kFractionBits), kNotFinite + 1),
      {.min = 0, .max = kNotFinite});
}

std::vector<Extent> measure(Flow flow, std::span<const ValueId> inputs) {
  Program& program = flow.program;
  std::vector<Extent> extents;
  while (!inputs.empty()) {
    std::vector<Accumulator> maxima;
    for (const ValueId input : take_first(inputs, kMaxPipelineOutputs)) {
      const ValueId fineness = program.apply(
          Subtract,
          {program.number(Type::UInt64, kFloatBits), program.call(LastBit, Type::UInt64, {input})});
      maxima.push_back({Accumulation::Max, exponent_of(program, input)});
      maxima.push_back(
          {Accumulation::Max, program.bounded(fineness, {.min = 0, .max = kFloatBits})});
    }
    const std::vector<State> states =
        flow.reduce(maxima, [] { return "the bits that the floats use"; });
    for (std::size_t i = 0; i < states.size(); i += 2) {
      const auto exponent = static_cast<int>(states[i].low);
      extents.push_back({.lowest = kFloatBits - static_cast<int>(states[i + 1].low),
                         .end = exponent + kFractionBits,
                         .is_finite = exponent != kNotFinite});
    }
  }
  return extents;
}

class FixedPointSum {
 public:
  FixedPointSum(Grouping& grouping, ValueId input)
      : grouping_(grouping),
        input_(input),
        digit_bits_(std::min(std::countl_zero(grouping.rows().rows()) - 2, kFractionBits)) {}

  [[nodiscard]] bool is_exact_for(const Extent& extent) const {
    return extent.is_finite && extent.end - extent.lowest <= kMostExactDigits * digit_bits_;
  }

  [[nodiscard]] Deferred exact(const Extent& extent) const {
    const ValueId lowest = rows().number(Type::Int64, extent.lowest);
    const std::vector<Deferred> digits =
        add_digits(lowest, std::max(extent.end - extent.lowest, 1));
    return [*this, digits, extent] {
      return join(digits,
                  [&](Program& program) { return program.number(Type::Int64, extent.lowest); });
    };
  }

  [[nodiscard]] Deferred scaled(const Deferred& largest_exponent) const {
    const int bits = static_cast<int>(round_up(kBitsKept, digit_bits_));
    const ValueId exponent = largest_exponent();
    Program& groups = grouping_.groups().program;
    const ValueId wanted =
        groups.apply(Add, groups.convert(exponent, Type::Int64), kFractionBits - bits);
    const ValueId lowest = groups.apply(
        IfElse, {groups.apply(Less, wanted, 0), groups.number(Type::Int64, 0), wanted});
    const std::vector<Deferred> digits = add_digits(grouping_.spread(lowest), bits);
    return [*this, digits, lowest] { return join(digits, [&](Program&) { return lowest; }); };
  }

  // Adds in an infinity for each sign that any value has one of. A NaN counts as both.
  [[nodiscard]] Deferred with_infinities(Deferred sum) const {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    std::vector<std::pair<double, Deferred>> signs;
    for (const auto& [infinity, is_short_of] :
         {std::pair(kInfinity, Less), {-kInfinity, Greater}}) {
      const ValueId limit = rows().constant(Scalar::of_real(Type::Float64, infinity));
      const ValueId reaches = rows().apply(Not, {rows().apply(is_short_of, {input_, limit})});
      signs.emplace_back(infinity, grouping_.trues(reaches, CellKind::Any));
    }
    return [&grouping = grouping_, sum = std::move(sum), signs] {
      const ValueId finite = sum();
      Program& program = grouping.groups().program;
      const ValueId zero = program.number(Type::Float64, 0);
      ValueId special = zero;
      for (const auto& [infinity, any] : signs) {
        const ValueId has_it = program.apply(NotEqual, any(), 0);
        const ValueId constant = program.constant(Scalar::of_real(Type::Float64, infinity));
        special = program.apply(Add, {special, program.apply(IfElse, {has_it, constant, zero})});
      }
      return program.apply(IfElse, {program.apply(Equal, {special, zero}), finite, special});
    };
  }

 private:
  [[nodiscard]] Program& rows() const { return grouping_.rows().program; }

  [[nodiscard]] std::vector<Deferred> add_digits(ValueId lowest, int bits) const {
    Program& program = rows();
    std::vector<Deferred> digits;
    for (int below = 0; below < bits; below += digit_bits_) {
      const int width = std::min(digit_bits_, bits - below);
      const ValueId digit = program.call(
          Digit, Type::Int64,
          {input_, program.apply(Add, lowest, below), program.number(Type::Int64, width)});
      const Int128 most = (Int128{1} << width) - 1;
      digits.push_back(
          grouping_.total(CellKind::Add, program.bounded(digit, {.min = -most, .max = most})));
    }
    return digits;
  }

  ValueId join(std::span<const Deferred> digits,
               const std::function<ValueId(Program&)>& lowest) const {
    std::optional<ValueId> sum;
    for (std::size_t i = 0; i < digits.size(); ++i) {
      const ValueId digit = digits[i]();
      Program& program = grouping_.groups().program;
      const ValueId part =
          program.call(FromDigit, Type::Float64,
                       {digit, program.apply(Add, lowest(program), Int128{i} * digit_bits_)});
      sum = sum ? program.apply(Add, {*sum, part}) : part;
    }
    return sum.value();
  }

  Grouping& grouping_;
  ValueId input_;
  int digit_bits_;  // So that a digit's total over all rows fits an i64.
};

}  // namespace

std::map<ValueId, Deferred> sum_floats(Grouping& grouping, std::span<const ValueId> inputs) {
  std::map<ValueId, Deferred> sums;
  if (grouping.rows().driver().group_abilities().adds_floats) {
    for (const ValueId input : inputs) {
      sums[input] = grouping.total(CellKind::AddFloat, input);
    }
    return sums;
  }
  const std::vector<Extent> extents = measure(grouping.rows(), inputs);
  std::map<std::size_t, Deferred> exponents;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const FixedPointSum sum(grouping, inputs[i]);
    if (sum.is_exact_for(extents[i])) {
      sums[inputs[i]] = sum.exact(extents[i]);
    } else {
      exponents[i] = grouping.total(CellKind::Max, exponent_of(grouping.rows().program, inputs[i]));
    }
  }
  for (const auto& [i, exponent] : exponents) {
    const FixedPointSum sum(grouping, inputs[i]);
    const Deferred finite = sum.scaled(exponent);
    sums[inputs[i]] = extents[i].is_finite ? finite : sum.with_infinities(finite);
  }
  return sums;
}

}  // namespace vc
