#include "core/type.h"

#include <array>

namespace vc {
namespace {

struct TypeInfo {
  std::string_view name;
  std::string_view arrow_format;
  unsigned width;
};

constexpr std::array<TypeInfo, kTypeCount> kTypes = {{
    {"null", "n", 0},
    {"bool", "b", 0},
    {"int8", "c", 1},
    {"int16", "s", 2},
    {"int32", "i", 4},
    {"int64", "l", 8},
    {"uint8", "C", 1},
    {"uint16", "S", 2},
    {"uint32", "I", 4},
    {"uint64", "L", 8},
    {"float32", "f", 4},
    {"float64", "g", 8},
    {"date32", "tdD", 4},
}};

const TypeInfo& info(Type type) {
  return kTypes.at(static_cast<std::size_t>(type));
}

}  // namespace

std::string_view type_name(Type type) {
  return info(type).name;
}

std::string_view arrow_format(Type type) {
  return info(type).arrow_format;
}

std::optional<Type> type_from_arrow_format(std::string_view format) {
  for (std::size_t i = 0; i < kTypes.size(); ++i) {
    if (kTypes[i].arrow_format == format) {
      return static_cast<Type>(i);
    }
  }
  return std::nullopt;
}

unsigned byte_width(Type type) {
  return info(type).width;
}

std::uint64_t buffer_bytes(unsigned width, std::uint64_t rows) {
  return width == 0 ? ceil_div(rows, 8) : rows * width;
}

Range full_range(Type type) {
  if (!has_range(type)) {
    return {.min = 0, .max = 1};
  }
  const Int128 values = Int128{1} << (8 * byte_width(type));
  const Int128 min = is_unsigned(type) ? 0 : -values / 2;
  return {.min = min, .max = min + values - 1};
}

}  // namespace vc
