#include "plan/stream/reduction.h"

#include <algorithm>

#include "plan/lower.h"

namespace vc {
namespace {

// The aggregates that parts compute, and what those over the whole become.
class PartialAggregates {
 public:
  explicit PartialAggregates(const Schema& input) : input_(input) {}

  std::vector<ExprPtr> of_part;
  std::vector<ExprPtr> merged;

  // The same over partial results, or null if an aggregate in it has none.
  ExprPtr split(const ExprPtr& expr) {
    if (expr->aggregate_depth == 0) {
      return expr;
    }
    if (expr->kind == ExprKind::Aggregate) {
      return expr->aggregate_depth == 1 ? split_aggregate(*expr) : nullptr;
    }
    Expr copy = *expr;
    for (ExprPtr& argument : copy.arguments) {
      argument = split(argument);
      if (!argument) {
        return nullptr;
      }
    }
    return make_expr(std::move(copy));
  }

  // Gives the aggregate that merges the new partial one.
  ExprPtr add(Aggregate aggregate, const ExprPtr& input) {
    const ExprPtr own = aggregate_expr(aggregate, input);
    auto known = std::ranges::find_if(
        of_part, [&](const ExprPtr& each) { return is_same(without_alias(each), *own); });
    if (known == of_part.end()) {
      const std::string name = fmt::format("{} of part, #{}", to_string(*own), of_part.size());
      const bool counts = aggregate == Aggregate::Count || aggregate == Aggregate::Len;
      const ExprPtr total = aggregate_expr(counts ? Aggregate::Sum : aggregate, column_expr(name));
      const ExprPtr zero = literal_expr(Scalar::from_bits(Type::Int64, 0));
      merged.push_back(
          alias_expr(counts ? call_expr(Function::FillNull, {total, zero}) : total, name));
      known = of_part.insert(known, alias_expr(own, name));
    }
    return merged[known - of_part.begin()]->arguments[0];
  }

 private:
  ExprPtr split_aggregate(const Expr& expr) {
    const ExprPtr input = expr.arguments.empty() ? nullptr : expr.arguments[0];
    if (expr.aggregate >= Aggregate::NUnique) {
      return nullptr;
    }
    if (expr.aggregate != Aggregate::Sum && expr.aggregate != Aggregate::Mean) {
      return add(expr.aggregate, input);
    }
    // A part's total of integers may be too large although the whole's is not.
    const DataType type = infer_types(input_, expr.arguments)[0];
    const ExprPtr total =
        add(Aggregate::Sum,
            type.is_integer() ? cast_expr(input, DataType::decimal(kMostDigits, 0), false) : input);
    const ExprPtr result = cast_expr(total, aggregate_type(expr.aggregate, type), true);
    return expr.aggregate == Aggregate::Sum
               ? result
               : call_expr(Function::Divide, {result, add(Aggregate::Count, input)});
  }

  const Schema& input_;
};

// A select of one row is a group-by without keys.
std::optional<Reduction> aggregation(const Plan& step, const GroupBy& node, const Names& needed) {
  const std::span<const Field> fields = step.schema.fields;
  PartialAggregates partial(step.input().schema);
  Schema schema{.fields = {fields.begin(), fields.begin() + std::ssize(node.keys)}};
  std::vector<ExprPtr> results;
  for (std::size_t i = 0; i < node.aggregates.size(); ++i) {
    if (const Field& field = fields[node.keys.size() + i]; needed.contains(field.name)) {
      schema.fields.push_back(field);
      results.push_back(partial.split(node.aggregates[i]));
    }
  }
  if (has_aggregates(node.keys) || std::ranges::count(results, nullptr) != 0) {
    return std::nullopt;
  }
  if (node.keys.empty()) {
    // A part without rows must not give a first or a last.
    const ExprPtr rows = partial.add(Aggregate::Len, nullptr)->arguments[0]->arguments[0];
    const ExprPtr has_rows =
        call_expr(Function::Greater, {rows, literal_expr(Scalar::from_bits(Type::Int64, 0))});
    const auto select = [=](const std::vector<ExprPtr>& exprs, const PlanPtr& input) {
      return filter_plan(select_plan(input, exprs), has_rows);
    };
    return Reduction{.of_part = std::bind_front(select, partial.of_part),
                     .merge = std::bind_front(select, partial.merged),
                     .finish = [=](const PlanPtr& input) {
                       return make_plan(Project{.exprs = results, .is_one_row = true}, {input},
                                        schema);
                     }};
  }
  GroupBy of_part{
      .keys = {}, .aggregates = partial.of_part, .maintains_order = node.maintains_order};
  GroupBy merge{.keys = {}, .aggregates = partial.merged, .maintains_order = node.maintains_order};
  for (const ExprPtr& key : node.keys) {
    const std::string name = fmt::format("key #{}", merge.keys.size());
    of_part.keys.push_back(alias_expr(key, name));
    merge.keys.push_back(column_expr(name));
  }
  GroupBy finish = merge;
  finish.aggregates = results;
  return Reduction{
      .of_part = [=](const PlanPtr& input) { return group_by_plan(input, of_part); },
      .merge = [=](const PlanPtr& input) { return group_by_plan(input, merge); },
      .finish = [=](const PlanPtr& input) { return make_plan(finish, {input}, schema); }};
}

// For a step that picks rows, and picks the same if it has been applied to parts of them before.
Reduction picking(const PlanPtr& step,
                  const Names& needed,
                  const Plan::Node& in_order,
                  std::optional<std::uint64_t> limit) {
  const auto pick = [=](const Plan::Node& node, const PlanPtr& input) {
    const PlanPtr picked = make_plan(node, {input}, input->schema);
    return limit ? slice_plan(picked, 0, *limit) : picked;
  };
  return {
      .of_part = [=, names = needed_of_input(*step, needed)](
                     const PlanPtr& input) { return pick(in_order, only_columns(input, names)); },
      .merge = std::bind_front(pick, in_order),
      .finish = std::bind_front(pick, step->node)};
}

}  // namespace

std::optional<Reduction> reduction_of(const PlanPtr& step,
                                      const Names& needed,
                                      std::optional<std::uint64_t> limit) {
  if (const auto* group_by = std::get_if<GroupBy>(&step->node)) {
    return aggregation(*step, *group_by, needed);
  }
  if (const auto* project = std::get_if<Project>(&step->node);
      project != nullptr && project->is_one_row) {
    return aggregation(*step, {.keys = {}, .aggregates = project->exprs}, needed);
  }
  if (const auto* sort = std::get_if<Sort>(&step->node);
      sort != nullptr && limit && !has_aggregates(sort->keys)) {
    return picking(step, needed, *sort, limit);
  }
  if (const auto* unique = std::get_if<Unique>(&step->node);
      unique != nullptr && unique->keep != Keep::None) {
    return picking(step, needed, *unique, std::nullopt);
  }
  if (const auto* head = std::get_if<GroupHead>(&step->node)) {
    return picking(step, needed, GroupHead{.keys = head->keys, .rows = head->rows}, std::nullopt);
  }
  return std::nullopt;
}

PlanPtr only_columns(const PlanPtr& plan, const Names& names) {
  Project project;
  Schema schema;
  for (const Field& field : plan->schema.fields) {
    if (names.contains(field.name)) {
      project.exprs.push_back(column_expr(field.name));
      schema.fields.push_back(field);
    }
  }
  return make_plan(std::move(project), {plan}, std::move(schema));
}

}  // namespace vc
