#include "ops/cast.h"

#include <cmath>
#include <limits>

namespace vc {
namespace {

ValueId compare(Program& program, Function comparison, ValueId value, const Scalar& limit) {
  return program.call(comparison, Type::Bool, {value, program.constant(limit)});
}

// Whether a float truncates to a value within `range`. NaN does not.
ValueId truncates_into(Program& program, ValueId real, const Range& range) {
  const Type type = program[real].type;
  const auto as_real = [&](Int128 value) {
    return Scalar::of_real(type, static_cast<double>(value));
  };
  // Where the float type cannot tell min - 1 from min, nothing lies between them.
  const Scalar below = as_real(range.min - 1);
  const bool is_distinct = static_cast<Int128>(below.real) < range.min;
  return program.call(
      Function::And, Type::Bool,
      {compare(program, is_distinct ? Function::Greater : Function::GreaterEqual, real, below),
       compare(program, Function::Less, real, as_real(range.max + 1))});
}

ValueId is_infinite(Program& program, ValueId real) {
  const Type type = program[real].type;
  return compare(program, Function::Equal, program.call(Function::Abs, type, {real}),
                 Scalar::of_real(type, std::numeric_limits<double>::infinity()));
}

}  // namespace

std::optional<ValueId> lower_in_range(Program& program, ValueId integer, const Range& range) {
  const Value value = program[integer];
  if (range.contains(value.range)) {
    return std::nullopt;
  }
  // Both ends are tested, so that the kernel's shape depends little on the statistics.
  const Range limits = range.clamped(full_range(value.type));
  return program.call(
      Function::And, Type::Bool,
      {compare(program, Function::GreaterEqual, integer,
               Scalar::of_integer(value.type, limits.min)),
       compare(program, Function::LessEqual, integer, Scalar::of_integer(value.type, limits.max))});
}

bool can_cast(Type source, Type target) {
  if (source == target || source == Type::Null) {
    return true;
  }
  if (source == Type::Date || target == Type::Date) {
    return is_integer(source) || is_integer(target);
  }
  return target != Type::Null;
}

Cast lower_cast(Program& program, ValueId source, Type target) {
  const Type type = program[source].type;
  if (type == target || type == Type::Null) {
    return {.value = program.convert(source, target)};
  }
  if (target == Type::Bool) {
    return {.value = compare(program, Function::NotEqual, source, Scalar::from_bits(type, 0))};
  }
  const ValueId converted = program.convert(source, target);
  if (type == Type::Float64 && target == Type::Float32) {
    const ValueId overflowed = program.call(
        Function::Xor, Type::Bool, {is_infinite(program, source), is_infinite(program, converted)});
    return {.value = converted, .fits = program.call(Function::Not, Type::Bool, {overflowed})};
  }
  if (is_float(target)) {
    return {.value = converted};
  }
  if (is_float(type)) {
    return {.value = converted, .fits = truncates_into(program, source, full_range(target))};
  }
  return {.value = converted, .fits = lower_in_range(program, source, full_range(target))};
}

bool cast_keeps_order(Type source, Type target) {
  if (is_integer(source) && is_integer(target)) {
    return full_range(target).contains(full_range(source));
  }
  return is_numeric(source) && is_float(target) && byte_width(source) < byte_width(target);
}

}  // namespace vc
