#include "plan/lower.h"

#include <algorithm>

#include "ops/cast.h"
#include "ops/keys.h"
#include "plan/flow.h"
#include "plan/lower_call.h"
#include "plan/lower_cast.h"
#include "plan/lower_exact.h"

namespace vc {
namespace {

struct Inference {
  std::vector<DataType> types;
  bool has_checks = false;
};

Inference infer(const Schema& schema, std::span<const ExprPtr> exprs) {
  Program program;
  Scope scope;
  // Most of a wide projection only passes columns on.
  for (const ExprPtr& root : exprs) {
    if (is_column(root)) {
      continue;
    }
    visit_nodes(*root, [&](const Expr& expr) {
      if (expr.kind == ExprKind::Column && !scope.contains({.name = expr.name})) {
        add_to_scope(scope, expr.name, Typed::unknown(program, schema.field(expr.name).type));
      }
    });
  }
  Lowering lowering(program, scope, [&](const Expr& aggregate) {
    return Typed::unknown(program,
                          aggregate_type(aggregate.aggregate, lowering.input_of(aggregate).type));
  });
  Inference inference;
  for (const ExprPtr& expr : exprs) {
    inference.types.push_back(is_column(expr) ? schema.field(without_alias(expr).name).type
                                              : lowering.value(*expr).type);
  }
  inference.has_checks = !program.checks().empty();
  return inference;
}

}  // namespace

Lowering::Lowering(Flow& flow, Aggregates aggregates)
    : program_(flow.program),
      scope_(flow.scope),
      flow_(&flow),
      aggregates_(std::move(aggregates)) {}

Typed Lowering::value(const Expr& expr, Guard guard) {
  return operand(expr, guard).lowered(program_);
}

std::vector<Typed> Lowering::values(std::span<const ExprPtr> exprs) {
  std::vector<Typed> results(exprs.size());
  std::ranges::transform(exprs, results.begin(), [&](const ExprPtr& expr) { return value(*expr); });
  return results;
}

ValueId Lowering::condition(const Expr& expr, Guard guard) {
  return program_.convert(value(expr, guard).id, Type::Bool);
}

Typed Lowering::input_of(const Expr& aggregate) {
  return aggregate.arguments.empty() ? Typed::primitive(program_, program_.always_true())
                                     : value(*aggregate.arguments[0]);
}

Operand Lowering::operand(const Expr& expr, Guard guard) {
  switch (expr.kind) {
    case ExprKind::Literal:
      return {.literal = expr.literals[0]};
    case ExprKind::Column:
      return {.value = find_in_scope(scope_, expr.name)};
    case ExprKind::Alias:
    case ExprKind::Formula:
      return operand(*expr.arguments.back(), guard);
    default:
      break;
  }
  if (const auto known = computed_.find(&expr); known != computed_.end()) {
    return {.value = known->second};
  }
  if (const auto known = checked_.find({&expr, guard}); known != checked_.end()) {
    ++checked_uses_;
    return {.value = known->second};
  }
  const std::size_t checks = program_.checks().size() + checked_uses_;
  const Typed result = compute(expr, guard);
  if (expr.kind != ExprKind::Aggregate && program_.checks().size() + checked_uses_ != checks) {
    checked_.emplace(std::pair(&expr, guard), result);
  } else {
    computed_.emplace(&expr, result);
  }
  return {.value = result};
}

Typed Lowering::compute(const Expr& expr, Guard guard) {
  const Site site{.program = program_, .flow = flow_, .expr = expr, .guard = guard};
  if (expr.kind == ExprKind::Aggregate) {
    return aggregates_(expr);
  }
  if (expr.kind == ExprKind::Deviation) {
    const ValueId number = decimal_as_real(program_, value(*expr.arguments[0], guard)).id;
    return Typed::primitive(program_, deviation(number, value(*expr.arguments[1], guard).id));
  }
  if (expr.kind == ExprKind::IsIn) {
    return Typed::primitive(program_, lower_membership(site, value(*expr.arguments[0], guard)));
  }
  if (expr.kind == ExprKind::Cast) {
    return lower_typed_cast(site, value(*expr.arguments[0], guard));
  }
  if (expr.kind == ExprKind::Wrap) {
    return lower_wrap(site, value(*expr.arguments[0], guard));
  }
  if (expr.kind == ExprKind::Quotient) {
    const Typed dividend = value(*expr.arguments[0], guard);
    return exact_quotient(site, dividend, value(*expr.arguments[1], guard));
  }
  std::vector<Operand> operands;
  for (const ExprPtr& argument : expr.arguments) {
    const bool is_branch =
        expr.function == Function::IfElse && !operands.empty() && operands[0].type().is_primitive();
    operands.push_back(
        operand(*argument, is_branch && !argument->arguments.empty()
                               ? branch_guard(guard, operands[0], operands.size() == 1)
                               : guard));
  }
  return lower_call(site, std::move(operands));
}

Guard Lowering::branch_guard(Guard guard, const Operand& condition, bool when_true) {
  const ValueId is_true = program_.apply(
      Function::FillNull, program_.convert(condition.lowered(program_).id, Type::Bool), 0);
  const ValueId is_taken = when_true ? is_true : program_.apply(Function::Not, {is_true});
  return guard ? program_.apply(Function::And, {*guard, is_taken}) : is_taken;
}

// The formulas that use it allow for a mean that is not exact, as long as all rows have the same.
ValueId Lowering::deviation(ValueId number, ValueId mean) {
  constexpr Int128 kExact = Int128{1} << 53;
  const Value value = program_[number];
  if (!is_integer(value.type) || Range{.min = -kExact, .max = kExact}.contains(value.range)) {
    return program_.apply(Function::Subtract, {program_.convert(number, Type::Float64), mean});
  }
  const Cast whole = lower_cast(program_, mean, value.type);
  const ValueId centre =
      program_.apply(Function::IfElse, {whole.fits.value_or(program_.always_true()), whole.value,
                                        program_.number(value.type, value.range.max)});
  const auto distance = [&](ValueId high, ValueId low) {
    return program_.convert(
        program_.apply(Function::Subtract, {lower_word(program_, high), lower_word(program_, low)}),
        Type::Float64);
  };
  return program_.apply(
      Function::IfElse,
      {program_.apply(Function::Less, {number, centre}),
       program_.apply(Function::Negate, {distance(centre, number)}), distance(number, centre)});
}

std::vector<DataType> infer_types(const Schema& schema, std::span<const ExprPtr> exprs) {
  return infer(schema, exprs).types;
}

ExprPtr with_failures_known(const Schema& schema, const ExprPtr& expr) {
  if (!infer(schema, {&expr, 1}).has_checks) {
    return expr;
  }
  std::vector<ExprPtr> operands = conjuncts(expr);
  for (ExprPtr& operand : operands) {
    Expr marked = *operand;
    marked.may_overflow = infer(schema, {&operand, 1}).has_checks;
    operand = make_expr(std::move(marked));
  }
  return conjunction(operands);
}

}  // namespace vc
