// The types that users see. Each is held in columns of the primitive types that programs compute
// on.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/type.h"

namespace vc {

enum class Kind : std::uint8_t {
  Primitive,
  String,  // Integer codes into the column's Strings, and so is the next.
  Binary,
  Timestamp,  // An i64 count of units since 1970, in UTC if there is a zone.
  Duration,
  Decimal,  // An i64 count of units, beside a second word if that is too small.
};

inline constexpr int kMostDigits = 38;

constexpr Int128 power_of_ten(int exponent) {
  return exponent == 0 ? 1 : 10 * power_of_ten(exponent - 1);
}

struct DataType {
  DataType(Type type = Type::Null) : primitive(type) {}

  static DataType text(Kind kind);
  // `scale` is 0, 3, 6 or 9.
  static DataType timestamp(int scale, std::string_view zone = {});
  static DataType duration(int scale);
  // Fails unless there are from `scale` to kMostDigits digits.
  static DataType decimal(int precision, int scale);
  // As name() gives it, or as Arrow's libraries print it.
  static DataType named(std::string_view name);
  // Any layout of a type gives that type.
  static std::optional<DataType> from_arrow_format(std::string_view format);

  [[nodiscard]] bool is_primitive() const { return kind == Kind::Primitive; }
  [[nodiscard]] bool is_text() const { return kind == Kind::String || kind == Kind::Binary; }
  [[nodiscard]] bool is_time() const { return kind == Kind::Timestamp || kind == Kind::Duration; }
  [[nodiscard]] bool is_decimal() const { return kind == Kind::Decimal; }
  [[nodiscard]] bool is_integer() const { return is_primitive() && vc::is_integer(primitive); }
  [[nodiscard]] bool is_float() const { return vc::is_float(primitive); }

  // Of its units.
  [[nodiscard]] Range range() const;
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string arrow_format() const;

  bool operator==(const DataType&) const = default;

  Kind kind = Kind::Primitive;
  Type primitive;  // Codes may be of a narrower type.
  int precision = 0;
  int scale = 0;  // A unit is 10^-scale, of a second if it is a time's.
  std::string zone;
};

inline std::string format_as(const DataType& type) {
  return type.name();
}

}  // namespace vc
