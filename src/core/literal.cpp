#include "core/literal.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

namespace vc {
namespace {

std::optional<Literal> decimal_of(Int128 units, int exponent) {
  const int digits = static_cast<int>(fmt::formatted_size("{}", units < 0 ? -units : units));
  const int precision = std::max(digits + std::max(exponent, 0), -exponent);
  if (precision > kMostDigits) {
    return std::nullopt;
  }
  return Literal::of_units(DataType::decimal(precision, std::max(-exponent, 0)),
                           units * power_of_ten(std::max(exponent, 0)));
}

std::string decimal_to_string(Int128 units, int scale) {
  std::string digits = fmt::format("{:0{}}", units < 0 ? -units : units, scale + 1);
  if (scale != 0) {
    digits.insert(digits.size() - scale, ".");
  }
  return (units < 0 ? "-" : "") + digits;
}

}  // namespace

Literal Literal::null(const DataType& type) {
  Literal literal(Scalar::null(type.primitive));
  literal.type = type;
  return literal;
}

Literal Literal::of_units(const DataType& type, Int128 units) {
  Literal literal(Scalar::of_integer(type.primitive, units));
  literal.type = type;
  return literal;
}

Literal Literal::of_text(Kind kind, std::string text) {
  Literal literal = of_units(DataType::text(kind), 0);
  literal.text = std::move(text);
  return literal;
}

std::optional<Literal> Literal::as_decimal() const {
  if (type.is_decimal()) {
    return *this;
  }
  if (scalar.valid && type.is_integer()) {
    return decimal_of(scalar.integer, 0);
  }
  if (!scalar.valid || !type.is_float() || !std::isfinite(scalar.real)) {
    return std::nullopt;
  }
  std::array<char, 32> shortest{};
  const auto write = [&](auto real) {
    std::to_chars(shortest.data(), &shortest.back(), real, std::chars_format::scientific);
  };
  type == Type::Float32 ? write(static_cast<float>(scalar.real)) : write(scalar.real);
  const std::string written = shortest.data();
  const std::size_t mark = written.find('e');
  Int128 units = 0;
  int exponent = std::stoi(written.substr(mark + 1)) + 1;
  for (const char digit : written.substr(0, mark)) {
    if (digit >= '0') {
      units = (10 * units) + (digit - '0');
      --exponent;
    }
  }
  return decimal_of(scalar.real < 0 ? -units : units, exponent);
}

std::string Literal::to_string() const {
  constexpr std::size_t kMostShown = 80;
  if (!scalar.valid || type.is_primitive()) {
    return scalar.to_string();
  }
  if (type.is_text()) {
    return fmt::format("{:?}{}", std::string_view(text).substr(0, kMostShown),
                       text.size() > kMostShown ? "..." : "");
  }
  return type.is_decimal() ? decimal_to_string(scalar.integer, type.scale)
                           : fmt::format("{}({})", type, scalar.integer);
}

}  // namespace vc
