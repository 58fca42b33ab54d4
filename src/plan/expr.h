// Expressions as the user wrote them. They get their types when they meet a schema: see lower.h.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/literal.h"
#include "ops/aggregate.h"
#include "ops/exact.h"
#include "ops/function.h"
#include "ops/pattern/automaton.h"

namespace vc {

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;

enum class ExprKind : std::uint8_t {
  Column,
  Literal,
  Call,
  Cast,
  Wrap,
  Quotient,
  IsIn,
  Aggregate,
  Alias,
  Formula,    // Shown as `name` of its arguments but the last, and computed as that.
  Deviation,  // A number minus its mean, as an f64, without rounding a large integer first.
};

struct Expr {
  ExprKind kind = ExprKind::Literal;
  std::vector<ExprPtr> arguments{};
  std::string name{};               // Column, Alias, Formula.
  std::vector<Literal> literals{};  // Literal: its value. IsIn: the members.
  Function function{};              // Call.
  int decimals = 0;                 // A call that rounds.
  Aggregate aggregate{};
  double quantile = 0;
  Interpolation interpolation{};
  DataType target{};  // Cast, Wrap, Quotient.
  Rounding rounding{};
  bool strict = false;
  std::shared_ptr<const Automaton> automaton{};  // A call that matches a pattern.
  bool may_overflow = false;                     // Known only once its types are.

  // Derived from the whole tree by make_expr().
  std::uint32_t depth = 1;
  std::uint32_t size = 1;
  std::uint32_t aggregate_depth = 0;  // How deeply aggregates nest in it.
  bool varies_by_row = false;         // Whether it reads a column outside any aggregate.
  bool can_fail = false;
  bool is_cumulative = false;  // Whether it has a cumulative sum in it.
};

// Fills in the derived members, and refuses an expression past the limits.
ExprPtr make_expr(Expr expr);

ExprPtr column_expr(std::string name);
ExprPtr literal_expr(const Literal& value);
ExprPtr call_expr(Function function, std::vector<ExprPtr> arguments);
ExprPtr round_expr(ExprPtr input, int decimals, bool half_away_from_zero);
ExprPtr cast_expr(ExprPtr input, const DataType& target, bool strict);
ExprPtr wrap_expr(ExprPtr input, const DataType& target);
ExprPtr quotient_expr(ExprPtr dividend, ExprPtr divisor, int scale, Rounding rounding);
ExprPtr is_in_expr(ExprPtr input, std::vector<Literal> members);
ExprPtr is_between_expr(const ExprPtr& input,
                        ExprPtr lower,
                        ExprPtr upper,
                        bool includes_lower,
                        bool includes_upper);
// Len takes no input.
ExprPtr aggregate_expr(Aggregate aggregate, ExprPtr input);
ExprPtr alias_expr(ExprPtr input, std::string name);

const Expr& without_alias(const ExprPtr& expr);
// Under any alias.
inline bool is_column(const ExprPtr& expr) {
  return without_alias(expr).kind == ExprKind::Column;
}
// Its alias, else the name of its leftmost column, as in Polars.
std::string output_name(const Expr& expr);
std::string to_string(const Expr& expr);
std::string to_string(std::span<const ExprPtr> exprs);

// Visits every node, arguments first.
void visit_nodes(const Expr& expr, const std::function<void(const Expr&)>& visit);
// The same expression with each column replaced, or null if `replace` gives null for one.
ExprPtr with_columns_replaced(const ExprPtr& expr,
                              const std::function<ExprPtr(const std::string& name)>& replace);
bool has_aggregates(std::span<const ExprPtr> exprs);
// The operands of nested ands, or ors, from left to right.
std::vector<ExprPtr> conjuncts(const ExprPtr& predicate, Function joiner = Function::And);
// The reverse, or null if there are none.
ExprPtr conjunction(std::span<const ExprPtr> operands, Function joiner = Function::And);

bool is_same(const Expr& a, const Expr& b);

}  // namespace vc
