#include "core/arrow/export.h"

#include <cerrno>
#include <limits>
#include <span>

#include "core/arrow/layouts.h"
#include "core/bitmap.h"

namespace vc {
namespace {

// The children of an exported struct. A consumer may move some of them away.
template <typename Struct>
class Children {
 public:
  explicit Children(std::size_t count) : structs_(count) {
    for (Struct& child : structs_) {
      pointers_.push_back(&child);
    }
  }
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  ~Children() {
    for (Struct& child : structs_) {
      if (child.release != nullptr) {
        child.release(&child);
      }
    }
  }

  Struct& operator[](std::size_t index) { return structs_[index]; }
  [[nodiscard]] std::int64_t count() const { return std::ssize(structs_); }
  Struct** pointers() { return pointers_.data(); }

 private:
  std::vector<Struct> structs_;
  std::vector<Struct*> pointers_;
};

struct SchemaData {
  SchemaData(std::size_t child_count, bool has_dictionary)
      : children(child_count), dictionary(has_dictionary ? 1 : 0) {}

  Field field;
  Children<ArrowSchema> children;
  Children<ArrowSchema> dictionary;
};

struct ArrayData {
  ArrayData(std::size_t child_count, bool has_dictionary)
      : children(child_count), dictionary(has_dictionary ? 1 : 0) {}

  LaidOut column;
  Children<ArrowArray> children;
  Children<ArrowArray> dictionary;
};

struct StreamData {
  explicit StreamData(std::size_t batch_count) : batches(batch_count) {}

  Schema schema;
  Children<ArrowArray> batches;
  std::int64_t taken = 0;
};

template <typename Data, typename Struct>
void release(Struct* exported) {
  delete static_cast<Data*>(exported->private_data);
  exported->release = nullptr;
}

ArrowSchema publish(std::unique_ptr<SchemaData> data) {
  const Field& field = data->field;
  return {.format = field.layout.format.c_str(),
          .name = field.name.c_str(),
          .metadata = field.metadata.empty() ? nullptr : field.metadata.data(),
          .flags = (field.nullable ? ARROW_FLAG_NULLABLE : 0) |
                   (field.layout.is_ordered ? ARROW_FLAG_DICTIONARY_ORDERED : 0),
          .n_children = data->children.count(),
          .children = data->children.pointers(),
          .dictionary = data->dictionary.count() != 0 ? &data->dictionary[0] : nullptr,
          .release = release<SchemaData>,
          .private_data = data.release()};
}

ArrowArray publish(std::unique_ptr<ArrayData> data) {
  LaidOut& column = data->column;
  std::uint64_t valid = column.buffers.empty() ? 0 : column.rows;
  if (valid != 0 && column.buffers[0] != nullptr) {
    valid = count_set_bits(static_cast<const std::uint8_t*>(column.buffers[0]), column.offset,
                           column.rows);
  }
  // Some consumers want a list even of no buffers.
  column.buffers.reserve(1);
  return {.length = static_cast<std::int64_t>(column.rows),
          .null_count = static_cast<std::int64_t>(column.rows - valid),
          .offset = static_cast<std::int64_t>(column.offset),
          .n_buffers = std::ssize(column.buffers),
          .n_children = data->children.count(),
          .buffers = column.buffers.data(),
          .children = data->children.pointers(),
          .dictionary = data->dictionary.count() != 0 ? &data->dictionary[0] : nullptr,
          .release = release<ArrayData>,
          .private_data = data.release()};
}

ArrowSchema publish_field(const Field& field) {
  const bool has_dictionary = field.layout.indices != Type::Null;
  auto data = std::make_unique<SchemaData>(0, has_dictionary);
  data->field = field;
  if (has_dictionary) {
    data->dictionary[0] = publish_field({.name = "", .layout = {.format = field.layout.format}});
    data->field.layout.format = arrow_format(field.layout.indices);
  }
  return publish(std::move(data));
}

ArrowSchema publish_schema(const Schema& schema) {
  auto data = std::make_unique<SchemaData>(schema.fields.size(), false);
  data->field = {
      .name = "", .nullable = false, .metadata = schema.metadata, .layout = {.format = "+s"}};
  for (std::size_t i = 0; i < schema.fields.size(); ++i) {
    data->children[i] = publish_field(schema.fields[i]);
  }
  return publish(std::move(data));
}

bool needs_narrow_offsets(const LaidOut& column, std::string_view format) {
  return column.has_offsets && offset_type(format) == Type::Int32;
}

// The end of the rows from `begin` on that one array can hold.
std::uint64_t end_of_array(const LaidOut& column, std::string_view format, std::uint64_t begin) {
  if (!needs_narrow_offsets(column, format)) {
    return column.rows;
  }
  const std::span offsets(static_cast<const std::int64_t*>(column.buffers[1]), column.rows + 1);
  return std::ranges::upper_bound(offsets,
                                  offsets[begin] + std::numeric_limits<std::int32_t>::max()) -
         offsets.begin() - 1;
}

void narrow_offsets(LaidOut& part) {
  // The validity is shared, so the first rows of its first byte get empty strings.
  const std::uint64_t skipped = part.offset % 8;
  const auto* wide = static_cast<const std::int64_t*>(part.buffers[1]) + part.offset;
  const auto narrow = std::make_shared<std::vector<std::int32_t>>(skipped + part.rows + 1);
  for (std::uint64_t row = 0; row <= part.rows; ++row) {
    (*narrow)[skipped + row] = static_cast<std::int32_t>(wide[row] - wide[0]);
  }
  const auto* validity = static_cast<const std::uint8_t*>(part.buffers[0]);
  part.buffers = {validity != nullptr ? validity + (part.offset / 8) : nullptr, narrow->data(),
                  static_cast<const std::uint8_t*>(part.buffers[2]) + wide[0]};
  part.offset = skipped;
  std::erase_if(part.owners, [&](const auto& owner) { return owner.get() == wide; });
  part.owners.push_back(narrow);
}

ArrowArray publish_rows(const LaidOut& column,
                        std::string_view format,
                        std::uint64_t begin,
                        std::uint64_t end) {
  auto data = std::make_unique<ArrayData>(0, column.dictionary != nullptr);
  data->column = column;
  data->column.offset += begin;
  data->column.rows = end - begin;
  if (needs_narrow_offsets(column, format)) {
    narrow_offsets(data->column);
  }
  if (column.dictionary) {
    data->dictionary[0] = publish_rows(*column.dictionary, format, 0, column.dictionary->rows);
  }
  return publish(std::move(data));
}

Schema fitting_schema(const Table& table) {
  Schema schema = table.schema;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    schema.fields[i] = with_fitting_layout(schema.fields[i], table.columns[i]);
  }
  return schema;
}

int get_stream_schema(ArrowArrayStream* stream, ArrowSchema* out) {
  try {
    *out = publish_schema(static_cast<StreamData*>(stream->private_data)->schema);
    return 0;
  } catch (const std::bad_alloc&) {
    return ENOMEM;
  }
}

int get_next_batch(ArrowArrayStream* stream, ArrowArray* out) {
  auto& data = *static_cast<StreamData*>(stream->private_data);
  *out = data.taken < data.batches.count() ? std::exchange(data.batches[data.taken++], {})
                                           : ArrowArray{};
  return 0;
}

}  // namespace

void export_schema(const Table& table, ArrowSchema& out) {
  out = publish_schema(fitting_schema(table));
}

void export_column(const Field& field,
                   const Column& column,
                   const ColumnReader& reader,
                   ArrowSchema& schema,
                   ArrowArray& array) {
  Field fitting = with_fitting_layout(field, column);
  const LaidOut whole = lay_out(fitting, column, reader);
  if (end_of_array(whole, fitting.layout.format, 0) != whole.rows) {
    fitting.layout.format = field.type.kind == Kind::String ? "U" : "Z";
  }
  Children<ArrowArray> held(1);
  held[0] = publish_rows(whole, fitting.layout.format, 0, whole.rows);
  schema = publish_field(fitting);
  array = std::exchange(held[0], {});
}

void export_stream(const Table& table, const ColumnReader& reader, ArrowArrayStream& out) {
  const Schema schema = fitting_schema(table);
  std::vector<LaidOut> columns(table.columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i] = lay_out(schema.fields[i], table.columns[i], reader);
  }
  std::vector<std::uint64_t> cuts{0};
  do {
    std::uint64_t end = table.rows;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      end = std::min(end, end_of_array(columns[i], schema.fields[i].layout.format, cuts.back()));
    }
    cuts.push_back(end);
  } while (cuts.back() < table.rows);
  auto data = std::make_unique<StreamData>(cuts.size() - 1);
  data->schema = schema;
  for (std::size_t part = 0; part + 1 < cuts.size(); ++part) {
    auto batch = std::make_unique<ArrayData>(columns.size(), false);
    batch->column = {.rows = cuts[part + 1] - cuts[part], .buffers = {nullptr}};
    for (std::size_t i = 0; i < columns.size(); ++i) {
      batch->children[i] =
          publish_rows(columns[i], schema.fields[i].layout.format, cuts[part], cuts[part + 1]);
    }
    data->batches[part] = publish(std::move(batch));
  }
  out = {.get_schema = get_stream_schema,
         .get_next = get_next_batch,
         .get_last_error = [](ArrowArrayStream*) -> const char* { return nullptr; },
         .release = release<StreamData>,
         .private_data = data.release()};
}

}  // namespace vc
