#include "core/arrow/import.h"

#include "core/arrow/checks.h"
#include "core/bitmap.h"

namespace vc {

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
    require_few_columns(schema.n_children);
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
  owned_->batches.emplace_back().take_over(batch);
}

std::uint64_t ArrowImporter::bytes() const {
  std::uint64_t total = 0;
  for (const ColumnImporter& column : columns_) {
    total += column.bytes();
  }
  return total;
}

Table ArrowImporter::table(const ImportOptions& options, const std::vector<bool>& wanted) const {
  Table table{.schema = schema_, .columns = {}, .rows = rows_};
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    table.columns.push_back(wanted.empty() || wanted[i]
                                ? options.place(columns_[i].finish(owned_, options))
                                : unread_column(schema_.fields[i], rows_));
  }
  return table;
}

}  // namespace vc
