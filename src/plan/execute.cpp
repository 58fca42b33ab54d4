#include "plan/execute.h"

#include <algorithm>
#include <utility>

#include "ops/cast.h"
#include "plan/dependent_keys.h"
#include "plan/group_flow.h"
#include "plan/join_flow.h"
#include "plan/rewrite.h"
#include "plan/scanning.h"
#include "plan/sharing.h"
#include "plan/stream/reading.h"
#include "plan/text/keys.h"
#include "plan/top_rows.h"
#include "plan/whole_column.h"

namespace vc {
namespace {

void keep_only(Flow& flow, const Names& needed) {
  std::erase_if(flow.scope, [&](const auto& entry) { return !needed.contains(entry.first.name); });
}

// Holds words that are equal where the keys are, and gives the keys.
std::vector<Typed> hold_keys(Flow& flow, std::span<const ExprPtr> exprs) {
  std::vector<Typed> keys = lower(flow, exprs);
  for (Typed& key : keys) {
    key = key_for_equality(flow, key);
    std::ranges::copy(key.words(), std::back_inserter(flow.held));
  }
  return keys;
}

// Walks a plan from the top, telling each node which of its columns are needed. Nodes extend their
// input's flow until one needs all rows.
class Executor {
 public:
  Executor(Driver& driver, Explanation& explanation) : driver_(driver), explanation_(explanation) {}

  Table run(const Plan& plan) {
    shared_needs_ = needed_of_shared(plan);
    return collect(plan, all_columns(plan.schema));
  }

 private:
  Flow open(const Plan& plan, const Names& needed) {
    return std::visit([&](const auto& node) { return this->open_node(node, plan, needed); },
                      plan.node);
  }

  Flow open_input(const Plan& plan, const Names& needed) {
    return open(plan.input(), needed_of_input(plan, needed));
  }

  static Table collect(Flow flow, const Schema& schema, const Names& needed) {
    Schema kept{.fields = {}, .metadata = schema.metadata};
    std::ranges::copy_if(schema.fields, std::back_inserter(kept.fields),
                         [&](const Field& field) { return needed.contains(field.name); });
    return collect_table(std::move(flow), std::move(kept));
  }

  Table collect(const Plan& plan, const Names& needed) {
    return collect(open(plan, needed), plan.schema, needed);
  }

  Flow scan(std::uint64_t rows,
            const Schema& schema,
            const Names& needed,
            std::span<const Column> columns) {
    Flow flow(driver_, explanation_, rows);
    for (std::size_t i = 0; i < schema.fields.size(); ++i) {
      const Field& field = schema.fields[i];
      if (const auto name = needed.find(field.name); name != needed.end()) {
        add_to_scope(flow.scope, *name,
                     read_column(columns[i], field.type, std::bind_front(&Flow::load, &flow)));
        flow.note("scan", [&] { return describe_field(field, columns[i], driver_.tuning()); });
      }
    }
    return flow;
  }

  // A flow whose row numbers are known, which after a filter takes running it.
  Flow open_unfiltered(const Plan& plan, const Names& needed) {
    Flow flow = open(plan, needed);
    if (!flow.is_filtered()) {
      return flow;
    }
    const Table table = collect(std::move(flow), plan.schema, needed);
    return scan(table.rows, table.schema, needed, table.columns);
  }

  Flow open_node(const Scan& node, const Plan& plan, const Names& needed) {
    return scan(node.rows, plan.schema, needed, node.columns);
  }

  Flow open_node(const Shared& /*node*/, const Plan& plan, const Names& needed) {
    if (!shared_.contains(&plan)) {
      shared_.emplace(&plan, collect(plan.input(), shared_needs_.at(&plan)));
    }
    const Table& table = shared_.at(&plan);
    return scan(table.rows, table.schema, needed, table.columns);
  }

  // Those of the expressions for the plan's last columns that are needed, and their names.
  static std::pair<std::vector<std::string_view>, std::vector<ExprPtr>>
  wanted(std::span<const ExprPtr> all, const Plan& plan, const Names& needed) {
    std::pair<std::vector<std::string_view>, std::vector<ExprPtr>> result;
    const std::span<const Field> fields = std::span(plan.schema.fields).last(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (needed.contains(fields[i].name)) {
        result.first.emplace_back(fields[i].name);
        result.second.push_back(all[i]);
      }
    }
    return result;
  }

  Flow open_node(const Project& node, const Plan& plan, const Names& needed) {
    const auto [names, exprs] = wanted(node.exprs, plan, needed);
    Flow flow = open_input(plan, needed);
    const std::vector<Typed> values = lower(flow, exprs, node.is_one_row);
    flow.scope.clear();
    for (std::size_t i = 0; i < exprs.size(); ++i) {
      add_to_scope(flow.scope, names[i], values[i]);
      if (const Expr& expr = without_alias(exprs[i]);
          expr.kind != ExprKind::Column || expr.name != names[i]) {
        flow.note("let",
                  [&, name = names[i]] { return fmt::format("{} = {}", name, to_string(expr)); });
      }
    }
    return flow;
  }

  // Each operand of an `and` is its own stage, so that later ones load only the surviving rows.
  // Aggregates see the rows before any of them.
  Flow open_node(const Filter& node, const Plan& plan, const Names& needed) {
    const std::vector<ExprPtr> stages = conjuncts(node.predicate);
    Flow flow = open_input(plan, needed);
    const std::vector<Typed> values =
        has_aggregates(stages) ? lower(flow, stages) : std::vector<Typed>{};
    Lowering lowering(flow);
    for (std::size_t i = 0; i < stages.size(); ++i) {
      flow.filter(values.empty() ? lowering.condition(*stages[i])
                                 : flow.program.convert(values[i].id, Type::Bool));
      flow.note("filter", [&] { return to_string(*stages[i]); });
    }
    return flow;
  }

  Flow open_node(const Slice& node, const Plan& plan, const Names& needed) {
    Flow flow = open_unfiltered(plan.input(), needed);
    const Int128 first = node.offset < 0 ? Int128{flow.rows()} + node.offset : node.offset;
    const Range kept =
        Range{.min = first, .max = first + node.length}.clamped({.min = 0, .max = flow.rows()});
    flow.slice(static_cast<std::uint64_t>(kept.min), kept.span());
    flow.note("slice", [&] { return fmt::format("{} rows from row {}", kept.span(), kept.min); });
    return flow;
  }

  Flow open_node(const RowIndex& /*node*/, const Plan& plan, const Names& needed) {
    const std::string_view name = plan.schema.fields[0].name;
    if (!needed.contains(name)) {
      return open_input(plan, needed);
    }
    Flow flow = open_unfiltered(plan.input(), needed_of_input(plan, needed));
    add_to_scope(flow.scope, name, Typed::primitive(flow.program, flow.row_index()));
    flow.note("number", [&] { return fmt::format("the rows as {}", name); });
    return flow;
  }

  Flow open_node(const Gather& node, const Plan& plan, const Names& needed) {
    const Table table = collect(plan.input(), needed);
    Flow flow(driver_, explanation_, node.indices.rows);
    const ValueId row = checked_index(flow.program, flow.load(node.indices), table.rows);
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      const Field& field = table.schema.fields[i];
      add_to_scope(flow.scope, *needed.find(field.name),
                   read_column(table.columns[i], field.type,
                               [&](const Column& part) { return flow.fetch(part, row); }));
      flow.note("gather",
                [&] { return describe_field(field, table.columns[i], driver_.tuning()); });
    }
    return flow;
  }

  static ValueId checked_index(Program& program, ValueId index, std::uint64_t rows) {
    if (program[index].type == Type::Null) {
      return program.convert(index, Type::Int64);
    }
    const std::optional<ValueId> is_inside =
        rows == 0 ? program.call(Function::IsNull, Type::Bool, {index})
                  : lower_in_range(program, index, {.min = 0, .max = rows - 1});
    if (!is_inside) {
      return index;
    }
    return program.check(index, program.call(Function::Not, Type::Bool, {*is_inside}),
                         {.kind = ErrorKind::IndexOutOfRange,
                          .culprit = index,
                          .before = "the gather index ",
                          .after = fmt::format(" is out of range for {} rows", rows)});
  }

  Flow open_node(const Sort& node, const Plan& plan, const Names& needed) {
    Flow flow = open_input(plan, needed);
    std::vector<Typed> keys = lower(flow, node.keys);
    keep_only(flow, needed);
    return sort_top_rows(std::move(flow), std::move(keys), node.orders, node.limit);
  }

  Flow open_node(const GroupBy& /*node*/, const Plan& plan, const Names& needed) {
    const PlanPtr fewer = without_dependent_keys(plan, Flow(driver_, explanation_, 0));
    return open_groups(fewer ? *rewritten_.emplace_back(fewer) : plan, needed);
  }

  Flow open_groups(const Plan& plan, const Names& needed) {
    const auto& node = std::get<GroupBy>(plan.node);
    const auto [names, aggregates] = wanted(node.aggregates, plan, needed);
    Flow rows = open_input(plan, needed);
    const std::vector<Typed> keys = hold_keys(rows, node.keys);
    keep_only(rows, columns_of(aggregates));
    rows.note("key", [&] { return to_string(node.keys); });
    Flow groups = group_flow(std::move(rows), aggregates, names, node.maintains_order);
    auto word = groups.held.begin();
    for (std::size_t i = 0; i < keys.size(); ++i) {
      add_to_scope(groups.scope, plan.schema.fields[i].name,
                   keys[i].moved([&](ValueId) { return *word++; }));
    }
    groups.held.clear();
    keep_only(groups, needed);
    return groups;
  }

  // A flow that holds the keys, with only what is needed in scope.
  Flow open_grouped(const Plan& plan, const Names& needed, std::span<const ExprPtr> keys) {
    Flow flow = open_input(plan, needed);
    hold_keys(flow, keys);
    keep_only(flow, needed);
    return flow;
  }

  Flow open_node(const Unique& node, const Plan& plan, const Names& needed) {
    return unique_flow(open_grouped(plan, needed, node.keys), node);
  }

  Flow open_node(const GroupHead& node, const Plan& plan, const Names& needed) {
    const auto leaders = [&](const Sort& sort, std::vector<ExprPtr> keys) {
      keys.push_back(sort.keys[0]);
      return KeyFilter{.keys = std::move(keys),
                       .may_stay =
                           [&](Flow& flow, std::span<const Typed> all) {
                             return may_lead_group(flow, all.first(node.keys.size()), all.back(),
                                                   sort.orders[0], node.rows);
                           },
                       .reason = "where they may be among the first of their group"};
    };
    const PlanPtr fewer = driver_.tuning().optimize != 0
                              ? with_filter_before_sort(plan.input(), node.keys, leaders)
                              : nullptr;
    const Plan& own =
        fewer ? *rewritten_.emplace_back(make_plan(node, {fewer}, plan.schema)) : plan;
    return group_head_flow(open_grouped(own, needed, node.keys), node);
  }

  Flow open_node(const Join& node, const Plan& plan, const Names& needed) {
    Names used = columns_of({&node.condition, node.condition ? 1U : 0U});
    used.insert(needed.begin(), needed.end());
    const Side first = Joiner::first_side(node, plan.input(Side::Left)->estimated_rows,
                                          plan.input(Side::Right)->estimated_rows);
    const Side second = opposite(first);
    JoinKeys words;
    const auto open_side = [&](Side side, const Plan& input) {
      Flow flow = open(input, needed_of_input(plan, needed, static_cast<std::size_t>(side)));
      const std::vector<Typed> keys = lower(flow, node.keys_of(side));
      flow.held = side == first ? words.of_first_side(flow, keys) : words.of_other(flow, keys);
      keep_only(flow, used);
      return flow;
    };
    Joiner joiner(node, first, open_side(first, *plan.input(first)));
    PlanPtr other = plan.input(second);
    if (driver_.tuning().optimize != 0 && node.kind != JoinKind::Cross &&
        !node.keeps_unmatched(second)) {
      const KeyFilter filter{.keys = node.keys_of(second),
                             .may_stay =
                                 [&](Flow& flow, std::span<const Typed> keys) {
                                   return joiner.has_partner(flow, words.of_other(flow, keys));
                                 },
                             .reason = "among the keys of a later join"};
      other =
          rewritten_.emplace_back(with_key_filter(other, filter, plan.input(first)->drops_rows));
    }
    Flow joined = joiner.join(open_side(second, *other));
    joined.held.clear();
    keep_only(joined, needed);
    return joined;
  }

  Flow open_node(const KeyFilter& node, const Plan& plan, const Names& needed) {
    Flow flow = open_input(plan, needed);
    if (const std::optional<ValueId> stays = node.may_stay(flow, lower(flow, node.keys))) {
      flow.filter(*stays);
      flow.note("filter", [&] { return fmt::format("{} {}", to_string(node.keys), node.reason); });
    }
    keep_only(flow, needed);
    return flow;
  }

  Flow open_node(const Concat& /*node*/, const Plan& plan, const Names& needed) {
    if (plan.inputs.size() == 1) {
      return open(plan.input(), needed);
    }
    std::vector<Table> parts;
    std::uint64_t rows = 0;
    for (const PlanPtr& input : plan.inputs) {
      rows += parts.emplace_back(collect(*input, needed)).rows;
      require_countable(rows, "concatenation");
    }
    std::vector<Column> columns;
    std::vector<Column> pieces(parts.size());
    for (std::size_t i = 0; i < parts[0].columns.size(); ++i) {
      std::ranges::transform(parts, pieces.begin(),
                             [&](const Table& part) { return part.columns[i]; });
      columns.push_back(concat_columns(Flow(driver_, explanation_, rows), pieces));
    }
    return scan(rows, parts[0].schema, needed, columns);
  }

  Driver& driver_;
  Explanation& explanation_;
  std::vector<PlanPtr> rewritten_;  // Names point into these too.
  std::map<const Plan*, Names> shared_needs_;
  std::map<const Plan*, Table> shared_;
};

}  // namespace

Execution execute(Backend& backend, const PlanPtr& plan, const RunOptions& options) {
  Driver driver(backend, options);
  Explanation explanation(backend.info().device, options.computes);
  const auto run = [&](const PlanPtr& part) {
    const PlanPtr rewritten = backend.tuning().optimize != 0 ? rewrite(part) : part;
    return driver.perform([&](Driver& own) { return Executor(own, explanation).run(*rewritten); });
  };
  Table table = run(plan->has_stream ? with_streams_read(plan, driver, explanation, run) : plan);
  return {.table = std::move(table),
          .device_seconds = driver.finish(),
          .explanation = options.reports ? explanation.text() : ""};
}

}  // namespace vc
