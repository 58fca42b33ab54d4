// What import and export both know of Arrow's layouts.
#pragma once

#include <string_view>

#include "core/type.h"

namespace vc {

inline constexpr std::int64_t kMillisecondsADay = 86'400'000;

// A short string lies in the view itself, from `prefix` on.
struct StringView {
  static constexpr std::int32_t kMostInline = 12;

  std::int32_t size;
  std::int32_t prefix;
  std::int32_t buffer;
  std::int32_t offset;
};

inline Type offset_type(std::string_view format) {
  return format == "u" || format == "z" ? Type::Int32 : Type::Int64;
}

inline unsigned decimal_width(std::string_view format) {
  if (format.ends_with(",64")) {
    return 8;
  }
  return format.ends_with(",32") && std::ranges::count(format, ',') == 2 ? 4 : 16;
}

}  // namespace vc
