#include "plan/rewrite.h"

#include <algorithm>

#include "ops/cast.h"
#include "plan/join_order.h"
#include "plan/sharing.h"

namespace vc {
namespace {

// A rewrite keeps names and types, so the node need not be checked again.
PlanPtr rebuilt(const Plan::Node& node, PlanPtr input, const Schema& schema) {
  return make_plan(node, {std::move(input)}, schema);
}

// A filter on its way down a plan.
struct Sinking {
  std::vector<ExprPtr> exprs;
  std::function<Plan::Node(std::vector<ExprPtr>)> node;
  bool passes_joins = true;

  [[nodiscard]] bool can_fail() const { return std::ranges::any_of(exprs, &Expr::can_fail); }

  // The same over other columns, or nothing if `source` gives null for one that it reads.
  [[nodiscard]] std::optional<Sinking> over(
      const std::function<ExprPtr(const std::string&)>& source) const {
    Sinking moved = *this;
    for (ExprPtr& expr : moved.exprs) {
      expr = with_columns_replaced(expr, source);
      if (!expr) {
        return std::nullopt;
      }
    }
    return moved;
  }
};

// The input column that one of the expressions passes on as the plan's column `name`, else null.
ExprPtr source_of(const std::string& name, const Plan& plan, std::span<const ExprPtr> exprs) {
  const std::size_t index = plan.schema.index_of(name);
  const Expr* source = index < exprs.size() ? &without_alias(exprs[index]) : nullptr;
  return source != nullptr && source->kind == ExprKind::Column ? column_expr(source->name)
                                                               : nullptr;
}

PlanPtr sunk(const Sinking& filter, const Plan& plan);

// The plan with the filter as far down in it as is useful, if only on top.
PlanPtr filtered(const Sinking& filter, const PlanPtr& plan) {
  const PlanPtr deeper = sunk(filter, *plan);
  return deeper ? deeper : rebuilt(filter.node(filter.exprs), plan, plan->schema);
}

// A side's rows can be dropped before the join unless nulls may stand in for them after it.
PlanPtr sunk_into_join(const Sinking& filter, const Plan& plan, const Join& join) {
  for (const Side side : {Side::Left, Side::Right}) {
    const std::vector<Field>& fields = plan.input(side)->schema.fields;
    const bool may_be_null = join.keeps_unmatched(opposite(side));
    const bool comes_out = side == Side::Left || !join.only_filters();
    if (comes_out && !may_be_null && filter.over([&](const std::string& name) {
          return std::ranges::count(fields, name, &Field::name) != 0 ? column_expr(name) : nullptr;
        })) {
      std::vector<PlanPtr> inputs = plan.inputs;
      inputs[static_cast<std::size_t>(side)] = filtered(filter, plan.input(side));
      return make_plan(plan.node, std::move(inputs), plan.schema);
    }
  }
  return nullptr;
}

// The plan with the filter before a costly step in it, or null if it cannot get there. It passes no
// aggregate, which would see fewer rows. What can fail must not see rows that a step removes.
PlanPtr sunk(const Sinking& filter, const Plan& plan) {
  if (!plan.is_costly) {
    return nullptr;
  }
  PlanPtr input;
  if (const auto* sort = std::get_if<Sort>(&plan.node)) {
    input = sort->limit || has_aggregates(sort->keys) ? nullptr : filtered(filter, plan.inputs[0]);
  } else if (const auto* other = std::get_if<Filter>(&plan.node)) {
    const bool passes = !filter.can_fail() && other->predicate->aggregate_depth == 0;
    input = passes ? sunk(filter, plan.input()) : nullptr;
  } else if (const auto* project = std::get_if<Project>(&plan.node)) {
    const auto below =
        filter.over([&](const std::string& name) { return source_of(name, plan, project->exprs); });
    const bool passes = below && !project->is_one_row && !has_aggregates(project->exprs);
    input = passes ? sunk(*below, plan.input()) : nullptr;
  } else if (const auto* group_by = std::get_if<GroupBy>(&plan.node)) {
    // The rows of a group may differ in the sign of a zero.
    const auto below = filter.over([&](const std::string& name) {
      return plan.schema.field(name).type.is_float() ? nullptr
                                                     : source_of(name, plan, group_by->keys);
    });
    input = below && !has_aggregates(group_by->keys) ? filtered(*below, plan.inputs[0]) : nullptr;
  } else if (const auto* join = std::get_if<Join>(&plan.node)) {
    return filter.passes_joins && !filter.can_fail() ? sunk_into_join(filter, plan, *join)
                                                     : nullptr;
  }
  return input ? rebuilt(plan.node, input, plan.schema) : nullptr;
}

PlanPtr push_filter(const PlanPtr& plan, const Filter& filter) {
  if (filter.predicate->aggregate_depth != 0) {
    return plan;
  }
  PlanPtr result = plan->inputs[0];
  ExprPtr staying;
  for (const ExprPtr& conjunct : conjuncts(filter.predicate)) {
    const bool may_go_first = !staying || !conjunct->can_fail;
    const Sinking sinking{.exprs = {conjunct},
                          .node = [](std::vector<ExprPtr> exprs) { return Filter{exprs[0]}; }};
    if (PlanPtr pushed = may_go_first ? sunk(sinking, *result) : nullptr) {
      result = std::move(pushed);
    } else {
      staying = staying ? call_expr(Function::And, {staying, conjunct}) : conjunct;
    }
  }
  return staying ? rebuilt(Filter{staying}, result, plan->schema) : result;
}

// The plan with the limit on the sort that makes its rows, or null if there is no such sort.
PlanPtr limited(const Plan& plan, std::uint64_t limit) {
  if (const auto* sort = std::get_if<Sort>(&plan.node)) {
    return rebuilt(Sort{.keys = sort->keys, .orders = sort->orders, .limit = limit}, plan.inputs[0],
                   plan.schema);
  }
  const auto* project = std::get_if<Project>(&plan.node);
  const bool keeps_rows = project != nullptr ? !has_aggregates(project->exprs)
                                             : std::holds_alternative<RowIndex>(plan.node);
  const PlanPtr input = keeps_rows ? limited(plan.input(), limit) : nullptr;
  return input ? rebuilt(plan.node, input, plan.schema) : nullptr;
}

PlanPtr push_slice(const PlanPtr& plan, const Slice& slice) {
  const PlanPtr input = slice.offset >= 0 && slice.length <= kMaxRows
                            ? limited(plan->input(), slice.offset + slice.length)
                            : nullptr;
  return input ? rebuilt(slice, input, plan->schema) : plan;
}

bool keeps_order_of(const DataType& source, const DataType& target) {
  return source.is_primitive() && target.is_primitive() &&
         cast_keeps_order(source.primitive, target.primitive);
}

// The input column that an expression gives unchanged or in the same order, else null.
const Expr* order_source(const ExprPtr& aliased, const Schema& input) {
  const Expr& expr = without_alias(aliased);
  const Expr& source = expr.kind == ExprKind::Cast ? *expr.arguments[0] : expr;
  const bool keeps_order =
      source.kind == ExprKind::Column &&
      (&source == &expr || keeps_order_of(input.field(source.name).type, expr.target));
  return keeps_order ? &source : nullptr;
}

// Sorting the narrower column moves fewer bytes in fewer passes.
PlanPtr sort_before_casts(const PlanPtr& plan, Sort sort) {
  const Plan& projection = plan->input();
  const auto* project = std::get_if<Project>(&projection.node);
  if (project == nullptr || !std::ranges::all_of(project->exprs, [&](const ExprPtr& expr) {
        return order_source(expr, projection.input().schema) != nullptr;
      })) {
    return plan;
  }
  for (ExprPtr& key : sort.keys) {
    if (key->kind != ExprKind::Column) {
      return plan;
    }
    const ExprPtr& projected = project->exprs[projection.schema.index_of(key->name)];
    key = column_expr(order_source(projected, projection.input().schema)->name);
  }
  return rebuilt(projection.node, rebuilt(sort, projection.inputs[0], projection.input().schema),
                 projection.schema);
}

// What a join's condition demands of one side alone filters that side, unless its rows come out
// anyway.
PlanPtr push_condition(const PlanPtr& plan) {
  Join join = std::get<Join>(plan->node);
  std::vector<PlanPtr> inputs = plan->inputs;
  std::vector<ExprPtr> staying = conjuncts(join.condition);
  for (const Side side : {Side::Left, Side::Right}) {
    PlanPtr& input = inputs[static_cast<std::size_t>(side)];
    std::erase_if(staying, [&](const ExprPtr& test) {
      const auto own = [&](const std::string& name) {
        return input->schema.has(name) ? column_expr(name) : nullptr;
      };
      if (test->can_fail || join.keeps_unmatched(side) || !with_columns_replaced(test, own)) {
        return false;
      }
      input = rebuilt(Filter{test}, input, input->schema);
      return true;
    });
  }
  join.condition = conjunction(staying);
  return make_plan(std::move(join), std::move(inputs), plan->schema);
}

// The tests that cannot fail go into a filter of their own, below the others, where joins can take
// them.
PlanPtr split_filter(const PlanPtr& plan, const Filter& filter) {
  std::vector<ExprPtr> tests = conjuncts(filter.predicate);
  const auto failing =
      std::ranges::stable_partition(tests, [](const ExprPtr& test) { return !test->can_fail; });
  if (failing.size() == tests.size()) {
    return plan;
  }
  const PlanPtr below =
      rebuilt(Filter{conjunction({tests.begin(), failing.begin()})}, plan->inputs[0], plan->schema);
  return rebuilt(Filter{conjunction(failing)}, below, plan->schema);
}

class Rewriter {
 public:
  PlanPtr operator()(const PlanPtr& plan) {
    if (!plan->is_costly) {
      return plan;
    }
    if (!plan->is<Shared>()) {
      return rewrite_step(plan);
    }
    PlanPtr& once = shared_[plan];
    return once = once ? once : rewrite_step(plan);
  }

 private:
  PlanPtr rewrite_step(PlanPtr plan) {
    if (const auto* filter = std::get_if<Filter>(&plan->node);
        filter != nullptr && filter->predicate->can_fail &&
        filter->predicate->aggregate_depth == 0) {
      plan = split_filter(plan, *filter);
    }
    if (PlanPtr reordered = with_joins_reordered(plan, std::ref(*this))) {
      return reordered;
    }
    if (const auto* join = std::get_if<Join>(&plan->node); join != nullptr && join->condition) {
      plan = push_condition(plan);
    }
    std::vector<PlanPtr> inputs(plan->inputs.size());
    std::ranges::transform(plan->inputs, inputs.begin(), std::ref(*this));
    const PlanPtr result = make_plan(plan->node, std::move(inputs), plan->schema);
    if (const auto* filter = std::get_if<Filter>(&plan->node)) {
      return push_filter(result, *filter);
    }
    if (const auto* slice = std::get_if<Slice>(&plan->node)) {
      return push_slice(result, *slice);
    }
    const auto* sort = std::get_if<Sort>(&plan->node);
    return sort != nullptr ? sort_before_casts(result, *sort) : result;
  }

  std::map<PlanPtr, PlanPtr> shared_;
};

}  // namespace

PlanPtr rewrite(const PlanPtr& plan) {
  return Rewriter()(with_parts_shared(plan));
}

PlanPtr with_filter_before_sort(
    const Plan& plan,
    std::vector<ExprPtr> keys,
    const std::function<KeyFilter(const Sort&, std::vector<ExprPtr>)>& make) {
  PlanPtr input;
  if (const auto* sort = std::get_if<Sort>(&plan.node);
      sort != nullptr && !sort->limit && std::ranges::all_of(sort->keys, is_column)) {
    input = rebuilt(make(*sort, std::move(keys)), plan.inputs[0], plan.schema);
  } else if (const auto* project = std::get_if<Project>(&plan.node);
             project != nullptr && std::ranges::all_of(project->exprs, is_column)) {
    for (ExprPtr& key : keys) {
      key = source_of(key->name, plan, project->exprs);
    }
    input = with_filter_before_sort(plan.input(), std::move(keys), make);
  }
  return input ? rebuilt(plan.node, input, plan.schema) : nullptr;
}

PlanPtr with_key_filter(const PlanPtr& plan, const KeyFilter& filter, bool is_selective) {
  const Sinking sinking{.exprs = filter.keys,
                        .node =
                            [&](std::vector<ExprPtr> keys) {
                              return KeyFilter{.keys = std::move(keys),
                                               .may_stay = filter.may_stay,
                                               .reason = filter.reason};
                            },
                        .passes_joins = is_selective};
  const PlanPtr pushed = sinking.can_fail() ? nullptr : sunk(sinking, *plan);
  return pushed ? pushed : plan;
}

}  // namespace vc
