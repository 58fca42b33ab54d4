// Histograms of the keys' leading bits give the ranges. Filters keep the order of the rows, so the
// whole is as stable as the parts.
#include "plan/parts/sort.h"

#include <algorithm>
#include <bit>

#include "core/bitmap.h"
#include "ops/key_packing.h"
#include "plan/group_table.h"

namespace vc {
namespace {

using enum Function;

constexpr unsigned kHistogramBits = 10;
constexpr std::uint64_t kFewestRows = 1024;

class RangeSort {
 public:
  RangeSort(bool descending, std::uint64_t most_rows)
      : descending_(descending), most_rows_(most_rows) {}

  // The flow holds the key, any payload, and last a word below 2^bits that rises as they should.
  void add(Flow flow, unsigned bits) {
    const ValueId word = flow.held.back();
    const unsigned rest = std::max(bits, kHistogramBits) - kHistogramBits;
    const ValueId bucket = flow.program.apply(ShiftRight, word, rest);
    const std::vector<std::uint64_t> counts =
        flow.driver().read_words(group_by_slot(flow, bucket, std::uint64_t{1} << (bits - rest),
                                               count_cell(flow), "a histogram to cut the sort by"));
    for (std::uint64_t first = 0, end = 0; first < counts.size(); first = end) {
      std::uint64_t rows = 0;
      while (end < counts.size() && (rows == 0 || rows + counts[end] <= most_rows_)) {
        first = rows == 0 ? end : first;
        rows += counts[end++];
      }
      if (rows == 0) {
        return;
      }
      Flow part = flow;
      Program& program = part.program;
      part.filter(program.apply(GreaterEqual, bucket, first));
      part.filter(program.apply(Less, bucket, end));
      part.note("filter", [] { return "the keys of one part of the sort"; });
      if (rows <= most_rows_ || rest == 0) {
        part.held.pop_back();
        append(part, rows <= most_rows_);
      } else {
        part.held.back() = program.bounded(program.apply(Subtract, word, first << rest),
                                           {.min = 0, .max = low_bits(rest)});
        add(set_aside(part), rest);
      }
    }
  }

  // The flow holds the key and any payload. Without `sorts` its keys are all equal.
  void append(Flow& flow, bool sorts) {
    const std::vector<Column> columns = flow.collect(flow.held).columns;
    SortedColumns part{.keys = columns[0],
                       .payload = columns.size() > 1 ? std::optional(columns[1]) : std::nullopt};
    part = sorts ? flow.sort_at_once(part.keys, part.payload, descending_) : part;
    keys_.push_back(flow.driver().set_aside(part.keys));
    if (part.payload) {
      payloads_.push_back(flow.driver().set_aside(*part.payload));
    }
  }

  [[nodiscard]] SortedColumns finish(const Flow& flow) const {
    return {.keys = flow.concat(keys_),
            .payload = payloads_.empty() ? std::nullopt : std::optional(flow.concat(payloads_))};
  }

 private:
  static Flow set_aside(Flow& flow) {
    const Table table = flow.collect(flow.held);
    Flow aside = flow.fresh(table.rows);
    for (const Column& column : table.columns) {
      aside.held.push_back(aside.load(flow.driver().set_aside(column)));
    }
    return aside;
  }

  bool descending_;
  std::uint64_t most_rows_;
  std::vector<Column> keys_;
  std::vector<Column> payloads_;
};

}  // namespace

// The passes write to two copies in turn, and count the digits of each tile.
std::uint64_t sort_bytes_a_row(const SortedColumns& input, const Tuning& tuning) {
  const auto width = [&](const Column& column) -> std::uint64_t {
    return Encoding::chosen(column.type, column.statistics.range, tuning).width;
  };
  return (2 * (width(input.keys) + (input.payload ? width(*input.payload) : 0))) +
         ceil_div(4, tuning.thread_rows);
}

SortedColumns sort_in_parts(const Flow& flow,
                            const SortedColumns& input,
                            bool descending,
                            std::uint64_t room) {
  // A part's own rows are a third copy.
  const std::uint64_t row_bytes = 3 * sort_bytes_a_row(input, flow.driver().tuning()) / 2;
  RangeSort sort(descending, std::max(room / row_bytes, kFewestRows));
  Flow rows = flow.fresh(input.keys.rows);
  rows.held = {rows.load(input.keys)};
  if (input.payload) {
    rows.held.push_back(rows.load(*input.payload));
  }

  Flow valid = rows;
  valid.held[0] = valid.drop_nulls(valid.held[0]);
  const KeyOrder order{.descending = descending};
  const std::array key = {valid.held[0]};
  const KeyPacking packing(valid.program, key, {.orders = {&order, 1}});
  valid.held.push_back(packing.pack(valid.program, key)[0]);
  sort.add(std::move(valid), std::bit_width(static_cast<std::uint64_t>(packing.radixes()[0] - 1)));
  if (rows.program[rows.held[0]].nullable) {
    rows.filter(rows.program.apply(IsNull, {rows.held[0]}));
    rows.note("filter", [] { return "the rows whose key is null"; });
    sort.append(rows, false);
  }
  return sort.finish(flow);
}

}  // namespace vc
