#include "plan/expr.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace vc {
namespace {

// Expressions are walked recursively, and a shared subexpression once for each use.
constexpr std::uint32_t kMaxDepth = 1000;
constexpr std::uint32_t kMaxSize = 100'000;
constexpr int kMaxDecimals = 308;

std::string members_to_string(const std::vector<Literal>& members) {
  constexpr std::size_t kMostShown = 8;
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < std::min(members.size(), kMostShown); ++i) {
    shown.push_back(members[i].to_string());
  }
  return fmt::format("[{}{}]", fmt::join(shown, ", "), members.size() > kMostShown ? ", ..." : "");
}

// A function of strings or of the calendar has one operand, and then literals. A pattern is
// compiled now, so that a bad one is refused where it is written.
void check_parameters(Expr& call) {
  const FunctionInfo& function = info(call.function);
  if (function.signature != Signature::Text && function.signature != Signature::Calendar) {
    return;
  }
  const bool takes_integers = call.function == Function::Substring;
  for (std::size_t i = 1; i < call.arguments.size(); ++i) {
    const Expr& argument = *call.arguments[i];
    const Literal* literal =
        argument.kind == ExprKind::Literal ? argument.literals.data() : nullptr;
    const auto is_right = [&](const DataType& type) {
      return takes_integers ? type.is_integer() : type.is_text();
    };
    // The second may be left out, as a null.
    if (literal == nullptr || (literal->scalar.valid ? !is_right(literal->type) : i == 1)) {
      fail(ErrorKind::InvalidArgument, "{} takes {} literal, not {}", function.name,
           takes_integers ? "an integer" : "a string", to_string(argument));
    }
  }
  const Literal* last = call.arguments.size() == 3 ? call.arguments[2]->literals.data() : nullptr;
  if (takes_integers && last->scalar.integer < 0) {
    fail(ErrorKind::InvalidArgument, "a slice cannot have the length {}", last->scalar.integer);
  }
  if (call.function > Function::Like) {
    return;
  }
  if (last != nullptr && last->text.size() > 1) {
    fail(ErrorKind::InvalidArgument, "like takes one ASCII character as its escape, not {}",
         last->to_string());
  }
  constexpr std::array kKinds = {PatternKind::StartsWith, PatternKind::EndsWith,
                                 PatternKind::Contains, PatternKind::Regex, PatternKind::Like};
  call.automaton = std::make_shared<const Automaton>(compile_pattern(
      kKinds.at(static_cast<int>(call.function) - static_cast<int>(Function::StartsWith)),
      call.arguments[1]->literals[0].text,
      last != nullptr && !last->text.empty() ? std::optional(last->text[0]) : std::nullopt));
}

}  // namespace

ExprPtr make_expr(Expr expr) {
  expr.depth = expr.size = 1;
  expr.aggregate_depth = 0;
  expr.varies_by_row = expr.kind == ExprKind::Column;
  expr.can_fail = expr.strict || expr.may_overflow;
  expr.is_cumulative = expr.kind == ExprKind::Aggregate && expr.aggregate == Aggregate::CumSum;
  for (const ExprPtr& argument : expr.arguments) {
    expr.depth = std::max(expr.depth, argument->depth + 1);
    expr.size += argument->size;
    expr.aggregate_depth = std::max(expr.aggregate_depth, argument->aggregate_depth);
    expr.varies_by_row = expr.varies_by_row || argument->varies_by_row;
    expr.can_fail = expr.can_fail || argument->can_fail;
    expr.is_cumulative = expr.is_cumulative || argument->is_cumulative;
  }
  if (expr.kind == ExprKind::Aggregate) {
    ++expr.aggregate_depth;
    expr.varies_by_row = expr.aggregate == Aggregate::CumSum;
  } else if (expr.kind == ExprKind::Formula) {
    expr.varies_by_row = expr.arguments.back()->varies_by_row;
  }
  if (expr.depth > kMaxDepth || expr.size > kMaxSize) {
    fail(ErrorKind::Unsupported, "an expression may be at most {} deep and have {} nodes",
         kMaxDepth, kMaxSize);
  }
  return std::make_shared<const Expr>(std::move(expr));
}

ExprPtr column_expr(std::string name) {
  return make_expr({.kind = ExprKind::Column, .name = std::move(name)});
}

ExprPtr literal_expr(const Literal& value) {
  return make_expr({.kind = ExprKind::Literal, .literals = {value}});
}

ExprPtr call_expr(Function function, std::vector<ExprPtr> arguments) {
  if (arguments.size() != info(function).arity) {
    fail(ErrorKind::InvalidArgument, "{} takes {} arguments, not {}", info(function).name,
         info(function).arity, arguments.size());
  }
  Expr call{.kind = ExprKind::Call, .arguments = std::move(arguments), .function = function};
  check_parameters(call);
  return make_expr(std::move(call));
}

ExprPtr round_expr(ExprPtr input, int decimals, bool half_away_from_zero) {
  if (decimals < 0 || decimals > kMaxDecimals) {
    fail(ErrorKind::InvalidArgument, "round takes 0 to {} decimals, not {}", kMaxDecimals,
         decimals);
  }
  return make_expr({.kind = ExprKind::Call,
                    .arguments = {std::move(input)},
                    .function = half_away_from_zero ? Function::RoundAway : Function::Round,
                    .decimals = decimals});
}

ExprPtr cast_expr(ExprPtr input, const DataType& target, bool strict) {
  return make_expr({.kind = ExprKind::Cast,
                    .arguments = {std::move(input)},
                    .target = target,
                    .strict = strict});
}

ExprPtr wrap_expr(ExprPtr input, const DataType& target) {
  if (!target.is_integer()) {
    fail(ErrorKind::TypeMismatch, "only a cast to an integer type can wrap, not one to {}", target);
  }
  return make_expr({.kind = ExprKind::Wrap, .arguments = {std::move(input)}, .target = target});
}

ExprPtr quotient_expr(ExprPtr dividend, ExprPtr divisor, int scale, Rounding rounding) {
  if (scale < 0 || scale > kMostDigits) {
    fail(ErrorKind::InvalidArgument, "a quotient has a scale of 0 to {}, not {}", kMostDigits,
         scale);
  }
  return make_expr({.kind = ExprKind::Quotient,
                    .arguments = {std::move(dividend), std::move(divisor)},
                    .target = DataType::decimal(kMostDigits, scale),
                    .rounding = rounding});
}

ExprPtr is_in_expr(ExprPtr input, std::vector<Literal> members) {
  return make_expr(
      {.kind = ExprKind::IsIn, .arguments = {std::move(input)}, .literals = std::move(members)});
}

ExprPtr is_between_expr(const ExprPtr& input,
                        ExprPtr lower,
                        ExprPtr upper,
                        bool includes_lower,
                        bool includes_upper) {
  const Function above = includes_lower ? Function::GreaterEqual : Function::Greater;
  const Function below = includes_upper ? Function::LessEqual : Function::Less;
  return call_expr(Function::And, {call_expr(above, {input, std::move(lower)}),
                                   call_expr(below, {input, std::move(upper)})});
}

ExprPtr aggregate_expr(Aggregate aggregate, ExprPtr input) {
  Expr expr{.kind = ExprKind::Aggregate, .aggregate = aggregate};
  if (input) {
    expr.arguments.push_back(std::move(input));
  } else if (aggregate != Aggregate::Len) {
    fail(ErrorKind::InvalidArgument, "{} needs an input", aggregate_name(aggregate));
  }
  return make_expr(std::move(expr));
}

ExprPtr alias_expr(ExprPtr input, std::string name) {
  return make_expr(
      {.kind = ExprKind::Alias, .arguments = {std::move(input)}, .name = std::move(name)});
}

const Expr& without_alias(const ExprPtr& expr) {
  return expr->kind == ExprKind::Alias ? without_alias(expr->arguments[0]) : *expr;
}

std::string output_name(const Expr& expr) {
  if (expr.kind == ExprKind::Column || expr.kind == ExprKind::Alias) {
    return expr.name;
  }
  if (expr.arguments.empty()) {
    return expr.kind == ExprKind::Literal ? "literal" : "len";
  }
  const bool is_choice = expr.kind == ExprKind::Call && expr.function == Function::IfElse;
  return output_name(*expr.arguments[is_choice ? 1 : 0]);
}

std::string to_string(const Expr& expr) {
  std::vector<std::string> parts(expr.arguments.size() - (expr.kind == ExprKind::Formula ? 1 : 0));
  std::ranges::transform(std::span(expr.arguments).first(parts.size()), parts.begin(),
                         [](const ExprPtr& argument) { return to_string(*argument); });
  switch (expr.kind) {
    case ExprKind::Column:
      return expr.name;
    case ExprKind::Literal:
      return expr.literals[0].to_string();
    case ExprKind::Cast:
      return fmt::format("{}({}, {})", expr.strict ? "cast" : "try_cast", parts[0], expr.target);
    case ExprKind::Wrap:
      return fmt::format("wrap({}, {})", parts[0], expr.target);
    case ExprKind::Quotient:
      return fmt::format("quotient({}, {}, {})", parts[0], parts[1], expr.target.scale);
    case ExprKind::IsIn:
      return fmt::format("is_in({}, {})", parts[0], members_to_string(expr.literals));
    case ExprKind::Aggregate:
      return fmt::format("{}({})", aggregate_name(expr.aggregate), fmt::join(parts, ""));
    case ExprKind::Alias:
      return fmt::format("{} as {}", parts[0], expr.name);
    case ExprKind::Formula:
      return fmt::format("{}({})", expr.name, fmt::join(parts, ", "));
    case ExprKind::Deviation:
      return fmt::format("({} - {})", parts[0], parts[1]);
    case ExprKind::Call:
      break;
  }
  const FunctionInfo& function = info(expr.function);
  if (expr.decimals != 0) {
    parts.push_back(std::to_string(expr.decimals));
  }
  return function.symbol.empty() ? fmt::format("{}({})", function.name, fmt::join(parts, ", "))
                                 : fmt::format("({} {} {})", parts[0], function.symbol, parts[1]);
}

std::string to_string(std::span<const ExprPtr> exprs) {
  std::vector<std::string> parts(exprs.size());
  std::ranges::transform(exprs, parts.begin(),
                         [](const ExprPtr& expr) { return to_string(*expr); });
  return fmt::format("{}", fmt::join(parts, ", "));
}

void visit_nodes(const Expr& expr, const std::function<void(const Expr&)>& visit) {
  for (const ExprPtr& argument : expr.arguments) {
    visit_nodes(*argument, visit);
  }
  visit(expr);
}

ExprPtr with_columns_replaced(const ExprPtr& expr,
                              const std::function<ExprPtr(const std::string& name)>& replace) {
  if (expr->kind == ExprKind::Column) {
    return replace(expr->name);
  }
  Expr copy = *expr;
  for (ExprPtr& argument : copy.arguments) {
    argument = with_columns_replaced(argument, replace);
    if (!argument) {
      return nullptr;
    }
  }
  return make_expr(std::move(copy));
}

bool has_aggregates(std::span<const ExprPtr> exprs) {
  return std::ranges::any_of(exprs, [](const ExprPtr& expr) { return expr->aggregate_depth != 0; });
}

std::vector<ExprPtr> conjuncts(const ExprPtr& predicate, Function joiner) {
  std::vector<ExprPtr> found;
  std::vector<ExprPtr> pending{predicate};
  while (!pending.empty()) {
    const ExprPtr next = std::move(pending.back());
    pending.pop_back();
    if (next->kind == ExprKind::Call && next->function == joiner) {
      pending.insert(pending.end(), next->arguments.rbegin(), next->arguments.rend());
    } else {
      found.push_back(next);
    }
  }
  return found;
}

ExprPtr conjunction(std::span<const ExprPtr> operands, Function joiner) {
  if (operands.size() < 2) {
    return operands.empty() ? nullptr : operands[0];
  }
  // In halves, so that it is no deeper than what it came from.
  const std::size_t half = (operands.size() + 1) / 2;
  return call_expr(joiner, {conjunction(operands.first(half), joiner),
                            conjunction(operands.subspan(half), joiner)});
}

bool is_same(const Expr& a, const Expr& b) {
  const auto parts = [](const Expr& e) {
    return std::tie(e.kind, e.name, e.function, e.decimals, e.aggregate, e.quantile,
                    e.interpolation, e.target, e.rounding, e.strict);
  };
  const auto is_same_literal = [](const Literal& x, const Literal& y) {
    return x.type == y.type && x.scalar.valid == y.scalar.valid &&
           x.scalar.integer == y.scalar.integer && x.scalar.bits() == y.scalar.bits() &&
           x.text == y.text;
  };
  return &a == &b ||
         (parts(a) == parts(b) && std::ranges::equal(a.literals, b.literals, is_same_literal) &&
          std::ranges::equal(a.arguments, b.arguments,
                             [](const ExprPtr& x, const ExprPtr& y) { return is_same(*x, *y); }));
}

}  // namespace vc
