#include "plan/flow.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/host_column.h"

namespace vc {
namespace {

// Wide work runs as several pipelines: a kernel's compile time grows faster than its size, and
// groups of columns with the same types share one.
template <typename Item>
std::span<const Item> next_group(std::span<const Item>& rest) {
  const auto group = rest.first(std::min(rest.size(), kMaxPipelineOutputs));
  rest = rest.subspan(group.size());
  return group;
}

}  // namespace

std::uint32_t Flow::add_input(const Column& column) {
  source_.inputs.push_back(driver_->make_resident(column));
  return static_cast<std::uint32_t>(source_.inputs.size() - 1);
}

ValueId Flow::load(const Column& column) {
  const std::uint32_t input = add_input(column);
  return program.load(input, source_.inputs[input]);
}

ValueId Flow::fetch(const Column& column, ValueId row) {
  const std::uint32_t input = add_input(column);
  return program.fetch(input, source_.inputs[input], row);
}

std::vector<ValueId> Flow::lower(std::span<const ExprPtr> exprs) {
  return lower_expressions(
      program, scope, exprs,
      [this](std::span<const AggregateRequest> requests) { return reduce(requests); });
}

void Flow::slice(std::uint64_t first, std::uint64_t count) {
  source_.begin += first;
  source_.end = source_.begin + count;
}

void Flow::become_one_row() {
  source_ = {.inputs = {}, .end = 1};
  filters_.clear();
  notes_.clear();
}

std::vector<Scalar> Flow::reduce(std::span<const AggregateRequest> requests) {
  std::vector<Scalar> results;
  while (!requests.empty()) {
    std::vector<Accumulator> accumulators;
    std::vector<AggregatePlan> plans;
    std::vector<std::string> names;
    std::vector<std::string> inputs;
    for (const auto& [expr, input] : next_group(requests)) {
      plans.push_back(lower_aggregate(program, expr->aggregate, input, accumulators));
      inputs.push_back(expr->arguments.empty() ? "" : to_string(*expr->arguments[0]));
      if (driver_->options().reports) {
        names.push_back(to_string(*expr));
      }
    }
    const std::vector<State> states = driver_->reduce(pipeline(), accumulators, source_);
    explain_steps(Explanation::line("reduce", fmt::format("{}", fmt::join(names, ", "))));
    for (std::size_t i = 0; i < plans.size(); ++i) {
      const bool is_stand_in = !driver_->options().computes && plans[i].result != Type::Null;
      results.push_back(is_stand_in ? Scalar::from_bits(plans[i].result, 0)
                                    : finish_aggregate(plans[i], states, inputs[i]));
    }
  }
  return results;
}

std::optional<Column> Flow::existing_column(ValueId id) const {
  const Value& value = program[id];
  if (is_filtered()) {
    return std::nullopt;
  }
  if (value.op == Op::Load && source_.inputs[value.index].rows == rows()) {
    return source_.inputs[value.index];
  }
  if (value.op == Op::Constant && rows() == 1) {
    return make_host_column(value.nullable ? Scalar::null(value.type)
                                           : Scalar::from_bits(value.type, value.bits));
  }
  return std::nullopt;
}

Table Flow::collect(std::span<const ValueId> outputs) {
  std::map<ValueId, Column> columns;
  std::vector<ValueId> computed;
  for (const ValueId id : outputs) {
    const std::optional<Column> existing = existing_column(id);
    if (columns.try_emplace(id, existing.value_or(Column{})).second && !existing) {
      computed.push_back(id);
    }
  }
  Table table{.schema = {}, .columns = {}, .rows = rows()};
  if (outputs.empty() && is_filtered()) {
    table.rows = driver_->count(pipeline(), source_);
    explain_steps(Explanation::line("reduce", "len()"));
  }
  for (std::span<const ValueId> rest = computed; !rest.empty();) {
    const std::span<const ValueId> group = next_group(rest);
    std::vector<Column> results = driver_->collect(pipeline(), group, source_);
    table.rows = results[0].rows;
    if (driver_->options().reports) {
      explain_steps(Explanation::line(is_filtered() ? "compact" : "write",
                                      describe_columns(results, driver_->tuning())));
    }
    for (std::size_t i = 0; i < group.size(); ++i) {
      columns[group[i]] = std::move(results[i]);
    }
  }
  for (const ValueId id : outputs) {
    table.columns.push_back(columns[id]);
  }
  return table;
}

void Flow::explain_steps(const std::string& sink) {
  const std::vector<StepReport> steps = driver_->take_reports();
  for (const StepReport& step : steps) {
    // A step before the last counted the rows, so that the output could be allocated exactly.
    explanation_->add(step, notes_,
                      &step == &steps.back() ? sink : Explanation::line("reduce", "len()"));
  }
}

}  // namespace vc
