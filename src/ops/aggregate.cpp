#include "ops/aggregate.h"

#include <algorithm>
#include <array>
#include <bit>

#include "ops/keys.h"

namespace vc {
namespace {

constexpr std::array<std::string_view, 13> kNames = {
    "sum",  "min", "max", "mean",     "count",    "len",    "first",
    "last", "any", "all", "n_unique", "quantile", "cum_sum"};

Accumulator main_accumulator(Program& program, Aggregate aggregate, ValueId input) {
  const Type type = program[input].type;
  switch (aggregate) {
    case Aggregate::Min:
    case Aggregate::Max:
      return {Accumulation::Max, rank_without_nans(program, input, aggregate == Aggregate::Min)};
    case Aggregate::First:
      return {Accumulation::First, input};
    case Aggregate::Last:
      return {Accumulation::Last, input};
    default:
      if (is_float(type)) {
        return {Accumulation::SumFloat, program.convert(input, Type::Float64)};
      }
      return {is_integer(type) ? Accumulation::SumInteger : Accumulation::CountTrue, input};
  }
}

std::size_t find_or_add(std::vector<Accumulator>& accumulators, const Accumulator& wanted) {
  const auto position = std::ranges::find(accumulators, wanted) - accumulators.begin();
  if (position == std::ssize(accumulators)) {
    accumulators.push_back(wanted);
  }
  return position;
}

}  // namespace

std::string_view aggregate_name(Aggregate aggregate) {
  return kNames.at(static_cast<std::size_t>(aggregate));
}

ValueId rank_without_nans(Program& program, ValueId input, bool descending) {
  // A CPU's vectors hold twice as many narrow ranks.
  const Type type = byte_width(program[input].type) <= 4 ? Type::UInt32 : Type::UInt64;
  const ValueId rank = lower_rank(program, input, descending, type);
  if (!is_float(program[input].type)) {
    return rank;
  }
  const ValueId is_nan = program.call(Function::IsNan, Type::Bool, {input});
  return program.call(Function::NullUnless, type,
                      {rank, program.call(Function::Not, Type::Bool, {is_nan})});
}

std::vector<ValueId> inputs_of(std::span<const Accumulator> accumulators) {
  std::vector<ValueId> inputs(accumulators.size());
  std::ranges::transform(accumulators, inputs.begin(), &Accumulator::input);
  return inputs;
}

Type aggregate_type(Aggregate aggregate, Type input) {
  const bool is_countable = is_numeric(input) || input == Type::Bool || input == Type::Null;
  switch (aggregate) {
    case Aggregate::Count:
    case Aggregate::Len:
    case Aggregate::NUnique:
      return Type::Int64;
    case Aggregate::Sum:
    case Aggregate::CumSum:
    case Aggregate::Quantile:
    case Aggregate::Mean:
      if (!is_countable) {
        fail(ErrorKind::TypeMismatch, "{} needs numbers or booleans, not {}",
             aggregate_name(aggregate), input);
      }
      if (aggregate == Aggregate::Mean || aggregate == Aggregate::Quantile || is_float(input)) {
        return Type::Float64;
      }
      return is_unsigned(input) ? Type::UInt64 : Type::Int64;
    case Aggregate::Any:
    case Aggregate::All:
      if (input != Type::Bool && input != Type::Null) {
        fail(ErrorKind::TypeMismatch, "{} needs booleans, not {}", aggregate_name(aggregate),
             input);
      }
      return Type::Bool;
    default:
      return input;
  }
}

DataType aggregate_type(Aggregate aggregate, const DataType& input) {
  using enum Aggregate;
  if (input.is_primitive() || aggregate == Count || aggregate == Len || aggregate == NUnique) {
    return aggregate_type(aggregate, input.primitive);
  }
  const bool adds = aggregate == Sum || aggregate == CumSum;
  if (aggregate == Min || aggregate == Max || aggregate == First || aggregate == Last ||
      (adds && input.kind == Kind::Duration)) {
    return input;
  }
  if (!input.is_decimal() || aggregate == Any || aggregate == All) {
    fail(ErrorKind::TypeMismatch, "there is no {} of {}", aggregate_name(aggregate), input);
  }
  return adds ? DataType::decimal(kMostDigits, input.scale) : Type::Float64;
}

AggregatePlan lower_aggregate(Program& program,
                              Aggregate aggregate,
                              ValueId input,
                              std::vector<Accumulator>& accumulators) {
  if (program[input].type == Type::Bool &&
      (aggregate == Aggregate::Min || aggregate == Aggregate::Max)) {
    aggregate = aggregate == Aggregate::Min ? Aggregate::All : Aggregate::Any;
  }
  AggregatePlan plan{.aggregate = aggregate,
                     .input = program[input],
                     .result = aggregate_type(aggregate, program[input].type)};
  if (aggregate != Aggregate::Count && aggregate != Aggregate::Len) {
    plan.main = find_or_add(accumulators, main_accumulator(program, aggregate, input));
  }
  if (aggregate != Aggregate::First && aggregate != Aggregate::Last) {
    const ValueId counted = plan.input.nullable && aggregate != Aggregate::Len
                                ? program.call(Function::IsNotNull, Type::Bool, {input})
                                : program.always_true();
    plan.count = find_or_add(accumulators, {Accumulation::CountTrue, counted});
  }
  return plan;
}

Scalar finish_aggregate(const AggregatePlan& plan,
                        std::span<const State> states,
                        std::string_view name) {
  const State& state = states[plan.main];
  const std::uint64_t count = states[plan.count].low;
  if (plan.aggregate == Aggregate::Count || plan.aggregate == Aggregate::Len) {
    return Scalar::of_integer(plan.result, count);
  }
  if (plan.aggregate == Aggregate::First || plan.aggregate == Aggregate::Last) {
    return (state.high & 1) != 0 ? Scalar::from_bits(plan.result, state.low)
                                 : Scalar::null(plan.result);
  }
  if (count == 0) {
    return Scalar::null(plan.result);
  }
  const Int128 total = state.total();
  const double real_total =
      is_float(plan.input.type) ? std::bit_cast<double>(state.low) : static_cast<double>(total);
  switch (plan.aggregate) {
    case Aggregate::Any:
      return Scalar::of_bool(total != 0);
    case Aggregate::All:
      return Scalar::of_bool(total == Int128{count});
    case Aggregate::Mean:
      return Scalar::of_real(plan.result, real_total / static_cast<double>(count));
    case Aggregate::Sum:
      if (is_float(plan.result)) {
        return Scalar::of_real(plan.result, real_total);
      }
      if (!full_range(plan.result).contains(total)) {
        fail(ErrorKind::Overflow, "the sum of '{}' is {}, which does not fit {}", name, total,
             plan.result);
      }
      return Scalar::of_integer(plan.result, total);
    default:
      return value_of_rank(plan.result, plan.input.statistics(), plan.aggregate == Aggregate::Min,
                           state.low);
  }
}

}  // namespace vc
