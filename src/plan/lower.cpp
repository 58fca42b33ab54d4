#include "plan/lower.h"

#include <algorithm>
#include <map>
#include <optional>

#include "ops/cast.h"
#include "ops/keys.h"
#include "plan/lower_call.h"

namespace vc {
namespace {

// The rows for which a branch is taken; absent outside any branch. Only checks depend on it.
using Guard = std::optional<ValueId>;

class Lowering {
 public:
  Lowering(Program& program, const Scope& scope) : program_(program), scope_(scope) {}

  // Runs the aggregates at one depth of nesting together. Those inside them have already run.
  void resolve_aggregates(std::span<const ExprPtr> exprs,
                          std::uint32_t depth,
                          const Reducer& reduce) {
    std::vector<AggregateRequest> requests;
    for (const ExprPtr& root : exprs) {
      visit_nodes(*root, [&](const Expr& expr) {
        if (expr.kind == ExprKind::Aggregate && expr.aggregate_depth == depth &&
            aggregates_.try_emplace(&expr).second) {
          requests.push_back({.expr = &expr,
                              .input = expr.arguments.empty() ? program_.always_true()
                                                              : value(*expr.arguments[0], {})});
        }
      });
    }
    const std::vector<Scalar> results = reduce(requests);
    for (std::size_t i = 0; i < requests.size(); ++i) {
      aggregates_[requests[i].expr] = program_.constant(results[i]);
    }
  }

  ValueId value(const Expr& expr, Guard guard) { return value_of(program_, operand(expr, guard)); }

 private:
  Operand operand(const Expr& expr, Guard guard) {
    switch (expr.kind) {
      case ExprKind::Literal:
        return {.literal = expr.literals.data()};
      case ExprKind::Column:
        return {.value = scope_.at(expr.name)};
      case ExprKind::Aggregate:
        return {.value = aggregates_.at(&expr)};
      case ExprKind::Alias:
        return operand(*expr.arguments[0], guard);
      default:
        break;
    }
    const std::pair key(&expr, expr.can_fail ? guard : std::nullopt);
    if (const auto known = computed_.find(key); known != computed_.end()) {
      return {.value = known->second};
    }
    const ValueId result = compute(expr, key.second);
    computed_.emplace(key, result);
    return {.value = result};
  }

  ValueId compute(const Expr& expr, Guard guard) {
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

  ValueId within(Guard guard, ValueId condition) {
    return guard ? program_.call(Function::And, Type::Bool, {*guard, condition}) : condition;
  }

  Guard branch_guard(Guard guard, const Operand& condition, bool when_true) {
    const ValueId is_true =
        program_.call(Function::FillNull, Type::Bool,
                      {program_.convert(value_of(program_, condition), Type::Bool),
                       program_.constant(Scalar::of_bool(false))});
    return within(guard, when_true ? is_true : program_.call(Function::Not, Type::Bool, {is_true}));
  }

  ValueId cast(const Expr& expr, ValueId source, Guard guard) {
    const Expr& input = *expr.arguments[0];
    if (!can_cast(program_[source].type, expr.target)) {
      fail(ErrorKind::TypeMismatch, "there is no cast from {} to {} for '{}'",
           program_[source].type, expr.target, to_string(input));
    }
    const auto [converted, fits] = lower_cast(program_, source, expr.target);
    if (!fits) {
      return converted;
    }
    const ValueId checked =
        expr.strict
            ? program_.check(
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

  Program& program_;
  const Scope& scope_;
  std::map<const Expr*, ValueId> aggregates_;
  std::map<std::pair<const Expr*, Guard>, ValueId> computed_;
};

}  // namespace

std::vector<ValueId> lower_expressions(Program& program,
                                       const Scope& scope,
                                       std::span<const ExprPtr> exprs,
                                       const Reducer& reduce) {
  Lowering lowering(program, scope);
  std::uint32_t deepest = 0;
  for (const ExprPtr& expr : exprs) {
    deepest = std::max(deepest, expr->aggregate_depth);
  }
  for (std::uint32_t depth = 1; depth <= deepest; ++depth) {
    lowering.resolve_aggregates(exprs, depth, reduce);
  }
  std::vector<ValueId> values(exprs.size());
  std::ranges::transform(exprs, values.begin(),
                         [&](const ExprPtr& expr) { return lowering.value(*expr, {}); });
  return values;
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
  const Reducer typed_nulls = [&](std::span<const AggregateRequest> requests) {
    std::vector<Scalar> results;
    for (const AggregateRequest& request : requests) {
      results.push_back(
          Scalar::null(aggregate_type(request.expr->aggregate, program[request.input].type)));
    }
    return results;
  };
  std::vector<Type> types;
  for (const ValueId id : lower_expressions(program, scope, exprs, typed_nulls)) {
    types.push_back(program[id].type);
  }
  return types;
}

}  // namespace vc
