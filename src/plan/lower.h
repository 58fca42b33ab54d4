// Turns expressions into a program's values. This is where types are checked and decided, both when
// a plan is built and when it runs.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/table.h"
#include "ops/program.h"
#include "plan/lower_call.h"

namespace vc {

// The values that column names stand for. It is ordered, so that a query always has one kernel.
using Scope = std::map<std::string_view, ValueId>;

// Every column that an expression names must be in scope.
class Lowering {
 public:
  // The rows for which a branch is taken; absent outside any branch. Only checks depend on it.
  using Guard = std::optional<ValueId>;
  // Gives an aggregate's result in this program. It is asked once for each.
  using Aggregates = std::function<ValueId(const Expr& aggregate)>;

  Lowering(Program& program, const Scope& scope, Aggregates aggregates = nullptr)
      : program_(program), scope_(scope), aggregates_(std::move(aggregates)) {}

  ValueId value(const Expr& expr, Guard guard = {});
  std::vector<ValueId> values(std::span<const ExprPtr> exprs);
  ValueId input_of(const Expr& aggregate);

 private:
  Operand operand(const Expr& expr, Guard guard);
  ValueId compute(const Expr& expr, Guard guard);
  ValueId within(Guard guard, ValueId condition);
  Guard branch_guard(Guard guard, const Operand& condition, bool when_true);
  ValueId cast(const Expr& expr, ValueId source, Guard guard);
  ValueId deviation(ValueId number, ValueId mean);

  Program& program_;
  const Scope& scope_;
  Aggregates aggregates_;
  std::map<std::pair<const Expr*, Guard>, ValueId> computed_;
};

struct AggregateRequest {
  const Expr* expr;
  ValueId input;
};

// The aggregates in the expressions, in rounds. Each round's inputs need only the rounds before it.
std::vector<std::vector<const Expr*>> aggregate_rounds(std::span<const ExprPtr> exprs);

// The types that expressions have over a schema. Fails if they are wrong for it.
std::vector<Type> infer_types(const Schema& schema, std::span<const ExprPtr> exprs);

}  // namespace vc
