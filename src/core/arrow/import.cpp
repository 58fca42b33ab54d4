#include "core/arrow/import.h"

#include <system_error>

#include "core/arrow/checks.h"
#include "core/bitmap.h"

namespace vc {
namespace {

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
    require_arrow(schema.n_children == 0 || (schema.n_children > 0 && schema.children != nullptr),
                  "schema", "it claims {} children and lists none", schema.n_children);
    for (std::int64_t i = 0; i < schema.n_children; ++i) {
      schema_.fields.push_back(columns_.emplace_back(schema.children[i]).field());
    }
    schema_.metadata = copy_metadata(schema.metadata, "schema");
    schema_.require_unique_names();
  } else {
    schema_.fields.push_back(columns_.emplace_back(&schema).field());
  }
}

void ArrowImporter::add(const ArrowArray& batch) {
  if (!is_struct_) {
    rows_ += columns_[0].add(&batch);
    return;
  }
  const Chunk whole = view_array(&batch, "batch", {.buffers = 1, .children = std::ssize(columns_)});
  if (whole.validity != nullptr &&
      count_set_bits(whole.validity, whole.offset, whole.rows) != whole.rows) {
    fail(ErrorKind::Unsupported, "a struct with null rows cannot be read as a table");
  }
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    columns_[i].add(batch.children[i], &whole);
  }
  rows_ += whole.rows;
}

void ArrowImporter::adopt(ArrowArray& batch) {
  static_cast<ArrowArray&>(owned_->batches.emplace_back()) = batch;
  batch.release = nullptr;
}

Table ArrowImporter::table(const ImportOptions& options) const {
  Table table{.schema = schema_, .columns = {}, .rows = rows_};
  for (const ColumnImporter& column : columns_) {
    table.columns.push_back(options.place(column.finish(owned_, options)));
  }
  return table;
}

Table ArrowImporter::read(ArrowArrayStream& stream, const ImportOptions& options) {
  require_arrow(
      stream.release != nullptr && stream.get_schema != nullptr && stream.get_next != nullptr,
      "stream", "it is released or lacks a callback");
  Released<ArrowSchema> schema;
  check_stream_call(stream, stream.get_schema(&stream, &schema));
  ArrowImporter importer(schema);
  while (true) {
    Released<ArrowArray> batch;
    check_stream_call(stream, stream.get_next(&stream, &batch));
    if (batch.release == nullptr) {
      return importer.table(options);
    }
    importer.add(batch);
    importer.adopt(batch);
  }
}

}  // namespace vc
