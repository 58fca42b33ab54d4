#include "plan/rewrite.h"

#include <algorithm>

#include "ops/cast.h"

namespace vc {
namespace {

// A rewrite keeps names and types, so the node need not be checked again.
PlanPtr rebuilt(const Plan::Node& node, PlanPtr input, const Schema& schema) {
  const std::uint32_t depth = input->depth + 1;
  return std::make_shared<const Plan>(
      Plan{.node = node, .input = std::move(input), .schema = schema, .depth = depth});
}

bool has_aggregates(std::span<const ExprPtr> exprs) {
  return std::ranges::any_of(exprs, [](const ExprPtr& expr) { return expr->aggregate_depth != 0; });
}

// The same expression over a projection's input, or null if it reads a computed column.
ExprPtr before_projection(const ExprPtr& expr, const Plan& projection) {
  if (expr->kind == ExprKind::Column) {
    const Expr& source = without_alias(
        std::get<Project>(projection.node).exprs[projection.schema.index_of(expr->name)]);
    return source.kind == ExprKind::Column ? column_expr(source.name) : nullptr;
  }
  Expr copy = *expr;
  for (ExprPtr& argument : copy.arguments) {
    argument = before_projection(argument, projection);
    if (!argument) {
      return nullptr;
    }
  }
  return make_expr(std::move(copy));
}

// The plan with the predicate applied before a sort in it, or null if it cannot get there. It
// passes no aggregate, which would see fewer rows.
PlanPtr filter_before_sort(const ExprPtr& predicate, const Plan& plan) {
  PlanPtr input;
  if (const auto* sort = std::get_if<Sort>(&plan.node);
      sort != nullptr && !has_aggregates(sort->keys)) {
    input = filter_before_sort(predicate, *plan.input);
    input = input ? input : rebuilt(Filter{predicate}, plan.input, plan.input->schema);
  } else if (const auto* filter = std::get_if<Filter>(&plan.node)) {
    // What can fail must not see the rows that this filter removes.
    if (!predicate->can_fail && filter->predicate->aggregate_depth == 0) {
      input = filter_before_sort(predicate, *plan.input);
    }
  } else if (const auto* project = std::get_if<Project>(&plan.node)) {
    if (!project->is_one_row && !has_aggregates(project->exprs)) {
      const ExprPtr renamed = before_projection(predicate, plan);
      input = renamed ? filter_before_sort(renamed, *plan.input) : nullptr;
    }
  }
  return input ? rebuilt(plan.node, input, plan.schema) : nullptr;
}

PlanPtr push_filter(const PlanPtr& plan, const Filter& filter) {
  if (filter.predicate->aggregate_depth != 0) {
    return plan;
  }
  PlanPtr result = plan->input;
  ExprPtr staying;
  for (const ExprPtr& conjunct : conjuncts(filter.predicate)) {
    const bool may_go_first = !staying || !conjunct->can_fail;
    if (PlanPtr pushed = may_go_first ? filter_before_sort(conjunct, *result) : nullptr) {
      result = std::move(pushed);
    } else {
      staying = staying ? call_expr(Function::And, {staying, conjunct}) : conjunct;
    }
  }
  return staying ? rebuilt(Filter{staying}, result, plan->schema) : result;
}

// The input column that an expression gives unchanged or in the same order, else null.
const Expr* order_source(const ExprPtr& aliased, const Schema& input) {
  const Expr& expr = without_alias(aliased);
  const Expr& source = expr.kind == ExprKind::Cast ? *expr.arguments[0] : expr;
  const bool keeps_order =
      source.kind == ExprKind::Column &&
      (&source == &expr || cast_keeps_order(input.field(source.name).type, expr.target));
  return keeps_order ? &source : nullptr;
}

// Sorting the narrower column moves fewer bytes in fewer passes.
PlanPtr sort_before_casts(const PlanPtr& plan, Sort sort) {
  const Plan& projection = *plan->input;
  const auto* project = std::get_if<Project>(&projection.node);
  if (project == nullptr || !std::ranges::all_of(project->exprs, [&](const ExprPtr& expr) {
        return order_source(expr, projection.input->schema) != nullptr;
      })) {
    return plan;
  }
  for (ExprPtr& key : sort.keys) {
    if (key->kind != ExprKind::Column) {
      return plan;
    }
    const ExprPtr& projected = project->exprs[projection.schema.index_of(key->name)];
    key = column_expr(order_source(projected, projection.input->schema)->name);
  }
  return rebuilt(projection.node, rebuilt(sort, projection.input, projection.input->schema),
                 projection.schema);
}

bool has_sort(const Plan* plan) {
  while (plan != nullptr && !std::holds_alternative<Sort>(plan->node)) {
    plan = plan->input.get();
  }
  return plan != nullptr;
}

}  // namespace

PlanPtr rewrite(const PlanPtr& plan) {
  if (!has_sort(plan.get())) {
    return plan;
  }
  const PlanPtr result = rebuilt(plan->node, rewrite(plan->input), plan->schema);
  if (const auto* filter = std::get_if<Filter>(&plan->node)) {
    return push_filter(result, *filter);
  }
  const auto* sort = std::get_if<Sort>(&plan->node);
  return sort != nullptr ? sort_before_casts(result, *sort) : result;
}

}  // namespace vc
