#pragma once

#include <string>

#include "core/data_type.h"
#include "core/scalar.h"

namespace vc {

// One value of a type that users see, or a null of that type.
struct Literal {
  Literal(const Scalar& primitive) : type(primitive.type), scalar(primitive) {}

  static Literal null(const DataType& type);
  // A time or a decimal.
  static Literal of_units(const DataType& type, Int128 units);
  static Literal of_text(Kind kind, std::string text);

  // A number as a decimal, unless it needs too many digits. A float is read by its shortest.
  [[nodiscard]] std::optional<Literal> as_decimal() const;
  [[nodiscard]] std::string to_string() const;

  DataType type;
  Scalar scalar;  // Its integer may be wider than its type.
  std::string text;
};

}  // namespace vc
