#include "plan/lower.h"

#include <algorithm>
#include <set>

#include "ops/cast.h"
#include "ops/keys.h"

namespace vc {

ValueId Lowering::value(const Expr& expr, Guard guard) {
  return value_of(program_, operand(expr, guard));
}

std::vector<ValueId> Lowering::values(std::span<const ExprPtr> exprs) {
  std::vector<ValueId> results(exprs.size());
  std::ranges::transform(exprs, results.begin(), [&](const ExprPtr& expr) { return value(*expr); });
  return results;
}

ValueId Lowering::input_of(const Expr& aggregate) {
  return aggregate.arguments.empty() ? program_.always_true() : value(*aggregate.arguments[0]);
}

Operand Lowering::operand(const Expr& expr, Guard guard) {
  switch (expr.kind) {
    case ExprKind::Literal:
      return {.literal = expr.literals.data()};
    case ExprKind::Column:
      return {.value = scope_.at(expr.name)};
    case ExprKind::Alias:
    case ExprKind::Formula:
      return operand(*expr.arguments.back(), guard);
    default:
      break;
  }
  const bool is_guarded = expr.can_fail && expr.kind != ExprKind::Aggregate;
  const std::pair key(&expr, is_guarded ? guard : std::nullopt);
  if (const auto known = computed_.find(key); known != computed_.end()) {
    return {.value = known->second};
  }
  const ValueId result = compute(expr, key.second);
  computed_.emplace(key, result);
  return {.value = result};
}

ValueId Lowering::compute(const Expr& expr, Guard guard) {
  if (expr.kind == ExprKind::Aggregate) {
    return aggregates_(expr);
  }
  if (expr.kind == ExprKind::Deviation) {
    const ValueId number = value(*expr.arguments[0], guard);
    return deviation(number, value(*expr.arguments[1], guard));
  }
  if (expr.kind == ExprKind::IsIn) {
    return lower_is_in(program_, value(*expr.arguments[0], guard), expr.literals);
  }
  if (expr.kind == ExprKind::Cast) {
    return cast(expr, value(*expr.arguments[0], guard), guard);
  }
  std::vector<Operand> operands;
  for (const ExprPtr& argument : expr.arguments) {
    const bool is_branch = expr.function == Function::IfElse && !operands.empty();
    operands.push_back(
        operand(*argument, is_branch && argument->can_fail
                               ? branch_guard(guard, operands[0], operands.size() == 1)
                               : guard));
  }
  return lower_call(program_, expr, operands);
}

ValueId Lowering::within(Guard guard, ValueId condition) {
  return guard ? program_.call(Function::And, Type::Bool, {*guard, condition}) : condition;
}

Lowering::Guard Lowering::branch_guard(Guard guard, const Operand& condition, bool when_true) {
  const ValueId is_true =
      program_.call(Function::FillNull, Type::Bool,
                    {program_.convert(value_of(program_, condition), Type::Bool),
                     program_.constant(Scalar::of_bool(false))});
  return within(guard, when_true ? is_true : program_.call(Function::Not, Type::Bool, {is_true}));
}

ValueId Lowering::cast(const Expr& expr, ValueId source, Guard guard) {
  const Expr& input = *expr.arguments[0];
  if (!can_cast(program_[source].type, expr.target)) {
    fail(ErrorKind::TypeMismatch, "there is no cast from {} to {} for '{}'", program_[source].type,
         expr.target, to_string(input));
  }
  const auto [converted, fits] = lower_cast(program_, source, expr.target);
  if (!fits) {
    return converted;
  }
  const ValueId checked =
      expr.strict ? program_.check(
                        converted, within(guard, program_.call(Function::Not, Type::Bool, {*fits})),
                        {.kind = ErrorKind::Overflow,
                         .culprit = source,
                         .before = "cannot cast the value ",
                         .after = fmt::format(" of '{}' to {}", to_string(input), expr.target)})
                  : program_.call(Function::NullUnless, expr.target, {converted, *fits});
  if (!has_range(program_[source].type)) {
    return checked;
  }
  return program_.bounded(checked, program_[source].range.clamped(full_range(expr.target)));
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

std::vector<std::vector<const Expr*>> aggregate_rounds(std::span<const ExprPtr> exprs) {
  std::vector<std::vector<const Expr*>> rounds;
  std::set<const Expr*> seen;
  for (const ExprPtr& root : exprs) {
    if (root->aggregate_depth == 0) {
      continue;
    }
    rounds.resize(std::max<std::size_t>(rounds.size(), root->aggregate_depth));
    visit_nodes(*root, [&](const Expr& expr) {
      if (expr.kind == ExprKind::Aggregate && seen.insert(&expr).second) {
        rounds[expr.aggregate_depth - 1].push_back(&expr);
      }
    });
  }
  return rounds;
}

std::vector<Type> infer_types(const Schema& schema, std::span<const ExprPtr> exprs) {
  Program program;
  Scope scope;
  for (const ExprPtr& root : exprs) {
    visit_nodes(*root, [&](const Expr& expr) {
      if (expr.kind == ExprKind::Column && !scope.contains(expr.name)) {
        const Type type = schema.field(expr.name).type;
        scope[expr.name] = program.load(static_cast<std::uint32_t>(program.size()),
                                        {.type = type, .statistics = Statistics::unknown(type)});
      }
    });
  }
  Lowering lowering(program, scope, [&](const Expr& aggregate) {
    const ValueId input = lowering.input_of(aggregate);
    return program.constant(Scalar::null(aggregate_type(aggregate.aggregate, program[input].type)));
  });
  std::vector<Type> types;
  for (const ValueId id : lowering.values(exprs)) {
    types.push_back(program[id].type);
  }
  return types;
}

}  // namespace vc
