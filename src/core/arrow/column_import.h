#pragma once

#include <functional>
#include <span>

#include "core/host_column.h"
#include "core/table.h"
#include "core/thread_pool.h"
#include "vulkan_columnar/vc_arrow_abi.h"

namespace vc {

struct ImportOptions {
  ThreadPool& threads;
  std::uint64_t few_strings = 0;
  // Takes each column as soon as it is ready, so that converted ones need not pile up on the host.
  std::function<Column(const Column&)> place;
};

// Checks one column's arrays and makes a host column of them. Primitive types and times are viewed
// where they are, and the rest is converted.
class ColumnImporter {
 public:
  explicit ColumnImporter(const ArrowSchema* schema) : ColumnImporter(schema, nullptr) {}

  [[nodiscard]] const Field& field() const { return field_; }
  // Adds the rows of the array that its struct has, or all. Returns how many.
  std::uint64_t add(const ArrowArray* array, const Chunk* whole = nullptr);
  // About what the arrays so far hold.
  [[nodiscard]] std::uint64_t bytes() const { return bytes_ + (values_ ? values_->bytes() : 0); }
  // `owner` keeps the arrays alive.
  [[nodiscard]] Column finish(std::shared_ptr<const void> owner,
                              const ImportOptions& options) const;

 private:
  // What a chunk needs besides its first two buffers.
  struct Extras {
    std::span<const void* const> buffers;  // Those of its strings.
    std::int64_t end = 0;                  // The row after the array's last.
    std::uint64_t first_value = 0;         // Of its dictionary, among those of all chunks.
    std::uint64_t values = 0;
  };

  ColumnImporter(const ArrowSchema* schema, const Field* dictionary_of);
  [[nodiscard]] bool has_views() const { return !values_ && field_.layout.format[0] == 'v'; }
  [[nodiscard]] std::uint64_t string_bytes(const Chunk& chunk, const Extras& extras) const;
  // Of at most kStringRun rows, the first of which is the column's row `first`.
  void read_views(const Chunk& piece,
                  const Extras& extras,
                  std::uint64_t first,
                  std::string_view* out) const;
  template <typename Offset>
  void read_offsets(const Chunk& piece,
                    const Extras& extras,
                    std::uint64_t first,
                    std::string_view* out) const;
  void read_strings(std::uint64_t first, std::span<std::string_view> out) const;
  [[nodiscard]] std::span<const std::uint8_t> views_from(std::uint64_t first) const;
  // Calls `visit(piece, extras, the column's row)` for each chunk's part of rows [begin, end).
  template <typename Visit>
  void for_each_piece(std::uint64_t begin, std::uint64_t end, const Visit& visit) const;
  // Calls `visit(chunk, extras, its row, the column's row)` for rows [begin, end) that are valid.
  template <typename Visit>
  void for_each_valid(std::uint64_t begin, std::uint64_t end, const Visit& visit) const;
  [[nodiscard]] HostBuffer validity() const;
  [[nodiscard]] Column narrow_dates(ThreadPool& threads) const;
  bool copy_if_short(std::uint64_t begin, std::uint64_t end, std::uint8_t* words) const;
  [[nodiscard]] Column split_decimals(ThreadPool& threads) const;
  [[nodiscard]] Column decode(const Column& values, ThreadPool& threads) const;

  Field field_;
  bool is_dictionary_values_ = false;
  std::shared_ptr<ColumnImporter> values_;  // Of its dictionaries, one after another.
  const ArrowArray* last_dictionary_ = nullptr;
  std::vector<Chunk> chunks_;
  std::vector<Extras> extras_;
  std::vector<std::uint64_t> starts_{0};
  std::uint64_t bytes_ = 0;
};

}  // namespace vc
