#include "plan/dependent_keys.h"

#include <algorithm>

#include "core/strings.h"
#include "plan/sort_flow.h"

namespace vc {
namespace {

struct Key {
  std::size_t position = 0;
  std::string_view name;           // In the plan that it has been traced to.
  const Column* origin = nullptr;  // Once that is a scan.
};
using Keys = std::vector<Key>;

// Adds each set of keys that come unchanged from one row of a scan.
void trace(const Plan& plan, Keys keys, std::vector<Keys>& found) {
  if (keys.size() < 2) {
    return;
  }
  if (const auto* scan = std::get_if<Scan>(&plan.node)) {
    for (Key& key : keys) {
      key.origin = &scan->columns[plan.schema.index_of(key.name)];
    }
    found.push_back(std::move(keys));
  } else if (const auto* project = std::get_if<Project>(&plan.node)) {
    Keys passed;
    for (const Key& key : keys) {
      const Expr& source = without_alias(project->exprs[plan.schema.index_of(key.name)]);
      if (source.kind == ExprKind::Column) {
        passed.push_back({.position = key.position, .name = source.name});
      }
    }
    trace(plan.input(), std::move(passed), found);
  } else if (plan.is<Filter, KeyFilter, Sort, Slice, Shared, Join>()) {
    for (const PlanPtr& input : plan.inputs) {
      const auto own = std::ranges::partition(
          keys, [&](const Key& key) { return !input->schema.has(key.name); });
      trace(*input, {own.begin(), own.end()}, found);
      keys.erase(own.begin(), own.end());
    }
  }
}

// Rising is how primary keys are usually stored, and takes one quick pass to show.
bool rises_strictly(const Column& column, const Flow& flow) {
  if (!has_range(column.type) || column.statistics.may_have_nulls || column.high ||
      (column.strings && !column.strings->is_sorted) ||
      column.statistics.range.span() + Int128{1} < column.rows) {
    return false;
  }
  Flow rows = flow.fresh(column.rows);
  const ValueId before = rows.fetch(column, earlier_row(rows, 1));
  rows.filter(rows.program.apply(Function::GreaterEqual, {before, rows.load(column)}));
  rows.note("filter", [] { return "the rows where a key fails to rise"; });
  return rows.count() == 0;
}

// The positions of those that one of the others settles.
std::vector<std::size_t> dependent_among(Keys keys, const Flow& flow) {
  // As a key, a float loses the sign of a zero.
  std::erase_if(keys, [](const Key& key) { return is_float(key.origin->type); });
  const bool is_costly = keys.size() > 2 || std::ranges::any_of(keys, [](const Key& key) {
                           return key.origin->strings != nullptr;
                         });
  std::vector<std::size_t> positions;
  if (keys.size() > 1 && is_costly) {
    const auto unique = std::ranges::find_if(
        keys, [&](const Key& key) { return rises_strictly(*key.origin, flow); });
    if (unique != keys.end()) {
      keys.erase(unique);
      std::ranges::transform(keys, std::back_inserter(positions), &Key::position);
    }
  }
  return positions;
}

}  // namespace

PlanPtr without_dependent_keys(const Plan& group_by, const Flow& flow) {
  const auto& node = std::get<GroupBy>(group_by.node);
  const Tuning& tuning = flow.driver().tuning();
  if (tuning.optimize == 0 || !flow.driver().options().computes ||
      group_by.input().estimated_rows < static_cast<double>(tuning.select_rows)) {
    return nullptr;
  }
  Keys columns;
  for (std::size_t i = 0; i < node.keys.size(); ++i) {
    if (const Expr& key = without_alias(node.keys[i]); key.kind == ExprKind::Column) {
      columns.push_back({.position = i, .name = key.name});
    }
  }
  std::vector<Keys> tables;
  trace(group_by.input(), columns, tables);
  std::vector<std::size_t> dependent;
  for (const Keys& keys : tables) {
    std::ranges::copy(dependent_among(keys, flow), std::back_inserter(dependent));
  }
  if (dependent.empty()) {
    return nullptr;
  }
  GroupBy fewer{.keys = {}, .aggregates = node.aggregates, .maintains_order = node.maintains_order};
  const std::span<const Field> fields = group_by.schema.fields;
  std::vector<Field> kept;
  std::vector<Field> results(fields.begin() + std::ssize(node.keys), fields.end());
  for (std::size_t i = 0; i < node.keys.size(); ++i) {
    if (std::ranges::count(dependent, i) == 0) {
      fewer.keys.push_back(node.keys[i]);
      kept.push_back(fields[i]);
    } else {
      fewer.aggregates.push_back(
          aggregate_expr(Aggregate::First, column_expr(without_alias(node.keys[i]).name)));
      results.push_back(fields[i]);
    }
  }
  kept.insert(kept.end(), results.begin(), results.end());
  return make_plan(std::move(fewer), group_by.inputs, {.fields = std::move(kept)});
}

}  // namespace vc
