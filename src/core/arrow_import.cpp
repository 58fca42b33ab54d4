#include "core/arrow_import.h"

#include <array>
#include <system_error>

#include "core/bitmap.h"
#include "core/error.h"

namespace vc {
namespace {

template <typename... Args>
void require(bool holds, std::string_view what, fmt::format_string<Args...> why, Args&&... args) {
  if (!holds) {
    fail(ErrorKind::InvalidArrow, "malformed Arrow data in '{}': {}", what,
         fmt::format(why, std::forward<Args>(args)...));
  }
}

// Releases an Arrow struct unless it was moved away.
template <typename Struct>
struct Released : Struct {
  Released() : Struct{} {}
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released() {
    if (this->release != nullptr) {
      this->release(this);
    }
  }
};

// Names for the types that users are likely to bring, by the start of their format.
std::string_view foreign_type_name(const ArrowSchema& schema) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 20> kNames = {{
      {"u", "string"},       {"U", "large_string"},     {"vu", "string_view"}, {"z", "binary"},
      {"Z", "large_binary"}, {"vz", "binary_view"},     {"w:", "binary"},      {"d:", "decimal"},
      {"e", "float16"},      {"tdm", "date64"},         {"ts", "timestamp"},   {"tt", "time"},
      {"tD", "duration"},    {"ti", "interval"},        {"+s", "struct"},      {"+m", "map"},
      {"+u", "union"},       {"+r", "run_end_encoded"}, {"+", "list"},         {"", "unknown"},
  }};
  if (schema.dictionary != nullptr) {
    return "dictionary";
  }
  return std::ranges::find_if(kNames,
                              [&](const auto& entry) {
                                return std::string_view(schema.format).starts_with(entry.first);
                              })
      ->second;
}

// Metadata is a count of pairs, then a length and that many bytes for each key and value.
std::string copy_metadata(const char* metadata, std::string_view what) {
  if (metadata == nullptr) {
    return {};
  }
  std::size_t size = 0;
  const auto next_number = [&] {
    const auto number = load_element<std::int32_t>(metadata + size, 0);
    require(number >= 0, what, "its metadata holds the negative size {}", number);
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
  require(schema != nullptr && schema->release != nullptr, "schema", "it is null or released");
  require(schema->format != nullptr, "schema", "it has no format");
}

Field read_field(const ArrowSchema* schema) {
  require_live(schema);
  const std::string name = schema->name != nullptr ? schema->name : "";
  const std::optional<Type> type = type_from_arrow_format(schema->format);
  if (!type || schema->dictionary != nullptr) {
    fail(ErrorKind::Unsupported, "column '{}' has the unsupported type {} (Arrow format '{}')",
         name, foreign_type_name(*schema), schema->format);
  }
  require(schema->n_children == 0, name, "the schema of a {} has children", *type);
  return {.name = name,
          .type = *type,
          .nullable = (schema->flags & ARROW_FLAG_NULLABLE) != 0,
          .metadata = copy_metadata(schema->metadata, name)};
}

// Checks what every array has in common, and returns a view of its rows and validity.
Chunk view_array(const ArrowArray* array,
                 std::string_view name,
                 std::int64_t buffers,
                 std::int64_t children) {
  require(array != nullptr && array->release != nullptr, name, "the array is null or released");
  Chunk chunk{.offset = static_cast<std::uint64_t>(array->offset),
              .rows = static_cast<std::uint64_t>(array->length)};
  require(chunk.offset <= kMaxRows && chunk.rows <= kMaxRows, name,
          "offset {} and length {} must be from 0 to 2^48", array->offset, array->length);
  require(array->null_count >= -1 && array->null_count <= array->length, name,
          "null count {} with length {}", array->null_count, array->length);
  require(array->n_children == children && (children == 0 || array->children != nullptr), name,
          "{} children where its type has {}", array->n_children, children);
  require(array->dictionary == nullptr, name, "it has a dictionary and its type has none");
  if (buffers == 0) {
    // Polars sends the null type with one unused buffer.
    require(array->n_buffers <= 1, name, "{} buffers where its type has 0", array->n_buffers);
    return chunk;
  }
  require(array->n_buffers == buffers, name, "{} buffers where its type has {}", array->n_buffers,
          buffers);
  require(array->buffers != nullptr, name, "its list of buffers is null");
  if (array->null_count != 0) {
    chunk.validity = static_cast<const std::uint8_t*>(array->buffers[0]);
    require(chunk.validity != nullptr || array->null_count == -1, name,
            "it has {} nulls and no validity buffer", array->null_count);
  }
  return chunk;
}

Chunk view_column(const ArrowArray* array, const Field& field) {
  Chunk chunk = view_array(array, field.name, field.type == Type::Null ? 0 : 2, 0);
  if (field.type != Type::Null) {
    chunk.values = static_cast<const std::uint8_t*>(array->buffers[1]);
    require(chunk.values != nullptr || chunk.rows == 0, field.name, "its data buffer is null");
  }
  return chunk;
}

void check_stream_call(ArrowArrayStream& stream, int code) {
  if (code != 0) {
    const char* message =
        stream.get_last_error != nullptr ? stream.get_last_error(&stream) : nullptr;
    fail(ErrorKind::InvalidArrow, "the Arrow stream failed: {}",
         message != nullptr ? message : std::generic_category().message(code));
  }
}

}  // namespace

struct ArrowImporter::OwnedBatches {
  std::deque<Released<ArrowArray>> batches;
};

bool is_arrow_struct(const ArrowSchema& schema) {
  require_live(&schema);
  return std::string_view(schema.format) == "+s";
}

ArrowImporter::ArrowImporter(const ArrowSchema& schema)
    : is_struct_(is_arrow_struct(schema)), owned_(std::make_shared<OwnedBatches>()) {
  if (is_struct_) {
    require(schema.n_children == 0 || (schema.n_children > 0 && schema.children != nullptr),
            "schema", "it claims {} children and lists none", schema.n_children);
    for (std::int64_t i = 0; i < schema.n_children; ++i) {
      schema_.fields.push_back(read_field(schema.children[i]));
    }
    schema_.metadata = copy_metadata(schema.metadata, "schema");
    schema_.require_unique_names();
  } else {
    schema_.fields.push_back(read_field(&schema));
  }
  chunks_.resize(schema_.fields.size());
}

void ArrowImporter::add(const ArrowArray& batch) {
  if (!is_struct_) {
    chunks_[0].push_back(view_column(&batch, schema_.fields[0]));
    rows_ += chunks_[0].back().rows;
    return;
  }
  const Chunk whole = view_array(&batch, "batch", 1, std::ssize(chunks_));
  if (whole.validity != nullptr &&
      count_set_bits(whole.validity, whole.offset, whole.rows) != whole.rows) {
    fail(ErrorKind::Unsupported, "a struct with null rows cannot be read as a table");
  }
  for (std::size_t i = 0; i < chunks_.size(); ++i) {
    const Field& field = schema_.fields[i];
    Chunk chunk = view_column(batch.children[i], field);
    require(chunk.rows >= whole.offset + whole.rows, field.name,
            "it has {} rows and its batch needs {}", chunk.rows, whole.offset + whole.rows);
    chunk.offset += whole.offset;
    chunk.rows = whole.rows;
    chunks_[i].push_back(chunk);
  }
  rows_ += whole.rows;
}

void ArrowImporter::adopt(ArrowArray& batch) {
  static_cast<ArrowArray&>(owned_->batches.emplace_back()) = batch;
  batch.release = nullptr;
}

Table ArrowImporter::table() const {
  Table table{.schema = schema_, .columns = {}, .rows = rows_};
  for (std::size_t i = 0; i < chunks_.size(); ++i) {
    table.columns.push_back(make_host_column(schema_.fields[i].type, chunks_[i], owned_));
  }
  return table;
}

Table ArrowImporter::read(ArrowArrayStream& stream) {
  require(stream.release != nullptr && stream.get_schema != nullptr && stream.get_next != nullptr,
          "stream", "it is released or lacks a callback");
  Released<ArrowSchema> schema;
  check_stream_call(stream, stream.get_schema(&stream, &schema));
  ArrowImporter importer(schema);
  while (true) {
    Released<ArrowArray> batch;
    check_stream_call(stream, stream.get_next(&stream, &batch));
    if (batch.release == nullptr) {
      return importer.table();
    }
    importer.add(batch);
    importer.adopt(batch);
  }
}

}  // namespace vc
