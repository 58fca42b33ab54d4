#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "exec/driver.h"
#include "plan/explanation.h"
#include "plan/lower.h"

namespace vc {

// Removes and returns up to `count` items.
template <typename Item>
std::span<Item> take_first(std::span<Item>& rest, std::size_t count) {
  const std::span<Item> taken = rest.first(std::min(rest.size(), count));
  rest = rest.subspan(taken.size());
  return taken;
}

// Fails if a step, named by `maker`, would give more rows than a column may have.
void require_countable(Int128 rows, std::string_view maker);

// A pipeline under construction: a source, and the values and filters stacked on it so far.
// Nothing runs until something needs its rows. A copy goes its own way from there.
class Flow {
 public:
  // Says what a sink does. It is called only when explaining.
  using Describe = std::function<std::string()>;

  Flow(Driver& driver, Explanation& explanation, std::uint64_t rows)
      : driver_(&driver), explanation_(&explanation), source_{.inputs = {}, .end = rows} {}

  Program program;
  Scope scope;
  std::vector<ValueId> held;  // Values without names, which go wherever the scope goes.

  [[nodiscard]] Driver& driver() const { return *driver_; }
  // Another flow of the same query.
  [[nodiscard]] Flow fresh(std::uint64_t rows) const { return {*driver_, *explanation_, rows}; }
  // The same rows with an empty scope.
  [[nodiscard]] Flow holding(std::vector<ValueId> values) const;
  // The values in scope, and then those held.
  [[nodiscard]] std::vector<ValueId> carried() const;
  // Takes the other's names, for values in the order of its carried().
  void carry(const Flow& other, std::span<const ValueId> values);

  // Adds a column with one row for each of rows().
  ValueId load(const Column& column);
  // Adds a column of any length, to be read at `row`.
  ValueId fetch(const Column& column, ValueId row);
  ValueId lookup(const Index& index, ValueId key);
  ValueId search(const Column& rising, ValueId key);
  ValueId read_bytes(Function function,
                     const Column& bytes,
                     std::initializer_list<ValueId> arguments,
                     const Range& range,
                     const Column* others = nullptr);
  ValueId run_automaton(const Column& bytes,
                        std::initializer_list<ValueId> arguments,
                        const Automaton& automaton);
  // Computes another flow's values again, in the row whose row_index() is `row`.
  std::vector<ValueId> reread(const Flow& other, std::span<const ValueId> values, ValueId row);

  void filter(ValueId keep) { filters_.push_back(keep); }
  // Drops the rows where the value is null, and gives it as one that never is.
  ValueId drop_nulls(ValueId value);
  void clear_filters() { filters_.clear(); }
  [[nodiscard]] std::span<const ValueId> filters() const { return filters_; }
  [[nodiscard]] bool is_filtered() const { return !filters_.empty(); }
  // Whether they search tables or read strings.
  [[nodiscard]] bool has_costly_filters() const;

  // The rows before any filter, and their numbers.
  [[nodiscard]] std::uint64_t rows() const { return source_.rows(); }
  ValueId row_index() { return program.row_index(source_.begin, rows()); }
  // What share of the scanned rows those are, after the filters that have run.
  [[nodiscard]] double share() const { return share_; }
  // For a flow without filters.
  void slice(std::uint64_t first, std::uint64_t count);

  // From here on there is one row, and only constants mean anything.
  void become_one_row();

  // Each of these runs the pipeline. Columns that would only be copied are shared instead.
  Table collect(std::span<const ValueId> outputs);
  Column column(ValueId output) { return collect({&output, 1}).columns[0]; }
  // A flow without filters that loads what this one carries.
  Flow materialized();
  std::uint64_t count();
  // Counts too, for a flow that will run again. If the filters drop most rows, it visits only the
  // others from then on. Its carried values are then new ones, and no others are valid.
  std::uint64_t thin_out();
  std::vector<State> reduce(std::span<const Accumulator> accumulators, const Describe& describe);
  std::optional<Column> group(const GroupLayout& layout, const Describe& describe);
  // Leaves out null keys. There are at most `most_rows` others, and all are below `keys`.
  Index index(ValueId key,
              std::uint64_t keys,
              std::optional<ValueId> value,
              std::uint64_t most_rows,
              bool finds_duplicates = false);
  // Of a key and perhaps a value, which are u64 and never null.
  Index index(std::span<const ValueId> entry, const IndexLayout& layout);

  // Those above work in parts if the device has too little memory. These two make one part.
  std::optional<Column> group_at_once(const GroupLayout& layout, const Describe& describe);
  Index index_at_once(std::span<const ValueId> entry, const IndexLayout& layout);

  // These run a step on whole columns, and explain it.
  [[nodiscard]] SortedColumns sort(const Column& keys,
                                   const std::optional<Column>& payload,
                                   bool descending) const;
  [[nodiscard]] SortedColumns sort_at_once(const Column& keys,
                                           const std::optional<Column>& payload,
                                           bool descending) const;
  [[nodiscard]] Column running_total(const Column& column, Type type, const Range& range) const;
  [[nodiscard]] Column concat(std::span<const Column> parts) const;

  // Adds a line to the pipeline's description. `describe` is called only when explaining.
  template <typename Detail>
  void note(std::string_view verb, const Detail& describe) {
    if (driver_->options().reports) {
      notes_.push_back(Explanation::line(verb, describe()));
    }
  }

 private:
  std::uint32_t add_input(const Column& column);
  [[nodiscard]] Pipeline pipeline() const { return {.program = program, .filters = filters_}; }
  [[nodiscard]] std::optional<Column> existing_column(ValueId id) const;
  // A flow without filters over the rows with these numbers, which are those that pass.
  [[nodiscard]] Flow at_rows(const Column& numbers) const;
  [[nodiscard]] double share_of(std::uint64_t passed) const;
  void explain_pipeline(std::string_view verb, const Describe& describe) const;
  void explain_step(const Describe& lines) const;

  Driver* driver_;
  Explanation* explanation_;
  Source source_;
  double share_ = 1;
  std::vector<ValueId> filters_;
  std::vector<std::string> notes_;
};

}  // namespace vc
