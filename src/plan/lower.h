// Turns expressions into a program's values. This is where types are checked and decided, both when
// a plan is built and when it runs.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/table.h"
#include "ops/program.h"
#include "plan/expr.h"

namespace vc {

// The values that column names stand for.
using Scope = std::unordered_map<std::string_view, ValueId>;

struct AggregateRequest {
  const Expr* expr;
  ValueId input;
};

// Computes aggregates over the rows in scope. Their results enter the program as constants.
using Reducer = std::function<std::vector<Scalar>(std::span<const AggregateRequest>)>;

// Every column that the expressions name must be in scope.
std::vector<ValueId> lower_expressions(Program& program,
                                       const Scope& scope,
                                       std::span<const ExprPtr> exprs,
                                       const Reducer& reduce);

// The types that expressions have over a schema. Fails if they are wrong for it.
std::vector<Type> infer_types(const Schema& schema, std::span<const ExprPtr> exprs);

}  // namespace vc
