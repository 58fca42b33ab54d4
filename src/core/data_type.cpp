#include "core/data_type.h"

#include <array>
#include <charconv>

#include "core/error.h"

namespace vc {
namespace {

constexpr std::array<std::string_view, 4> kUnitNames = {"s", "ms", "us", "ns"};
constexpr std::string_view kUnitLetters = "smun";

DataType of_kind(Kind kind, int scale) {
  DataType type(Type::Int64);
  type.kind = kind;
  type.scale = scale;
  return type;
}

// Each of these removes what it finds from the start of the text.
bool take(std::string_view& text, std::string_view start) {
  const bool is_there = text.starts_with(start);
  text.remove_prefix(is_there ? start.size() : 0);
  return is_there;
}

bool take_number(std::string_view& text, int& number) {
  take(text, " ");
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return error == std::errc();
}

bool is_valid_decimal(int precision, int scale) {
  return precision >= 1 && precision <= kMostDigits && scale >= 0 && scale <= precision;
}

std::optional<DataType> time_named(std::string_view name) {
  const bool is_duration = take(name, "duration[");
  if ((!is_duration && !take(name, "timestamp[")) || !name.ends_with(']')) {
    return std::nullopt;
  }
  name.remove_suffix(1);
  for (int unit = 0; unit < std::ssize(kUnitNames); ++unit) {
    if (take(name, kUnitNames.at(unit)) &&
        (name.empty() || (!is_duration && take(name, ", tz=")))) {
      return is_duration ? DataType::duration(3 * unit) : DataType::timestamp(3 * unit, name);
    }
  }
  return std::nullopt;
}

}  // namespace

DataType DataType::text(Kind kind) {
  return of_kind(kind, 0);
}

DataType DataType::timestamp(int scale, std::string_view zone) {
  DataType type = of_kind(Kind::Timestamp, scale);
  type.zone = zone;
  return type;
}

DataType DataType::duration(int scale) {
  return of_kind(Kind::Duration, scale);
}

DataType DataType::decimal(int precision, int scale) {
  if (!is_valid_decimal(precision, scale)) {
    fail(ErrorKind::Unsupported,
         "there is no decimal({}, {}): a decimal has 1 to {} digits, and a scale from 0 to as many",
         precision, scale, kMostDigits);
  }
  DataType type = of_kind(Kind::Decimal, scale);
  type.precision = precision;
  return type;
}

DataType DataType::named(std::string_view name) {
  for (int i = 0; i < kTypeCount; ++i) {
    if (type_name(static_cast<Type>(i)) == name) {
      return static_cast<Type>(i);
    }
  }
  for (const Kind kind : {Kind::String, Kind::Binary}) {
    const std::string plain = text(kind).name();
    if (name == plain || name == "large_" + plain || name == plain + "_view") {
      return text(kind);
    }
  }
  if (const std::optional<DataType> time = time_named(name)) {
    return *time;
  }
  std::string_view rest = name;
  int precision = 0;
  int scale = 0;
  if (take(rest, "decimal") &&
      (take(rest, "(") || take(rest, "32(") || take(rest, "64(") || take(rest, "128(")) &&
      take_number(rest, precision) && take(rest, ",") && take_number(rest, scale) && rest == ")") {
    return decimal(precision, scale);
  }
  fail(ErrorKind::Unsupported,
       "unsupported type '{}'; types are named like bool, int32, uint8, float64, date32, string, "
       "binary, decimal(15, 2), duration[ms] and timestamp[us, tz=UTC]",
       name);
}

std::optional<DataType> DataType::from_arrow_format(std::string_view format) {
  if (const std::optional<Type> type = type_from_arrow_format(format == "tdm" ? "tdD" : format)) {
    return *type;
  }
  if (format == "u" || format == "U" || format == "vu") {
    return text(Kind::String);
  }
  if (format == "z" || format == "Z" || format == "vz") {
    return text(Kind::Binary);
  }
  if (const std::size_t unit =
          format.size() < 3 ? kUnitLetters.size() : kUnitLetters.find(format[2]);
      unit < kUnitLetters.size()) {
    if (format.starts_with("ts") && format.substr(3).starts_with(':')) {
      return timestamp(3 * static_cast<int>(unit), format.substr(4));
    }
    if (format.starts_with("tD") && format.size() == 3) {
      return duration(3 * static_cast<int>(unit));
    }
  }
  int precision = 0;
  int scale = 0;
  if (take(format, "d:") && take_number(format, precision) && take(format, ",") &&
      take_number(format, scale) && is_valid_decimal(precision, scale) &&
      (format.empty() || format == ",128" || (format == ",64" && precision <= 18) ||
       (format == ",32" && precision <= 9))) {
    return decimal(precision, scale);
  }
  return std::nullopt;
}

Range DataType::range() const {
  return is_decimal()
             ? Range{.min = 1 - power_of_ten(precision), .max = power_of_ten(precision) - 1}
             : full_range(primitive);
}

std::string DataType::name() const {
  switch (kind) {
    case Kind::String:
      return "string";
    case Kind::Binary:
      return "binary";
    case Kind::Timestamp:
      return fmt::format("timestamp[{}{}{}]", kUnitNames.at(scale / 3),
                         zone.empty() ? "" : ", tz=", zone);
    case Kind::Duration:
      return fmt::format("duration[{}]", kUnitNames.at(scale / 3));
    case Kind::Decimal:
      return fmt::format("decimal({}, {})", precision, scale);
    default:
      return std::string(type_name(primitive));
  }
}

std::string DataType::arrow_format() const {
  switch (kind) {
    case Kind::String:
      return "u";
    case Kind::Binary:
      return "z";
    case Kind::Timestamp:
      return fmt::format("ts{}:{}", kUnitLetters.at(scale / 3), zone);
    case Kind::Duration:
      return fmt::format("tD{}", kUnitLetters.at(scale / 3));
    case Kind::Decimal:
      return fmt::format("d:{},{}", precision, scale);
    default:
      return std::string(vc::arrow_format(primitive));
  }
}

}  // namespace vc
