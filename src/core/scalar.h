#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/type.h"

namespace vc {

// One value of any type, or a null of that type.
struct Scalar {
  Type type = Type::Null;
  bool valid = false;
  Int128 integer = 0;  // Integers, dates and booleans.
  double real = 0;     // Both float types.

  static Scalar null(Type type) { return {.type = type}; }
  static Scalar of_integer(Type type, Int128 value) {
    return {.type = type, .valid = true, .integer = value};
  }
  static Scalar of_bool(bool value) { return of_integer(Type::Bool, value ? 1 : 0); }
  // Rounds to the type.
  static Scalar of_real(Type type, double value);
  // Ignores the bits above the type's width.
  static Scalar from_bits(Type type, std::uint64_t bits);

  // A float's bits, or an integer extended to 64 bits.
  [[nodiscard]] std::uint64_t bits() const;

  // This value as `target`, if it fits. Integers must survive exactly. A float fits float32 if it
  // rounds to neither infinity nor zero.
  [[nodiscard]] std::optional<Scalar> as(Type target) const;

  [[nodiscard]] std::string to_string() const;
};

}  // namespace vc
