#include "ops/type_rules.h"

#include <array>

namespace vc {
namespace {

std::optional<Type> smallest_integer(const Range& range, bool must_be_signed) {
  constexpr std::array kBySize = {Type::UInt8,  Type::Int8,  Type::UInt16, Type::Int16,
                                  Type::UInt32, Type::Int32, Type::UInt64, Type::Int64};
  for (const Type type : kBySize) {
    if (full_range(type).contains(range) && (is_signed(type) || !must_be_signed)) {
      return type;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Type> common_type(Type left, Type right) {
  if (left == right || right == Type::Null) {
    return left;
  }
  if (left == Type::Null) {
    return right;
  }
  if (!is_numeric(left) || !is_numeric(right)) {
    return std::nullopt;
  }
  if (is_integer(left) && is_integer(right)) {
    return smallest_integer(full_range(left).joined(full_range(right)), false);
  }
  const auto fits_f32 = [](Type type) { return type == Type::Float32 || byte_width(type) <= 2; };
  return fits_f32(left) && fits_f32(right) ? Type::Float32 : Type::Float64;
}

std::optional<DataType> as_decimal(const DataType& type) {
  if (type.is_integer() || type == Type::Null) {
    return Literal(Scalar::of_integer(Type::UInt64, type.range().max)).as_decimal().value().type;
  }
  return type.is_decimal() ? std::optional(type) : std::nullopt;
}

std::optional<DataType> common_type(const DataType& left, const DataType& right) {
  if (left.is_primitive() && right.is_primitive()) {
    return common_type(left.primitive, right.primitive);
  }
  if (left == right || right == Type::Null) {
    return left;
  }
  if (left.is_primitive()) {
    return common_type(right, left);
  }
  const int scale = std::max(left.scale, right.scale);
  if (left.is_text() && right.is_text()) {
    return DataType::text(Kind::Binary);
  }
  if (left.is_decimal() && right.is_float()) {
    return Type::Float64;
  }
  if (const std::optional<DataType> digits = as_decimal(right); digits && left.is_decimal()) {
    const int whole = std::max(left.precision - left.scale, digits->precision - digits->scale);
    return DataType::decimal(std::min(whole + scale, kMostDigits), scale);
  }
  if (left.kind == Kind::Timestamp && (right.kind == Kind::Timestamp || right == Type::Date) &&
      left.zone.empty() == right.zone.empty()) {
    return DataType::timestamp(scale, left.zone);
  }
  return left.kind == Kind::Duration && right.kind == Kind::Duration
             ? std::optional(DataType::duration(scale))
             : std::nullopt;
}

Literal adapted(const Literal& literal, const DataType& other) {
  if (other.is_decimal()) {
    return literal.as_decimal().value_or(literal);
  }
  Literal result = literal;
  while (result.type.is_time() && result.type.scale > other.scale && other.is_time() &&
         result.scalar.integer % 1000 == 0) {
    result.type.scale -= 3;
    result.scalar.integer /= 1000;
  }
  if (result.type.kind == Kind::Timestamp && !result.type.zone.empty() && !other.zone.empty()) {
    result.type.zone = other.zone;
  }
  return result;
}

Type literal_type(const Scalar& literal, Type other) {
  // 2.0 asks for float arithmetic, though an integer could hold it.
  if (!literal.valid || !is_numeric(other) || (is_float(literal.type) && is_integer(other))) {
    return literal.type;
  }
  if (literal.as(other)) {
    return other;
  }
  if (is_integer(literal.type) && is_integer(other)) {
    return smallest_integer({.min = literal.integer, .max = literal.integer}, is_signed(other))
        .value_or(Type::UInt64);
  }
  return literal.type;
}

}  // namespace vc
