#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include "core/numeric.h"

namespace vc {

// Primitive types, which programs compute on. See DataType for those built on them, and Encoding
// for how a column is stored.
enum class Type : std::uint8_t {
  Null,
  Bool,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Float32,
  Float64,
  Date,
};
inline constexpr int kTypeCount = static_cast<int>(Type::Date) + 1;

std::string_view type_name(Type type);
std::string_view arrow_format(Type type);
std::optional<Type> type_from_arrow_format(std::string_view format);

// Bytes a value, or 0 for the types that are bitmaps.
unsigned byte_width(Type type);
// Bytes of `rows` values of `width` bytes, or of a bitmap if the width is 0.
std::uint64_t buffer_bytes(unsigned width, std::uint64_t rows);

constexpr bool is_signed(Type type) {
  return type >= Type::Int8 && type <= Type::Int64;
}
constexpr bool is_unsigned(Type type) {
  return type >= Type::UInt8 && type <= Type::UInt64;
}
constexpr bool is_integer(Type type) {
  return is_signed(type) || is_unsigned(type);
}
constexpr bool is_float(Type type) {
  return type == Type::Float32 || type == Type::Float64;
}
constexpr bool is_numeric(Type type) {
  return is_integer(type) || is_float(type);
}
// Whether values are held as integers, and so have a Range and may be stored narrow.
constexpr bool has_range(Type type) {
  return is_integer(type) || type == Type::Date;
}

// Every value of the type: 0 to 1 for bitmaps, and nothing meaningful for floats.
Range full_range(Type type);

// Calls `visit` with a value of the unsigned C++ type of that many bytes.
template <typename Visit>
auto with_unsigned(unsigned width, const Visit& visit) {
  switch (width) {
    case 1:
      return visit(std::uint8_t{});
    case 2:
      return visit(std::uint16_t{});
    case 4:
      return visit(std::uint32_t{});
    default:
      return visit(std::uint64_t{});
  }
}

// Calls `visit` with a value of the C++ type that holds an integer or a date.
template <typename Visit>
auto with_integer(Type type, const Visit& visit) {
  return with_unsigned(byte_width(type), [&]<typename T>(T) {
    return is_unsigned(type) ? visit(T{}) : visit(std::make_signed_t<T>{});
  });
}

// The same, for floats too.
template <typename Visit>
auto with_number(Type type, const Visit& visit) {
  if (is_float(type)) {
    return type == Type::Float32 ? visit(float{}) : visit(double{});
  }
  return with_integer(type, visit);
}

// Lets fmt print a type.
inline std::string_view format_as(Type type) {
  return type_name(type);
}

}  // namespace vc
