// Narrow storage: integers held at the width of their range.
#pragma once

#include <cstdint>
#include <optional>

#include "core/column.h"
#include "core/settings.h"

namespace vc {

// At the type's own width, values are stored as they are and `base` is 0. At a smaller one, the
// value is `base` plus the unsigned number stored, modulo 2^64.
struct Encoding {
  unsigned width = 0;  // Bytes a value; 0 for a bitmap.
  std::uint64_t base = 0;

  static Encoding plain(Type type) { return {.width = byte_width(type)}; }
  // The narrowest that holds `range`, with the spare room shared between both ends.
  static Encoding narrowest(Type type, const Range& range);
  // How a back end with this tuning stores values with these bounds.
  static Encoding chosen(Type type, const Range& range, const Tuning& tuning) {
    return tuning.narrow != 0 ? narrowest(type, range) : plain(type);
  }

  [[nodiscard]] bool is_narrow(Type type) const { return width < byte_width(type); }
  [[nodiscard]] bool holds(Type type, const Range& range) const;
};

// The range of the valid values seen so far; empty until there is one.
using SeenRange = std::optional<Range>;
void extend(SeenRange& seen, const SeenRange& more);

// The range of rows [begin, end) of a host column of integers.
SeenRange measure_rows(const Column& column, std::uint64_t begin, std::uint64_t end);
// The range of a few thousand rows spread over it.
SeenRange sample_range(const Column& column);

// Encodes rows [begin, end) of a host column of integers, and measures them on the way. Values
// that the encoding does not hold are truncated, which the caller sees from the range.
SeenRange encode_rows(const Column& column,
                      std::uint64_t begin,
                      std::uint64_t end,
                      const Encoding& encoding,
                      std::uint8_t* out);

void decode_rows(Type type,
                 const Encoding& encoding,
                 const std::uint8_t* stored,
                 std::uint64_t rows,
                 std::uint8_t* out);

}  // namespace vc
