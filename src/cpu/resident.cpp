#include "cpu/resident.h"

#include <mutex>

#include "core/bitmap.h"
#include "core/encoding.h"

namespace vc::cpu {
namespace {

class ResidentStorage final : public HostStorage {
 public:
  using HostStorage::HostStorage;
  explicit ResidentStorage(const HostStorage& borrowed) : HostStorage(borrowed) {}
};

bool has_nulls(const Column& column, const Rows& rows) {
  bool found = column.type == Type::Null;
  column.stored_as<HostStorage>()->for_each_piece(
      rows.begin, rows.end, [&](const Chunk& piece, std::uint64_t) {
        found = found || (piece.validity != nullptr &&
                          count_set_bits(piece.validity, piece.offset, piece.rows) != piece.rows);
      });
  return found;
}

Statistics measure(Runtime& runtime, const Column& column) {
  if (!has_range(column.type) && !column.statistics.may_have_nulls) {
    return column.statistics;
  }
  std::mutex mutex;
  SeenRange seen;
  std::atomic<bool> may_have_nulls = false;
  runtime.for_each_task({.end = column.rows}, [&](const Rows& rows) {
    if (!may_have_nulls && has_nulls(column, rows)) {
      may_have_nulls = true;
    }
    if (has_range(column.type)) {
      const SeenRange more = measure_rows(column, rows.begin, rows.end);
      const std::scoped_lock lock(mutex);
      extend(seen, more);
    }
  });
  return {.range = has_range(column.type) ? seen.value_or(Range{}) : column.statistics.range,
          .may_have_nulls = may_have_nulls};
}

}  // namespace

Column make_resident(Runtime& runtime, const Column& column) {
  if (column.stored_as<ResidentStorage>() != nullptr) {
    return column;
  }
  const HostStorage& storage = *column.stored_as<HostStorage>();
  Column resident = column;
  resident.statistics = measure(runtime, column);
  if (!storage.has_owner()) {
    return NewColumn::copy_of(runtime, resident).column(column.rows);
  }
  resident.storage = std::make_shared<ResidentStorage>(storage);
  return resident;
}

void read_column(Runtime& runtime,
                 const Column& column,
                 std::uint8_t* values,
                 std::uint8_t* validity) {
  runtime.for_each_task({.end = column.rows}, [&](const Rows& rows) {
    copy_rows(column, rows.begin, rows.end, values, validity);
  });
}

NewColumn::NewColumn(Runtime& runtime,
                     Type type,
                     const Statistics& statistics,
                     std::uint64_t capacity)
    : type_(type),
      statistics_(statistics),
      values_(runtime.allocate(buffer_bytes(byte_width(type), capacity))),
      validity_(statistics.may_have_nulls ? runtime.allocate(buffer_bytes(0, capacity)) : nullptr) {
}

NewColumn NewColumn::copy_of(Runtime& runtime, const Column& column) {
  NewColumn copy(runtime, column.type, column.statistics, column.rows);
  read_column(runtime, column, copy.values(), copy.validity());
  return copy;
}

NewColumn NewColumn::zeros(Runtime& runtime, const Column& like) {
  NewColumn made(runtime, like.type, like.statistics, like.rows);
  const unsigned width = byte_width(like.type);
  runtime.for_each_task({.end = like.rows}, [&](const Rows& rows) {
    std::memset(made.values() + (rows.begin * width), 0, rows.size() * width);
  });
  return made;
}

Column NewColumn::column(std::uint64_t rows) const {
  const Chunk chunk{.values = values(), .validity = validity(), .rows = rows};
  return {.type = type_,
          .rows = rows,
          .statistics = statistics_,
          .storage = std::make_shared<ResidentStorage>(
              type_, std::vector{chunk},
              std::make_shared<std::pair<HostBuffer, HostBuffer>>(values_, validity_))};
}

}  // namespace vc::cpu
