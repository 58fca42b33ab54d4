#include "plan/estimate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/strings.h"

namespace vc {
namespace {

using enum Function;

constexpr double kPatternShare = 0.1;
constexpr double kUnknownShare = 1.0 / 3;

// The table's column whose values the plan's column has, or null.
const Column* origin_of(const Plan& plan, const Expr& expr) {
  if (expr.kind == ExprKind::Alias || expr.kind == ExprKind::Cast) {
    return origin_of(plan, *expr.arguments[0]);
  }
  if (expr.kind != ExprKind::Column) {
    return nullptr;
  }
  const std::size_t index = plan.schema.index_of(expr.name);
  if (const auto* scan = std::get_if<Scan>(&plan.node)) {
    return &scan->columns[index];
  }
  if (const auto* project = std::get_if<Project>(&plan.node)) {
    return origin_of(plan.input(), *project->exprs[index]);
  }
  if (const auto* group_by = std::get_if<GroupBy>(&plan.node)) {
    return index < group_by->keys.size() ? origin_of(plan.input(), *group_by->keys[index])
                                         : nullptr;
  }
  const auto input = std::ranges::find_if(
      plan.inputs, [&](const PlanPtr& each) { return each->schema.has(expr.name); });
  return input != plan.inputs.end() ? origin_of(**input, expr) : nullptr;
}

// How many values the keys can have together, whatever filters have dropped.
double domain_of(const Plan& plan, std::span<const ExprPtr> keys) {
  double values = 1;
  double most = 1;
  for (const ExprPtr& key : keys) {
    const Column* column = origin_of(plan, *key);
    const double rows = column != nullptr ? static_cast<double>(column->rows) : plan.estimated_rows;
    const bool is_counted = column != nullptr && !is_float(column->type);
    values *= is_counted ? std::min(rows, static_cast<double>(column->statistics.range.span()) + 1)
                         : rows;
    most = std::max(most, rows);
  }
  return std::clamp(values, 1.0, most);
}

// Of the rows, those below the literal, if values are spread evenly over their range.
double share_below(const Plan& plan, const Expr& column, const Literal& literal) {
  const Column* origin = column.kind == ExprKind::Column ? origin_of(plan, column) : nullptr;
  if (origin == nullptr || !has_range(origin->type) || origin->strings || origin->high) {
    return kUnknownShare;
  }
  const double value =
      literal.type.is_float() ? literal.scalar.real : static_cast<double>(literal.scalar.integer);
  const double units =
      value * std::pow(10.0, plan.schema.field(column.name).type.scale - literal.type.scale);
  const Range range = origin->statistics.range;
  const double share =
      (units - static_cast<double>(range.min)) / (static_cast<double>(range.span()) + 1);
  return std::isnan(share) ? 0 : std::clamp(share, 0.001, 0.999);
}

double estimate_join(const Plan& plan, const Join& join) {
  const double left = plan.input(Side::Left)->estimated_rows;
  const double right = plan.input(Side::Right)->estimated_rows;
  const double pairs = estimate_pairs(*plan.input(Side::Left), *plan.input(Side::Right), join);
  if (join.only_filters()) {
    return join.kind == JoinKind::Semi ? std::min(left, pairs) : left / 2;
  }
  return std::max({pairs, join.keeps_unmatched(Side::Left) ? left : 0,
                   join.keeps_unmatched(Side::Right) ? right : 0});
}

}  // namespace

double share_kept(const Plan& plan, const Expr& test) {
  const auto share_of = [&](std::size_t i) { return share_kept(plan, *test.arguments[i]); };
  const auto share_equal = [&](std::size_t i) {
    return 1 / domain_of(plan, {&test.arguments[i], 1});
  };
  if (test.kind == ExprKind::IsIn) {
    return std::min(1.0, static_cast<double>(test.literals.size()) * share_equal(0));
  }
  if (test.kind != ExprKind::Call) {
    return 0.5;
  }
  if (test.function == And || test.function == Or) {
    return test.function == And ? share_of(0) * share_of(1)
                                : 1 - ((1 - share_of(0)) * (1 - share_of(1)));
  }
  if (test.function == Not) {
    return 1 - share_of(0);
  }
  if (info(test.function).signature != Signature::Comparison) {
    return test.function == IsNotNull ? 1 - kPatternShare : kPatternShare;
  }
  const std::size_t column = test.arguments[0]->kind == ExprKind::Literal ? 1 : 0;
  if (test.function == Equal || test.function == NotEqual) {
    return test.function == Equal ? share_equal(column) : 1 - share_equal(column);
  }
  const Expr& limit = *test.arguments[1 - column];
  if (limit.kind != ExprKind::Literal) {
    return 0.5;
  }
  const double below = share_below(plan, *test.arguments[column], limit.literals[0]);
  return (test.function == Less || test.function == LessEqual) == (column == 0) ? below : 1 - below;
}

// The side with fewer possible keys is taken to have all that the other refers to.
double estimate_pairs(const Plan& left, const Plan& right, const Join& join) {
  const double keys = std::min(domain_of(left, join.keys_of(Side::Left)),
                               domain_of(right, join.keys_of(Side::Right)));
  return std::min(left.estimated_rows * right.estimated_rows / keys, 1e30);
}

double estimate_rows(const Plan& plan) {
  if (const auto* scan = std::get_if<Scan>(&plan.node)) {
    return static_cast<double>(scan->rows);
  }
  if (const auto* gather = std::get_if<Gather>(&plan.node)) {
    return static_cast<double>(gather->indices.rows);
  }
  const double rows = plan.input().estimated_rows;
  if (const auto* filter = std::get_if<Filter>(&plan.node)) {
    return rows * share_kept(plan.input(), *filter->predicate);
  }
  if (const auto* slice = std::get_if<Slice>(&plan.node)) {
    return std::min(rows, static_cast<double>(slice->length));
  }
  if (const auto* project = std::get_if<Project>(&plan.node)) {
    return project->is_one_row ? 1 : rows;
  }
  if (const auto* group_by = std::get_if<GroupBy>(&plan.node)) {
    return std::min(rows, domain_of(plan.input(), group_by->keys));
  }
  if (const auto* join = std::get_if<Join>(&plan.node)) {
    return estimate_join(plan, *join);
  }
  if (plan.is<Concat>()) {
    return std::transform_reduce(plan.inputs.begin(), plan.inputs.end(), 0.0, std::plus(),
                                 [](const PlanPtr& input) { return input->estimated_rows; });
  }
  return plan.is<RowIndex, Sort, Shared>() ? rows : rows / 2;
}

}  // namespace vc
