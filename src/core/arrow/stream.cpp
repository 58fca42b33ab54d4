#include "core/arrow/stream.h"

#include <system_error>

#include "core/arrow/checks.h"

namespace vc {
namespace {

void check_call(ArrowArrayStream& stream, int code) {
  if (code != 0) {
    const char* message =
        stream.get_last_error != nullptr ? stream.get_last_error(&stream) : nullptr;
    fail(ErrorKind::InvalidArrow, "the Arrow stream failed: {}",
         message != nullptr ? message : std::generic_category().message(code));
  }
}

void read_schema(ArrowArrayStream& stream, ArrowSchema& schema) {
  require_arrow(
      stream.release != nullptr && stream.get_schema != nullptr && stream.get_next != nullptr,
      "stream", "it is released or lacks a callback");
  check_call(stream, stream.get_schema(&stream, &schema));
}

// Adds batches until there are `bytes`. False if the stream ended first.
bool read_batches(ArrowArrayStream& stream,
                  ArrowImporter& importer,
                  std::optional<std::uint64_t> bytes) {
  while (!bytes || importer.bytes() < *bytes) {
    Released<ArrowArray> batch;
    check_call(stream, stream.get_next(&stream, &batch));
    if (batch.release == nullptr) {
      return false;
    }
    importer.add(batch);
    importer.adopt(batch);
  }
  return true;
}

}  // namespace

Table read_whole(ArrowArrayStream& stream, const ImportOptions& options) {
  Released<ArrowSchema> schema;
  read_schema(stream, schema);
  ArrowImporter importer(schema);
  read_batches(stream, importer, std::nullopt);
  return importer.table(options);
}

TableStream::TableStream(ArrowArrayStream& stream, ImportOptions options, std::uint64_t part_bytes)
    : options_(std::move(options)), part_bytes_(part_bytes) {
  read_schema(stream, schema_);
  empty_ = ArrowImporter(schema_).table(options_);
}

void TableStream::read(const std::vector<bool>& wanted,
                       const std::function<bool(const Table&)>& visit) {
  if (is_read_.exchange(true)) {
    fail(ErrorKind::InvalidArgument,
         "an earlier query has read this Arrow stream; scan a new one, or import it as a table");
  }
  Released<ArrowArrayStream> stream;
  stream.take_over(stream_);
  for (bool goes_on = true; goes_on;) {
    std::optional<ArrowImporter> importer(std::in_place, schema_);
    goes_on = read_batches(stream, *importer, part_bytes_);
    const Table part = importer->table(options_, wanted);
    importer.reset();
    goes_on = visit(part) && goes_on;
  }
}

}  // namespace vc
