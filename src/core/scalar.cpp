#include "core/scalar.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

namespace vc {

Scalar Scalar::of_real(Type type, double value) {
  return {.type = type,
          .valid = true,
          .real = type == Type::Float32 ? static_cast<double>(static_cast<float>(value)) : value};
}

Scalar Scalar::from_bits(Type type, std::uint64_t bits) {
  if (type == Type::Float32) {
    return of_real(type, std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  }
  if (type == Type::Float64) {
    return of_real(type, std::bit_cast<double>(bits));
  }
  const Range range = full_range(type);
  const Int128 low_bits = bits & range.span();
  return of_integer(type, low_bits > range.max ? low_bits - range.span() - 1 : low_bits);
}

std::uint64_t Scalar::bits() const {
  if (type == Type::Float32) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(real));
  }
  return type == Type::Float64 ? std::bit_cast<std::uint64_t>(real)
                               : static_cast<std::uint64_t>(integer);
}

std::optional<Scalar> Scalar::as(Type target) const {
  if (!valid) {
    return null(target);
  }
  if (type == target) {
    return *this;
  }
  if (!is_numeric(type) || !is_numeric(target)) {
    return std::nullopt;
  }
  if (is_float(target)) {
    const Scalar rounded = of_real(target, is_float(type) ? real : static_cast<double>(integer));
    const bool fits = is_float(type) ? std::isinf(rounded.real) == std::isinf(real) &&
                                           (rounded.real == 0) == (real == 0)
                                     : static_cast<Int128>(rounded.real) == integer;
    return fits ? std::optional(rounded) : std::nullopt;
  }
  if (is_float(type) && (std::trunc(real) != real || std::abs(real) > 0x1p64)) {
    return std::nullopt;
  }
  const Int128 value = is_float(type) ? static_cast<Int128>(real) : integer;
  return full_range(target).contains(value) ? std::optional(of_integer(target, value))
                                            : std::nullopt;
}

std::string Scalar::to_string() const {
  if (!valid) {
    return "null";
  }
  switch (type) {
    case Type::Bool:
      return integer != 0 ? "true" : "false";
    case Type::Float32:
      return fmt::format("{}", static_cast<float>(real));
    case Type::Float64:
      return fmt::format("{}", real);
    case Type::Date:
      return fmt::format("date({})", integer);
    default:
      return fmt::format("{}", integer);
  }
}

}  // namespace vc
