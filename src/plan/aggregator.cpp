#include "plan/aggregator.h"

#include <set>

#include "plan/lower_exact.h"
#include "plan/text/keys.h"

namespace vc {
namespace {

using enum Function;

// Each round's inputs need only the rounds before it.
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

}  // namespace

Aggregator::Aggregator(Flow& rows)
    : flow_(rows), over_rows_(rows, [this](const Expr& inner) {
        return result(inner).moved([&](ValueId word) { return spread(word, inner.aggregate); });
      }) {}

void Aggregator::ask_for_all(std::span<const ExprPtr> exprs) {
  for (const std::vector<const Expr*>& round : aggregate_rounds(exprs)) {
    std::vector<Recipe> recipes;
    std::vector<AggregateRequest> requests;
    for (const Expr* expr : round) {
      std::ranges::copy(recipes.emplace_back(recipe_for(*expr, over_rows_.input_of(*expr))).parts,
                        std::back_inserter(requests));
    }
    const std::vector<Deferred> answers = ask(requests);
    std::span<const Deferred> rest = answers;
    for (std::size_t i = 0; i < round.size(); ++i) {
      const std::span<const Deferred> own = take_first(rest, recipes[i].parts.size());
      pending_[round[i]] = [finish = recipes[i].finish,
                            parts = std::vector(own.begin(), own.end())] { return finish(parts); };
    }
  }
}

Typed Aggregator::result(const Expr& aggregate) {
  if (!finished_.contains(&aggregate)) {
    finished_.emplace(&aggregate, pending_.at(&aggregate)());
  }
  return finished_.at(&aggregate);
}

AggregateRequest Aggregator::part(const Expr& expr, Aggregate aggregate, ValueId input) {
  return {.expr = aggregate == expr.aggregate
                      ? &expr
                      : derived_.emplace_back(aggregate_expr(aggregate, expr.arguments[0])).get(),
          .input = input};
}

Aggregator::Recipe Aggregator::recipe_for(const Expr& expr, Typed input) {
  const Aggregate aggregate = expr.aggregate;
  const DataType type = aggregate_type(aggregate, input.type);
  if (aggregate == Aggregate::NUnique) {
    return {.parts = {}, .finish = [this, key = key_for_equality(flow_, input)](auto) {
              return Typed{.type = Type::Int64, .id = count_distinct(key.words())};
            }};
  }
  if (aggregate == Aggregate::Min || aggregate == Aggregate::Max) {
    if (input.high) {
      return wide_extreme(expr, input);
    }
    if (input.strings && !input.strings->is_sorted) {
      return extreme_string(expr, input);
    }
  } else if (aggregate == Aggregate::Quantile) {
    input = decimal_as_real(flow_.program, input);
  } else if (input.type.is_decimal() &&
             (aggregate == Aggregate::Sum || aggregate == Aggregate::Mean ||
              aggregate == Aggregate::CumSum)) {
    return add_decimals(expr, input);
  }
  input.high = type.is_decimal() ? input.high : std::nullopt;
  input.strings = type.is_text() ? input.strings : nullptr;
  input.type = type;
  Recipe recipe{.parts = {}, .finish = [input](std::span<const Deferred> parts) {
                  return input.moved([&](ValueId) { return take_first(parts, 1)[0](); });
                }};
  for (const ValueId word : input.words()) {
    recipe.parts.push_back({.expr = &expr, .input = word});
  }
  return recipe;
}

// In limbs whose totals fit an i64, which is mostly just one.
Aggregator::Recipe Aggregator::add_decimals(const Expr& expr, const Typed& input) {
  const Exact units = input.exact(flow_.program);
  const Int128 rows = std::max<std::uint64_t>(flow_.rows(), 1);
  const Int128 most = full_range(Type::Int64).max / rows;
  const int bits = rows >> 31 != 0 || flow_.driver().tuning().wide_rows != 0 ? 16 : 32;
  const std::vector<ValueId> limbs = Range{.min = -most, .max = most}.contains(units.range)
                                         ? std::vector{units.low}
                                         : ExactMath(flow_.program).limbs(units, bits);
  const bool is_mean = expr.aggregate == Aggregate::Mean;
  Recipe recipe;
  for (const ValueId limb : limbs) {
    recipe.parts.push_back(part(expr, is_mean ? Aggregate::Sum : expr.aggregate, limb));
  }
  if (is_mean) {
    recipe.parts.push_back(part(expr, Aggregate::Count, input.id));
  }
  recipe.finish = [this, &expr, type = input.type, bits, is_mean](std::span<const Deferred> parts) {
    std::vector<ValueId> totals(parts.size());
    std::ranges::transform(parts, totals.begin(), [](const Deferred& total) { return total(); });
    Program& program = results().program;
    ExactMath math(program);
    const std::span<const ValueId> sums =
        std::span(totals).first(totals.size() - (is_mean ? 1 : 0));
    const Exact sum = math.of_limbs(sums, bits);
    if (!is_mean) {
      return Site{.program = program, .flow = nullptr, .expr = expr, .guard = {}}.result(
          aggregate_type(Aggregate::Sum, type), sum);
    }
    ValueId real = math.to_real(sum);
    if (sum.fits) {
      // A total of more than 38 digits still has a mean.
      ValueId about = program.number(Type::Float64, 0);
      for (std::size_t i = sums.size(); i-- > 0;) {
        about = program.apply(Add, {program.apply(Multiply, about, Int128{1} << bits),
                                    program.convert(sums[i], Type::Float64)});
      }
      real = program.apply(IfElse, {*sum.fits, real, about});
    }
    const ValueId count = program.convert(totals.back(), Type::Float64);
    return Typed::primitive(
        program,
        program.apply(Divide, {real, program.apply(Multiply, count, power_of_ten(type.scale))}));
  };
  return recipe;
}

// A rough order first, so that only the strings that tie in that are ranked.
Aggregator::Recipe Aggregator::extreme_string(const Expr& expr, const Typed& input) {
  ValueId head = rough_order(flow_, input);
  // Three passes read it.
  if (!flow_.is_filtered() && flow_.program[head].op != Op::Fetch) {
    head = flow_.load(flow_.column(head));
  }
  return {.parts = {{.expr = &expr, .input = head}},
          .finish = [this, &expr, input, head](std::span<const Deferred> parts) {
            const ValueId best = spread(parts[0](), expr.aggregate);
            Typed rival = input;
            rival.id = flow_.program.apply(NullUnless,
                                           {input.id, flow_.program.apply(Equal, {head, best})});
            rival = key_for_order(flow_, rival);
            const AggregateRequest rank{.expr = &expr, .input = rival.id};
            rival.id = ask({&rank, 1})[0]();
            return rival;
          }};
}

// The high word first, and then the low one among the rows that have it.
Aggregator::Recipe Aggregator::wide_extreme(const Expr& expr, const Typed& input) {
  return {.parts = {{.expr = &expr, .input = input.high.value()}},
          .finish = [this, &expr, input](std::span<const Deferred> parts) {
            const ValueId high = parts[0]();
            const ValueId has_it =
                flow_.program.apply(Equal, {input.high.value(), spread(high, expr.aggregate)});
            const AggregateRequest low{
                .expr = &expr, .input = flow_.program.apply(NullUnless, {input.id, has_it})};
            return Typed{.type = input.type, .id = ask({&low, 1})[0](), .high = high};
          }};
}

}  // namespace vc
