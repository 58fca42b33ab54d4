#include "core/arrow_export.h"

#include <array>
#include <cerrno>
#include <memory>
#include <utility>

#include "core/bitmap.h"
#include "core/host_buffer.h"
#include "core/host_column.h"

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
  explicit SchemaData(std::size_t child_count) : children(child_count) {}
  std::string format;
  Field field;
  Children<ArrowSchema> children;
};

struct ArrayData {
  explicit ArrayData(std::size_t child_count) : children(child_count) {}
  std::shared_ptr<const void> owner;  // Of the buffers.
  std::array<const void*, 2> buffers{};
  Children<ArrowArray> children;
};

struct StreamData {
  Schema schema;
  Children<ArrowArray> only_batch{1};
};

template <typename Data, typename Struct>
void release(Struct* exported) {
  delete static_cast<Data*>(exported->private_data);
  exported->release = nullptr;
}

ArrowSchema publish(std::unique_ptr<SchemaData> data) {
  const Field& field = data->field;
  return {.format = data->format.c_str(),
          .name = field.name.c_str(),
          .metadata = field.metadata.empty() ? nullptr : field.metadata.data(),
          .flags = field.nullable ? ARROW_FLAG_NULLABLE : 0,
          .n_children = data->children.count(),
          .children = data->children.pointers(),
          .dictionary = nullptr,
          .release = release<SchemaData>,
          .private_data = data.release()};
}

ArrowArray publish(std::unique_ptr<ArrayData> data,
                   const Chunk& chunk,
                   std::uint64_t nulls,
                   std::int64_t buffers) {
  data->buffers = {chunk.validity, chunk.values};
  return {.length = static_cast<std::int64_t>(chunk.rows),
          .null_count = static_cast<std::int64_t>(nulls),
          .offset = static_cast<std::int64_t>(chunk.offset),
          .n_buffers = buffers,
          .n_children = data->children.count(),
          .buffers = data->buffers.data(),
          .children = data->children.pointers(),
          .dictionary = nullptr,
          .release = release<ArrayData>,
          .private_data = data.release()};
}

// The column's rows, if they already lie in host memory as one array that any consumer can read.
std::optional<Chunk> shareable_rows(const Column& column) {
  const auto* storage = column.stored_as<HostStorage>();
  if (storage == nullptr || column.rows == 0) {
    return std::nullopt;
  }
  Chunk chunk = storage->from(0);
  chunk.validity = column.statistics.may_have_nulls ? chunk.validity : nullptr;
  const bool is_aligned = is_aligned_to(chunk.values, std::max(byte_width(column.type), 1U));
  return chunk.rows == column.rows && is_aligned ? std::optional(chunk) : std::nullopt;
}

Chunk copy_to_host(const Column& column,
                   const ColumnReader& read,
                   std::shared_ptr<const void>& owner) {
  const HostBuffer values =
      allocate_host_buffer(buffer_bytes(byte_width(column.type), column.rows));
  const HostBuffer validity = column.statistics.may_have_nulls
                                  ? allocate_host_buffer(buffer_bytes(0, column.rows))
                                  : nullptr;
  read(column, values.get(), validity.get());
  owner = std::make_shared<std::array<HostBuffer, 2>>(std::array{values, validity});
  return {.values = values.get(), .validity = validity.get(), .rows = column.rows};
}

int get_stream_schema(ArrowArrayStream* stream, ArrowSchema* out) {
  try {
    export_schema(static_cast<StreamData*>(stream->private_data)->schema, *out);
    return 0;
  } catch (const std::bad_alloc&) {
    return ENOMEM;
  }
}

int get_next_batch(ArrowArrayStream* stream, ArrowArray* out) {
  *out = std::exchange(static_cast<StreamData*>(stream->private_data)->only_batch[0], {});
  return 0;
}

}  // namespace

void export_field(const Field& field, ArrowSchema& out) {
  auto data = std::make_unique<SchemaData>(0);
  data->format = arrow_format(field.type);
  data->field = field;
  out = publish(std::move(data));
}

void export_schema(const Schema& schema, ArrowSchema& out) {
  auto data = std::make_unique<SchemaData>(schema.fields.size());
  data->format = "+s";
  data->field = {.name = "", .nullable = false, .metadata = schema.metadata};
  for (std::size_t i = 0; i < schema.fields.size(); ++i) {
    export_field(schema.fields[i], data->children[i]);
  }
  out = publish(std::move(data));
}

void export_column(const Column& column, const ColumnReader& read, ArrowArray& out) {
  auto data = std::make_unique<ArrayData>(0);
  if (column.type == Type::Null) {
    out = publish(std::move(data), {.rows = column.rows}, column.rows, 0);
    return;
  }
  std::optional<Chunk> chunk = shareable_rows(column);
  if (chunk) {
    data->owner = column.storage;
  } else {
    chunk = copy_to_host(column, read, data->owner);
  }
  const std::uint64_t valid = chunk->validity != nullptr
                                  ? count_set_bits(chunk->validity, chunk->offset, chunk->rows)
                                  : chunk->rows;
  out = publish(std::move(data), *chunk, chunk->rows - valid, 2);
}

void export_stream(const Table& table, const ColumnReader& read, ArrowArrayStream& out) {
  auto batch = std::make_unique<ArrayData>(table.columns.size());
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    export_column(table.columns[i], read, batch->children[i]);
  }
  auto data = std::make_unique<StreamData>();
  data->schema = table.schema;
  data->only_batch[0] = publish(std::move(batch), {.rows = table.rows}, 0, 1);
  out = {.get_schema = get_stream_schema,
         .get_next = get_next_batch,
         .get_last_error = [](ArrowArrayStream*) -> const char* { return nullptr; },
         .release = release<StreamData>,
         .private_data = data.release()};
}

}  // namespace vc
