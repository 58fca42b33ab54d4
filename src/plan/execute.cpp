#include "plan/execute.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "ops/cast.h"
#include "plan/group_flow.h"
#include "plan/join_flow.h"
#include "plan/rewrite.h"
#include "plan/selection.h"
#include "plan/whole_column.h"

namespace vc {
namespace {

// Names point into the plan, which outlives its execution.
using Names = std::unordered_set<std::string_view>;

Names with_columns_of(Names names, std::span<const ExprPtr> exprs) {
  for (const ExprPtr& root : exprs) {
    visit_nodes(*root, [&](const Expr& expr) {
      if (expr.kind == ExprKind::Column) {
        names.insert(expr.name);
      }
    });
  }
  return names;
}

// Those of the names that the schema has, which point into it.
Names among(const Names& names, const Schema& schema) {
  Names found;
  for (const Field& field : schema.fields) {
    if (names.contains(field.name)) {
      found.insert(field.name);
    }
  }
  return found;
}

void keep_only(Flow& flow, const Names& needed) {
  std::erase_if(flow.scope, [&](const auto& entry) { return !needed.contains(entry.first); });
}

// Walks a plan from the top, telling each node which of its columns anything above it uses. The
// rest are never read, computed or moved. Nodes extend their input's flow until one needs all rows.
class Executor {
 public:
  Executor(Driver& driver, Explanation& explanation) : driver_(driver), explanation_(explanation) {}

  Table run(const Plan& plan) {
    Names all;
    for (const Field& field : plan.schema.fields) {
      all.insert(field.name);
    }
    return collect(open(plan, all), plan.schema, all);
  }

 private:
  Flow open(const Plan& plan, const Names& needed) {
    return std::visit([&](const auto& node) { return this->open_node(node, plan, needed); },
                      plan.node);
  }

  static Table collect(Flow flow, const Schema& schema, const Names& needed) {
    Schema kept{.fields = {}, .metadata = schema.metadata};
    std::vector<ValueId> outputs;
    for (const Field& field : schema.fields) {
      if (needed.contains(field.name)) {
        kept.fields.push_back(field);
        outputs.push_back(flow.scope.at(field.name));
      }
    }
    Table table = flow.collect(outputs);
    table.schema = std::move(kept);
    return table;
  }

  Flow scan(std::uint64_t rows,
            const Schema& schema,
            const Names& needed,
            std::span<const Column> columns) {
    Flow flow(driver_, explanation_, rows);
    for (std::size_t i = 0; i < schema.fields.size(); ++i) {
      if (const auto name = needed.find(schema.fields[i].name); name != needed.end()) {
        flow.scope[*name] = flow.load(columns[i]);
        flow.note("scan", [&] {
          return fmt::format("{}: {}", *name, describe_column(columns[i], driver_.tuning()));
        });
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

  Flow open_node(const Project& node, const Plan& plan, const Names& needed) {
    std::vector<std::string_view> names;
    std::vector<ExprPtr> exprs;
    for (std::size_t i = 0; i < node.exprs.size(); ++i) {
      if (needed.contains(plan.schema.fields[i].name)) {
        names.emplace_back(plan.schema.fields[i].name);
        exprs.push_back(node.exprs[i]);
      }
    }
    Flow flow = open(plan.input(), with_columns_of({}, exprs));
    const std::vector<ValueId> values = lower(flow, exprs);
    if (node.is_one_row) {
      flow.become_one_row();
    }
    flow.scope.clear();
    for (std::size_t i = 0; i < exprs.size(); ++i) {
      flow.scope[names[i]] = values[i];
      if (exprs[i]->kind != ExprKind::Column) {
        flow.note("let", [&] {
          return fmt::format("{} = {}", names[i], to_string(without_alias(exprs[i])));
        });
      }
    }
    return flow;
  }

  // Each operand of an `and` is its own stage, so that later ones load only the surviving rows.
  Flow open_node(const Filter& node, const Plan& plan, const Names& needed) {
    const std::vector<ExprPtr> stages = conjuncts(node.predicate);
    Flow flow = open(plan.input(), with_columns_of(needed, stages));
    const std::vector<ValueId> values = lower(flow, stages);
    for (std::size_t i = 0; i < stages.size(); ++i) {
      flow.filter(flow.program.convert(values[i], Type::Bool));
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
      return open(plan.input(), needed);
    }
    Flow flow = open_unfiltered(plan.input(), needed);
    flow.scope[name] = flow.row_index();
    flow.note("number", [&] { return fmt::format("the rows as {}", name); });
    return flow;
  }

  Flow open_node(const Gather& node, const Plan& plan, const Names& needed) {
    const Table table = collect(open(plan.input(), needed), plan.input().schema, needed);
    Flow flow(driver_, explanation_, node.indices.rows);
    const ValueId row = checked_index(flow.program, flow.load(node.indices), table.rows);
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      const std::string_view name = *needed.find(table.schema.fields[i].name);
      flow.scope[name] = flow.fetch(table.columns[i], row);
      flow.note("gather", [&] {
        return fmt::format("{}: {}", name, describe_column(table.columns[i], driver_.tuning()));
      });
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

  // A flow that holds the keys, with only what is needed in scope.
  Flow open_keyed(const Plan& plan, const Names& needed, std::span<const ExprPtr> keys) {
    Flow flow = open(plan, with_columns_of(needed, keys));
    flow.held = lower(flow, keys);
    keep_only(flow, needed);
    return flow;
  }

  Flow open_node(const Sort& node, const Plan& plan, const Names& needed) {
    Flow flow = open_keyed(plan.input(), needed, node.keys);
    const SortKeys keys{.values = std::exchange(flow.held, {}), .orders = node.orders};
    return node.limit ? sort_first_rows(std::move(flow), keys, *node.limit)
                      : sort_flow(std::move(flow), keys);
  }

  Flow open_node(const GroupBy& node, const Plan& plan, const Names& needed) {
    std::vector<std::string_view> names;
    std::vector<ExprPtr> aggregates;
    for (std::size_t i = 0; i < plan.schema.fields.size(); ++i) {
      const std::string& name = plan.schema.fields[i].name;
      if (i < node.keys.size() || needed.contains(name)) {
        names.emplace_back(name);
        if (i >= node.keys.size()) {
          aggregates.push_back(node.aggregates[i - node.keys.size()]);
        }
      }
    }
    Flow rows = open_keyed(plan.input(), with_columns_of({}, aggregates), node.keys);
    rows.note("key", [&] { return to_string(node.keys); });
    Flow groups = group_flow(std::move(rows), aggregates, node.maintains_order);
    for (std::size_t i = 0; i < names.size(); ++i) {
      groups.scope[names[i]] = groups.held[i];
    }
    groups.held.clear();
    keep_only(groups, needed);
    return groups;
  }

  Flow open_node(const Unique& node, const Plan& plan, const Names& needed) {
    return unique_flow(open_keyed(plan.input(), needed, node.keys), node);
  }

  Flow open_node(const GroupHead& node, const Plan& plan, const Names& needed) {
    return group_head_flow(open_keyed(plan.input(), needed, node.keys), node);
  }

  Flow open_node(const Join& node, const Plan& plan, const Names& needed) {
    const Names used =
        with_columns_of(among(needed, plan.schema), {&node.condition, node.condition ? 1U : 0U});
    const auto open_side = [&](Side side, const Plan& input) {
      return open_keyed(input, among(used, input.schema), node.keys_of(side));
    };
    const Side first = Joiner::first_side(node, plan.input(Side::Left)->estimated_rows,
                                          plan.input(Side::Right)->estimated_rows);
    const Side second = opposite(first);
    Joiner joiner(node, first, open_side(first, *plan.input(first)));
    PlanPtr other = plan.input(second);
    if (driver_.tuning().optimize != 0 && node.kind != JoinKind::Cross &&
        !node.keeps_unmatched(second)) {
      const KeyFilter filter{.keys = node.keys_of(second),
                             .has_partner = [&](Flow& flow, std::span<const ValueId> keys) {
                               return joiner.has_partner(flow, keys);
                             }};
      other =
          rewritten_.emplace_back(with_key_filter(other, filter, plan.input(first)->drops_rows));
    }
    Flow joined = joiner.join(open_side(second, *other));
    joined.held.clear();
    keep_only(joined, among(needed, plan.schema));
    return joined;
  }

  Flow open_node(const KeyFilter& node, const Plan& plan, const Names& needed) {
    Flow flow = open_keyed(plan.input(), needed, node.keys);
    flow.filter(node.has_partner(flow, std::exchange(flow.held, {})));
    flow.note("filter", [&] {
      return fmt::format("{} among the keys of a later join", to_string(node.keys));
    });
    return flow;
  }

  Flow open_node(const Concat& /*node*/, const Plan& plan, const Names& needed) {
    if (plan.inputs.size() == 1) {
      return open(plan.input(), needed);
    }
    std::vector<Table> parts;
    std::uint64_t rows = 0;
    for (const PlanPtr& input : plan.inputs) {
      rows += parts.emplace_back(collect(open(*input, needed), input->schema, needed)).rows;
      require_countable(rows, "concatenation");
    }
    std::vector<Column> columns;
    std::vector<Column> pieces(parts.size());
    for (std::size_t i = 0; i < parts[0].columns.size(); ++i) {
      std::ranges::transform(parts, pieces.begin(),
                             [&](const Table& part) { return part.columns[i]; });
      columns.push_back(Flow(driver_, explanation_, rows).concat(pieces));
    }
    return scan(rows, parts[0].schema, needed, columns);
  }

  Driver& driver_;
  Explanation& explanation_;
  std::vector<PlanPtr> rewritten_;  // Names point into these too.
};

}  // namespace

Execution execute(Backend& backend, const PlanPtr& plan, const RunOptions& options) {
  const PlanPtr rewritten = backend.tuning().optimize != 0 ? rewrite(plan) : plan;
  Driver driver(backend, options);
  Explanation explanation(backend.info().device, options.computes);
  Table table = Executor(driver, explanation).run(*rewritten);
  return {.table = std::move(table),
          .device_seconds = driver.finish(),
          .explanation = options.reports ? explanation.text() : ""};
}

}  // namespace vc
