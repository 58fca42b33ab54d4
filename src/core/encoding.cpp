#include "core/encoding.h"

#include <bit>
#include <limits>

#include "core/bitmap.h"
#include "core/host_column.h"
#include "core/min_max.h"

namespace vc {
namespace {

std::uint64_t largest_stored(unsigned width) {
  return std::numeric_limits<std::uint64_t>::max() >> (64 - (8 * width));
}

template <typename T>
SeenRange range_of_valid(const Chunk& run) {
  T min = std::numeric_limits<T>::max();
  T max = std::numeric_limits<T>::min();
  for (std::uint64_t row = run.offset; row < run.offset + run.rows; ++row) {
    const T value = load_element<T>(run.values, row);
    const bool is_valid = get_bit(run.validity, row);
    min = is_valid ? std::min(min, value) : min;
    max = is_valid ? std::max(max, value) : max;
  }
  return min <= max ? SeenRange(Range{.min = min, .max = max}) : std::nullopt;
}

void measure(Type type, const Chunk& run, SeenRange& seen, const NarrowCopy& copy = {}) {
  // Ignoring validity is much faster, and settles every run that holds nothing new.
  const Range all = min_max(type, run.values + (run.offset * byte_width(type)), run.rows, copy);
  if (run.validity == nullptr) {
    extend(seen, all);
  } else if (!seen || !seen->contains(all)) {
    with_integer(type, [&]<typename T>(T) { extend(seen, range_of_valid<T>(run)); });
  }
}

// Changes the width of unsigned numbers, adding `addend` modulo the new width.
void convert(const std::uint8_t* source,
             unsigned source_width,
             std::uint64_t rows,
             std::uint64_t addend,
             std::uint8_t* target,
             unsigned target_width) {
  if (source_width == target_width) {
    std::memcpy(target, source, rows * source_width);
    return;
  }
  with_unsigned(source_width, [&]<typename From>(From) {
    with_unsigned(target_width, [=]<typename To>(To) {
      // Locals, because the compiler must assume that a byte store changes a captured variable.
      const std::uint8_t* from = source;
      std::uint8_t* to = target;
      const auto offset = static_cast<To>(addend);
      for (std::uint64_t i = 0, count = rows; i < count; ++i) {
        store_element(to, i,
                      static_cast<To>(static_cast<To>(load_element<From>(from, i)) + offset));
      }
    });
  });
}

}  // namespace

Encoding Encoding::narrowest(Type type, const Range& range) {
  const auto width =
      static_cast<unsigned>(std::bit_ceil(ceil_div(std::bit_width(range.span()), 8)));
  if (!has_range(type) || width >= byte_width(type)) {
    return plain(type);
  }
  const std::uint64_t spare = largest_stored(width) - range.span();
  return {.width = width, .base = static_cast<std::uint64_t>(range.min) - (spare / 2)};
}

bool Encoding::holds(Type type, const Range& range) const {
  if (!is_narrow(type)) {
    return true;
  }
  const std::uint64_t first = static_cast<std::uint64_t>(range.min) - base;
  return first <= largest_stored(width) && range.span() <= largest_stored(width) - first;
}

void extend(SeenRange& seen, const SeenRange& more) {
  if (more) {
    seen = seen ? seen->joined(*more) : *more;
  }
}

SeenRange measure_rows(const Column& column, std::uint64_t begin, std::uint64_t end) {
  SeenRange seen;
  for_each_run(column, begin, end,
               [&](const Chunk& run, std::uint64_t) { measure(column.type, run, seen); });
  return seen;
}

SeenRange sample_range(const Column& column) {
  SeenRange seen;
  for_each_sample(column.rows, [&](std::uint64_t begin, std::uint64_t end) {
    extend(seen, measure_rows(column, begin, end));
  });
  return seen;
}

SeenRange encode_rows(const Column& column,
                      std::uint64_t begin,
                      std::uint64_t end,
                      const Encoding& encoding,
                      std::uint8_t* out) {
  SeenRange seen;
  for_each_run(column, begin, end, [&](const Chunk& run, std::uint64_t position) {
    measure(
        column.type, run, seen,
        {.out = out + (position * encoding.width), .width = encoding.width, .base = encoding.base});
  });
  return seen;
}

void decode_rows(Type type,
                 const Encoding& encoding,
                 const std::uint8_t* stored,
                 std::uint64_t rows,
                 std::uint8_t* out) {
  convert(stored, encoding.width, rows, encoding.base, out, byte_width(type));
}

}  // namespace vc
