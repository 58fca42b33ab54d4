#include "plan/group_flow.h"

#include <algorithm>
#include <utility>

#include "plan/group_aggregates.h"
#include "plan/key_codes.h"
#include "plan/sort_flow.h"

namespace vc {
namespace {

// Filters `rows` down to those whose numbers the live rows of `chosen` have, of which there are at
// most `most`. The other columns are thus read late and in order.
void keep_numbered(Flow& rows, Flow& chosen, ValueId number, std::uint64_t most) {
  const Index set = chosen.index(number, rows.rows(), std::nullopt, most);
  rows.filter(contains(rows, set, rows.row_index()));
  rows.note("filter", [] { return "the rows chosen from their groups"; });
}

// Whether the keys alone give every column, bit for bit.
bool has_only_keys(const Flow& rows) {
  return std::ranges::all_of(rows.scope, [&](const auto& entry) {
    return std::ranges::count(rows.held, entry.second) != 0 &&
           !is_float(rows.program[entry.second].type);
  });
}

// A guess from the types in scope, since the aggregates' own are not known yet.
bool may_take_passes(const Flow& rows, std::span<const ExprPtr> aggregates) {
  const bool measures_floats = !rows.driver().group_abilities().adds_floats &&
                               std::ranges::any_of(rows.scope, [](const auto& entry) {
                                 return entry.first.type.is_float();
                               });
  const bool ranks_strings = std::ranges::any_of(rows.scope, [](const auto& entry) {
    return entry.first.strings && !entry.first.strings->is_sorted;
  });
  bool may = false;
  for (const ExprPtr& root : aggregates) {
    visit_nodes(*root, [&](const Expr& expr) {
      const auto is = [&](Aggregate a, Aggregate b) {
        return expr.kind == ExprKind::Aggregate && (expr.aggregate == a || expr.aggregate == b);
      };
      may = may || expr.aggregate_depth > 1 || is(Aggregate::Quantile, Aggregate::NUnique) ||
            (measures_floats && is(Aggregate::Sum, Aggregate::Mean)) ||
            (ranks_strings && is(Aggregate::Min, Aggregate::Max));
    });
  }
  return may;
}

}  // namespace

Flow group_flow(Flow rows,
                std::span<const ExprPtr> aggregates,
                std::span<const std::string_view> names,
                bool maintains_order) {
  const std::vector<ValueId> keys = std::exchange(rows.held, {});
  const std::uint64_t numbers = rows.rows();
  if (maintains_order) {
    rows.held = {rows.row_index()};
  }
  const bool expects_passes = may_take_passes(rows, aggregates);
  Grouping grouping(std::move(rows), keys, expects_passes);
  const Deferred first_row =
      maintains_order ? grouping.end_row(grouping.rows().held[0], numbers, false) : nullptr;
  const std::vector<Typed> results = lower_by_groups(grouping, aggregates);
  std::vector<ValueId> held = grouping.keys();
  const SortKeys order{first_row ? std::vector{first_row()} : std::vector<ValueId>{}};
  Flow groups = std::move(grouping.groups());
  groups.held = std::move(held);
  for (std::size_t i = 0; i < names.size(); ++i) {
    add_to_scope(groups.scope, names[i], results[i]);
  }
  groups.note("let", [&] { return aggregates.empty() ? "the keys" : to_string(aggregates); });
  return maintains_order ? sort_flow(std::move(groups), order) : groups;
}

Flow unique_flow(Flow rows, const Unique& node) {
  if (node.keep != Keep::None && !node.maintains_order && has_only_keys(rows)) {
    Flow groups = group_flow(rows.holding(rows.held), {}, {}, false);
    const std::vector<ValueId> keys = std::exchange(groups.held, {});
    for (const auto& [name, id] : rows.scope) {
      groups.scope[name] = keys[std::ranges::find(rows.held, id) - rows.held.begin()];
    }
    return groups;
  }
  const std::vector<ValueId> keys = std::exchange(rows.held, {});
  const ValueId number = rows.row_index();
  Grouping grouping(rows.holding({number}), keys);
  const Deferred size =
      node.keep == Keep::None ? grouping.trues(grouping.rows().program.always_true()) : nullptr;
  const ValueId chosen =
      grouping.end_row(grouping.rows().held[0], rows.rows(), node.keep == Keep::Last)();
  Flow& groups = grouping.groups();
  if (size) {
    groups.filter(groups.program.apply(Function::Equal, size(), 1));
  }
  keep_numbered(rows, groups, chosen, groups.rows());
  return rows;
}

Flow group_head_flow(Flow rows, const GroupHead& node) {
  const std::vector<ValueId> keys = std::exchange(rows.held, {});
  std::vector<ValueId> words = KeyPacking(rows.program, keys, {}).pack(rows.program, keys);
  const SortKeys order{words};
  words.push_back(rows.row_index());
  Flow sorted = sort_flow(rows.holding(words), order);
  sorted.filter(
      differs_from_earlier(sorted, std::span(sorted.held).first(order.values.size()), node.rows));
  keep_numbered(rows, sorted, sorted.held.back(), sorted.rows());
  if (!node.maintains_order) {
    return rows;
  }
  const std::uint64_t numbers = rows.rows();
  rows.held = {rows.row_index()};
  Grouping grouping(std::move(rows), keys);
  const ValueId first_row =
      grouping.spread(grouping.end_row(grouping.rows().held[0], numbers, false)());
  grouping.rows().held.clear();
  return sort_flow(std::move(grouping.rows()), {{first_row}});
}

}  // namespace vc
