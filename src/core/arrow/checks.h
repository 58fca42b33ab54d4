// Checks on what every Arrow struct has.
#pragma once

#include <string>

#include "core/error.h"
#include "core/host_column.h"
#include "vulkan_columnar/vc_arrow_abi.h"

namespace vc {

template <typename... Args>
[[noreturn, gnu::noinline]] void refuse_arrow(std::string_view what,
                                              fmt::string_view why,
                                              Args... args) {
  fail(ErrorKind::InvalidArrow, "malformed Arrow data in '{}': {}", what,
       fmt::vformat(why, fmt::make_format_args(args...)));
}

// Cheap enough for each row.
template <typename... Args>
[[gnu::always_inline]] inline void require_arrow(bool holds,
                                                 std::string_view what,
                                                 fmt::format_string<Args...> why,
                                                 Args&&... args) {
  if (!holds) [[unlikely]] {
    refuse_arrow(what, why.get(), args...);
  }
}

void require_live(const ArrowSchema* schema);
std::string copy_metadata(const char* metadata, std::string_view what);

struct ArrayShape {
  std::int64_t buffers = 0;
  bool has_more_buffers = false;
  std::int64_t children = 0;
  bool has_dictionary = false;
};

// A view of the array's rows and validity.
Chunk view_array(const ArrowArray* array, std::string_view name, const ArrayShape& shape);

}  // namespace vc
