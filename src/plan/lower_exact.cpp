#include "plan/lower_exact.h"

#include "ops/type_rules.h"
#include "plan/calendar.h"

namespace vc {
namespace {

using enum Function;

// What ExactMath can add.
Exact addable(Program& program, const Typed& value, int scale) {
  return ExactMath(program).within(in_units(program, value, scale),
                                   DataType::decimal(kMostDigits, 0).range());
}

Exact add_or_subtract(const Site& site, const Typed& a, const Typed& b, int scale) {
  ExactMath math(site.program);
  const Exact x = addable(site.program, a, scale);
  const Exact y = addable(site.program, b, scale);
  return site.expr.function == Add ? math.add(x, y) : math.subtract(x, y);
}

Typed divide(Program& program, const Typed& a, const Typed& b) {
  ExactMath math(program);
  const auto real = [&](const Typed& value) {
    const ValueId units = math.to_real(value.exact(program));
    const int digits = std::max(a.type.scale, b.type.scale) - value.type.scale;
    return digits == 0 ? units : program.apply(Multiply, units, power_of_ten(digits));
  };
  const ValueId dividend = real(a);
  const ValueId divisor = real(b);
  return Typed::primitive(program,
                          program.apply(NullUnless, {program.apply(Divide, {dividend, divisor}),
                                                     program.apply(NotEqual, divisor, 0)}));
}

Typed round(const Site& site, const Typed& value) {
  ExactMath math(site.program);
  const int dropped = value.type.scale - site.expr.decimals;
  if (dropped <= 0) {
    return value;
  }
  const Exact kept = math.scale_down(
      value.exact(site.program), dropped,
      site.expr.function == Round ? Rounding::HalfToEven : Rounding::HalfAwayFromZero);
  return site.result(
      DataType::decimal(std::min(value.type.precision + 1, kMostDigits), value.type.scale),
      math.scale_up(kept, dropped));
}

Typed change_sign(const Site& site, const Typed& value) {
  ExactMath math(site.program);
  const Exact units = value.exact(site.program);
  return site.result(value.type, site.expr.function == Abs ? math.abs(units) : math.negate(units));
}

bool is_instant(const DataType& type) {
  return type == Type::Date || type.kind == Kind::Timestamp;
}

// A null can stand for one.
bool is_duration(const DataType& type) {
  return type == Type::Null || type.kind == Kind::Duration;
}

Typed move_instant(const Site& site, const Typed& instant, const Typed& duration) {
  Program& program = site.program;
  ExactMath math(program);
  const int scale = std::max(instant.type.scale, duration.type.scale);
  const Exact moved = add_or_subtract(site, instant, duration, scale);
  if (instant.type != Type::Date) {
    return site.result(DataType::timestamp(scale, instant.type.zone), moved);
  }
  const Exact seconds =
      math.within(math.scale_down(moved, scale, Rounding::Down), full_range(Type::Int64));
  Exact days = math.of_integer(program.apply(FloorDivide, seconds.low, kSecondsADay));
  days.fits = seconds.fits;
  return site.result(Type::Date, days);
}

std::optional<Typed> add_times(const Site& site, const Typed& a, const Typed& b) {
  if (is_instant(a.type) && is_duration(b.type)) {
    return move_instant(site, a, b);
  }
  if (site.expr.function == Add && is_duration(a.type) && is_instant(b.type)) {
    return move_instant(site, b, a);
  }
  const std::optional<DataType> shared = common_type(a.type, b.type);
  if (!shared || (site.expr.function == Add && is_instant(*shared))) {
    return std::nullopt;
  }
  return site.result(DataType::duration(shared->scale), add_or_subtract(site, a, b, shared->scale));
}

std::optional<Typed> compute_duration(const Site& site, const Typed& duration, const Typed& other) {
  Program& program = site.program;
  ExactMath math(program);
  const Function function = site.expr.function;
  if (function == Negate || function == Abs) {
    return change_sign(site, duration);
  }
  if (function == Divide && is_duration(other.type)) {
    return divide(program, duration, other);
  }
  if (function == Multiply && other.type.is_integer()) {
    return site.result(duration.type, math.multiply(duration.exact(program), other.exact(program)));
  }
  if (function == FloorDivide && other.type.is_integer() && other.type != Type::UInt64) {
    // Only a division by -1 can overflow.
    const ValueId divisor = program.convert(other.id, Type::Int64);
    const ValueId quotient = program.apply(
        NullUnless,
        {program.apply(FloorDivide, {duration.id, divisor}), program.apply(NotEqual, divisor, 0)});
    return site.result(duration.type, math.choose(program.apply(Equal, divisor, -1),
                                                  math.negate(duration.exact(program)),
                                                  math.of_integer(quotient)));
  }
  return std::nullopt;
}

}  // namespace

Exact in_units(Program& program, const Typed& value, int scale) {
  ExactMath math(program);
  const Exact own = value.exact(program);
  return math.scale_up(
      value.type == Type::Date ? math.multiply(own, math.constant(kSecondsADay)) : own,
      scale - value.type.scale);
}

Typed decimal_as_real(Program& program, const Typed& value) {
  if (!value.type.is_decimal()) {
    return value;
  }
  const ValueId units = ExactMath(program).to_real(value.exact(program));
  return Typed::primitive(
      program,
      value.type.scale == 0 ? units : program.apply(Divide, units, power_of_ten(value.type.scale)));
}

ValueId compare_exact(const Site& site, const Typed& a, const Typed& b, const DataType& shared) {
  ExactMath math(site.program);
  const auto comparable = [&](const Typed& value) {
    return math.saturated(in_units(site.program, value, shared.scale), value.exact(site.program));
  };
  const Exact x = comparable(a);
  return math.compare(site.expr.function, x, comparable(b));
}

Typed choose_exact(const Site& site,
                   ValueId condition,
                   const Typed& a,
                   const Typed& b,
                   const DataType& shared) {
  const Exact x = in_units(site.program, a, shared.scale);
  const Exact y = in_units(site.program, b, shared.scale);
  return site.result(shared, ExactMath(site.program).choose(condition, x, y));
}

Typed compute_decimals(const Site& site, std::span<const Typed> operands) {
  Program& program = site.program;
  const auto digits_of = [&](const Typed& value) {
    const std::optional<DataType> digits = as_decimal(value.type);
    if (!digits) {
      site.refuse(value.type, "numbers");
    }
    return *digits;
  };
  const Typed& a = operands.front();
  const Typed& b = operands.back();
  const DataType x = digits_of(a);
  const DataType y = digits_of(b);
  switch (site.expr.function) {
    case Add:
    case Subtract: {
      const DataType shared = common_type(x, y).value();
      return site.result(
          DataType::decimal(std::min(shared.precision + 1, kMostDigits), shared.scale),
          add_or_subtract(site, a, b, shared.scale));
    }
    case Multiply: {
      if (x.scale + y.scale > kMostDigits) {
        fail(ErrorKind::Overflow,
             "{} would have {} digits after the point, of at most {}; cast an operand to a smaller "
             "scale",
             to_string(site.expr), x.scale + y.scale, kMostDigits);
      }
      const Exact left = a.exact(program);
      return site.result(
          DataType::decimal(std::min(x.precision + y.precision, kMostDigits), x.scale + y.scale),
          ExactMath(program).multiply(left, b.exact(program)));
    }
    case Divide:
      return divide(program, a, b);
    case Negate:
    case Abs:
      return change_sign(site, a);
    case Round:
    case RoundAway:
      return round(site, a);
    case Sqrt:
      return Typed::primitive(program, program.apply(Sqrt, {decimal_as_real(program, a).id}));
    case IsNan:
      return Typed::primitive(program, program.apply(NotEqual, {a.id, a.id}));
    default:
      site.refuse(a.type.is_decimal() ? a.type : b.type, "integers or floats");
  }
}

Typed compute_times(const Site& site, std::span<const Typed> operands) {
  const Function function = site.expr.function;
  const Typed& a = operands.front();
  const Typed& b = operands.back();
  std::optional<Typed> result;
  if (function == Add || function == Subtract) {
    result = add_times(site, a, b);
  } else if (a.type.kind == Kind::Duration) {
    result = compute_duration(site, a, b);
  } else if (function == Multiply && b.type.kind == Kind::Duration) {
    result = compute_duration(site, b, a);
  }
  if (!result) {
    fail(ErrorKind::TypeMismatch, "there is no {} of {}{} in {}", info(function).name, a.type,
         operands.size() > 1 ? " and " + b.type.name() : "", to_string(site.expr));
  }
  return *result;
}

Typed exact_quotient(const Site& site, const Typed& a, const Typed& b) {
  const int digits = site.expr.target.scale + b.type.scale - a.type.scale;
  if (!as_decimal(a.type) || !as_decimal(b.type)) {
    fail(ErrorKind::TypeMismatch, "{} takes decimals or integers, not {} and {}",
         to_string(site.expr), a.type, b.type);
  }
  if (digits > kMostDigits) {
    fail(ErrorKind::Overflow, "{} would give its dividend {} more digits, of at most {}",
         to_string(site.expr), digits, kMostDigits);
  }
  const Exact dividend = addable(site.program, a, a.type.scale + std::max(digits, 0));
  const Exact divisor = addable(site.program, b, b.type.scale + std::max(-digits, 0));
  return site.result(site.expr.target,
                     ExactMath(site.program).divide(dividend, divisor, site.expr.rounding));
}

}  // namespace vc
