// Turns expressions into a program's values. This is where types are checked and decided, both when
// a plan is built and when it runs.
#pragma once

#include <functional>
#include <vector>

#include "core/table.h"
#include "plan/typed.h"

namespace vc {

// Every column that an expression names must be in scope.
class Lowering {
 public:
  // Gives an aggregate's result in this program. It is asked once for each.
  using Aggregates = std::function<Typed(const Expr& aggregate)>;

  explicit Lowering(Flow& flow, Aggregates aggregates = nullptr);
  // Only checks types.
  Lowering(Program& program, const Scope& scope, Aggregates aggregates)
      : program_(program), scope_(scope), aggregates_(std::move(aggregates)) {}

  Typed value(const Expr& expr, Guard guard = {});
  std::vector<Typed> values(std::span<const ExprPtr> exprs);
  ValueId condition(const Expr& expr, Guard guard = {});
  Typed input_of(const Expr& aggregate);

 private:
  Operand operand(const Expr& expr, Guard guard);
  Typed compute(const Expr& expr, Guard guard);
  Guard branch_guard(Guard guard, const Operand& condition, bool when_true);
  ValueId deviation(ValueId number, ValueId mean);

  Program& program_;
  const Scope& scope_;
  Flow* flow_ = nullptr;
  Aggregates aggregates_;
  std::map<const Expr*, Typed> computed_;
  std::map<std::pair<const Expr*, Guard>, Typed> checked_;  // Those that hold only under a guard.
  std::size_t checked_uses_ = 0;
};

// The types that expressions have over a schema. Fails if they are wrong for it.
std::vector<DataType> infer_types(const Schema& schema, std::span<const ExprPtr> exprs);

// The same expression, knowing for each operand of its ands whether it can fail over these types.
ExprPtr with_failures_known(const Schema& schema, const ExprPtr& expr);

}  // namespace vc
