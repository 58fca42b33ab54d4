#include "core/arrow/checks.h"

namespace vc {

// Metadata is a count of pairs, then a length and that many bytes for each key and value.
std::string copy_metadata(const char* metadata, std::string_view what) {
  if (metadata == nullptr) {
    return {};
  }
  std::size_t size = 0;
  const auto next_number = [&] {
    const auto number = load_element<std::int32_t>(metadata + size, 0);
    require_arrow(number >= 0, what, "its metadata holds the negative size {}", number);
    size += sizeof(number);
    return static_cast<std::size_t>(number);
  };
  for (std::size_t strings = 2 * next_number(); strings > 0; --strings) {
    const std::size_t length = next_number();
    size += length;
  }
  return {metadata, size};
}

void require_live(const ArrowSchema* schema) {
  require_arrow(schema != nullptr && schema->release != nullptr, "schema",
                "it is null or released");
  require_arrow(schema->format != nullptr, "schema", "it has no format");
}

Chunk view_array(const ArrowArray* array, std::string_view name, const ArrayShape& shape) {
  require_arrow(array != nullptr && array->release != nullptr, name,
                "the array is null or released");
  Chunk chunk{.offset = static_cast<std::uint64_t>(array->offset),
              .rows = static_cast<std::uint64_t>(array->length)};
  require_arrow(chunk.offset <= kMaxRows && chunk.rows <= kMaxRows, name,
                "offset {} and length {} must be from 0 to 2^48", array->offset, array->length);
  require_arrow(array->null_count >= -1 && array->null_count <= array->length, name,
                "null count {} with length {}", array->null_count, array->length);
  require_arrow(
      array->n_children == shape.children && (shape.children == 0 || array->children != nullptr),
      name, "{} children where its type has {}", array->n_children, shape.children);
  require_arrow((array->dictionary != nullptr) == shape.has_dictionary, name,
                "only one of it and its type has a dictionary");
  if (shape.buffers == 0) {
    // Polars sends the null type with one unused buffer.
    require_arrow(array->n_buffers <= 1, name, "{} buffers where its type has 0", array->n_buffers);
    return chunk;
  }
  require_arrow(shape.has_more_buffers ? array->n_buffers >= shape.buffers
                                       : array->n_buffers == shape.buffers,
                name, "{} buffers where its type has {}", array->n_buffers, shape.buffers);
  require_arrow(array->buffers != nullptr, name, "its list of buffers is null");
  if (array->null_count != 0) {
    chunk.validity = static_cast<const std::uint8_t*>(array->buffers[0]);
    require_arrow(chunk.validity != nullptr || array->null_count == -1, name,
                  "it has {} nulls and no validity buffer", array->null_count);
  }
  return chunk;
}

}  // namespace vc
