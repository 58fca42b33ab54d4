// The seam between plans and devices. Below it each back end picks its own algorithms.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/encoding.h"
#include "core/settings.h"
#include "ops/aggregate.h"
#include "ops/group_layout.h"
#include "ops/program.h"

namespace vc {

// Rows [begin, end) of the columns that a program loads, beside the columns that it fetches from.
struct Batch {
  std::span<const Column> inputs;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

// What happens to each row between the source and the sink. A back end evaluates a value only when
// a filter or the sink first needs it, so columns are read only for rows that are still live.
struct Pipeline {
  const Program& program;
  std::span<const ValueId> filters;  // In order. A row stays live where each is true.
};

// Thrown when a row fails a check. Of several such rows it is the first.
struct CheckFailure : std::exception {
  CheckFailure(std::uint32_t failed_check, std::uint64_t failed_row)
      : check(failed_check), row(failed_row) {}
  std::uint32_t check;
  std::uint64_t row;
};

// Takes any number of batches in order, none empty, and then gives its result once.
template <typename Result>
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void consume(const Batch& batch) = 0;
  virtual Result finish() = 0;
  // The code that would run on this batch, for people. The columns need no storage.
  [[nodiscard]] virtual std::string code(const Batch& batch) = 0;
  // Has that code compiled in the background, if it needs to be and a thread is free.
  virtual void prepare(const Batch& /*batch*/) {}
};

using CollectSink = Sink<std::vector<Column>>;
using ReduceSink = Sink<std::vector<State>>;
// Gives the records as one column of u64, or nothing if a hash table ran out of room.
using GroupSink = Sink<std::optional<Column>>;

// What Op::Lookup reads.
struct Index {
  IndexLayout layout;
  Column table;
  // Known if the layout asked. A key then has the value of any one of its rows.
  bool has_duplicates = false;
  std::vector<Index> parts{};  // Instead of the table, if that is hashed and too large.
};
using IndexSink = Sink<Index>;

// A pipeline has at most this many outputs, and twice as many accumulators.
inline constexpr std::size_t kMaxPipelineOutputs = 16;

// The size of the columns that hold so many rows of these values.
inline std::uint64_t result_bytes(const Program& program,
                                  std::span<const ValueId> outputs,
                                  std::uint64_t rows,
                                  const Tuning& tuning) {
  std::uint64_t bytes = 0;
  for (const ValueId id : outputs) {
    const Value& value = program[id];
    bytes += buffer_bytes(Encoding::chosen(value.type, value.range, tuning).width, rows) +
             (value.nullable ? buffer_bytes(0, rows) : 0);
  }
  return bytes;
}

struct SortedColumns {
  Column keys;
  std::optional<Column> payload;
};

// One query's use of a back end, by one thread. Work may be pending until finish() returns, but
// what one call returns can be given to the next. Nothing that it returned is usable after it
// threw.
class Session {
 public:
  virtual ~Session() = default;

  // The column where this back end computes on it, with measured statistics.
  virtual Column make_resident(const Column& column) = 0;

  // Keeps the live rows' `outputs`, in order. There will be at most `capacity` of them.
  virtual std::unique_ptr<CollectSink> open_collect(const Pipeline& pipeline,
                                                    std::span<const ValueId> outputs,
                                                    std::uint64_t capacity) = 0;
  // With more outputs than this, it is quicker to collect the live rows' numbers and read by those.
  [[nodiscard]] virtual std::size_t most_compacted() const { return kMaxPipelineOutputs; }
  virtual std::unique_ptr<ReduceSink> open_reduce(const Pipeline& pipeline,
                                                  std::span<const Accumulator> accumulators) = 0;

  virtual std::unique_ptr<GroupSink> open_group(const Pipeline& pipeline,
                                                const GroupLayout& layout) = 0;
  [[nodiscard]] virtual GroupAbilities group_abilities() const = 0;
  // `entry` is a key and, if the layout has them, a value. Both are u64 and never null.
  virtual std::unique_ptr<IndexSink> open_index(const Pipeline& pipeline,
                                                std::span<const ValueId> entry,
                                                const IndexLayout& layout) = 0;

  // Each row plus all before it, with the type and bounds of `result`: i64 or u64, which wrap, from
  // integers or booleans, and f64 from f64. The column has no nulls.
  virtual Column running_total(const Column& column, const Column& result) = 0;

  // A stable sort. Neither column is a bitmap. Only the keys may have nulls, which come last.
  virtual SortedColumns sort(const Column& keys,
                             const std::optional<Column>& payload,
                             bool descending) = 0;
  [[nodiscard]] virtual std::string sort_strategy(const Column& keys) const = 0;

  // As a Sink's prepare(), for those two.
  virtual void prepare_running_total(const Column& /*column*/, const Column& /*result*/) {}
  virtual void prepare_sort(const Column& /*keys*/,
                            const std::optional<Column>& /*payload*/,
                            bool /*descending*/) {}

  // If a table or a sort of so many bytes must be made in parts, the most that one may take.
  virtual std::optional<std::uint64_t> room_for_parts(std::uint64_t /*bytes*/) {
    return std::nullopt;
  }
  // The same column in the host's memory, to make room for the next part; and the reverse.
  virtual Column set_aside(const Column& column) { return column; }
  virtual Column bring_back(const Column& column) { return column; }

  // `foresee` is then called before each wait for a compiler, and may prepare later work.
  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  virtual void before_compiling(std::function<void()> /*foresee*/) {}

  // Waits for all work. Returns the device's time since the last call, if the session is timed.
  virtual double finish() = 0;
};

struct BackendInfo {
  std::string device;
  std::string driver;
  std::string features;
  std::string why_no_gpu{};  // If the device "auto" found none.
  bool is_gpu = false;       // False for a software driver and for the CPU.
  std::uint64_t memory_limit = 0;
  std::uint64_t spill_limit = 0;  // Of the host's memory, for the columns that pass that.
};

struct BackendUsage {
  std::uint64_t memory_in_use = 0;
  std::uint64_t memory_pooled = 0;
  std::uint64_t memory_spilled = 0;
  std::uint64_t kernels_compiled = 0;
};

// Safe to use from several threads.
class Backend {
 public:
  virtual ~Backend() = default;
  [[nodiscard]] virtual const BackendInfo& info() const = 0;
  [[nodiscard]] virtual BackendUsage usage() const = 0;
  [[nodiscard]] virtual const Tuning& tuning() const = 0;
  virtual std::unique_ptr<Session> begin(bool timed) = 0;
  // Copies a column, resident or not, to the host in Arrow's layout. A null pointer skips that
  // part.
  virtual void read(const Column& column, std::uint8_t* values, std::uint8_t* validity) = 0;
};

}  // namespace vc
