#pragma once

#include <span>
#include <string>
#include <vector>

#include "exec/driver.h"
#include "plan/explanation.h"
#include "plan/lower.h"

namespace vc {

// A pipeline under construction: a source, and the values and filters stacked on it so far.
// Nothing runs until something needs its rows.
class Flow {
 public:
  Flow(Driver& driver, Explanation& explanation, std::uint64_t rows)
      : driver_(&driver), explanation_(&explanation), source_{.inputs = {}, .end = rows} {}

  Program program;
  Scope scope;

  // Adds a column with one row for each of the source's.
  ValueId load(const Column& column);
  // Adds a column of any length, to be read at `row`.
  ValueId fetch(const Column& column, ValueId row);

  // Runs any aggregates in the expressions now, over the rows that are live.
  std::vector<ValueId> lower(std::span<const ExprPtr> exprs);
  void filter(ValueId keep) { filters_.push_back(keep); }
  [[nodiscard]] bool is_filtered() const { return !filters_.empty(); }

  // For a flow without filters: its rows, their numbers, and keeping only some of them.
  [[nodiscard]] std::uint64_t rows() const { return source_.rows(); }
  ValueId row_index() { return program.row_index(source_.begin, rows()); }
  void slice(std::uint64_t first, std::uint64_t count);

  // From here on there is one row, and only constants mean anything.
  void become_one_row();

  // Runs the pipeline. Columns that would only be copied are shared instead.
  Table collect(std::span<const ValueId> outputs);

  // Adds a line to the pipeline's description. `describe` is called only when explaining.
  template <typename Describe>
  void note(std::string_view verb, const Describe& describe) {
    if (driver_->options().reports) {
      notes_.push_back(Explanation::line(verb, describe()));
    }
  }

 private:
  std::uint32_t add_input(const Column& column);
  [[nodiscard]] Pipeline pipeline() const { return {.program = program, .filters = filters_}; }
  [[nodiscard]] std::optional<Column> existing_column(ValueId id) const;
  std::vector<Scalar> reduce(std::span<const AggregateRequest> requests);
  void explain_steps(const std::string& sink);

  Driver* driver_;
  Explanation* explanation_;
  Source source_;
  std::vector<ValueId> filters_;
  std::vector<std::string> notes_;
};

}  // namespace vc
