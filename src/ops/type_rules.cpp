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
