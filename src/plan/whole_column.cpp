#include "plan/whole_column.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "plan/grouping.h"
#include "plan/selection.h"

namespace vc {
namespace {

using enum Function;
using Results = std::map<std::pair<const Expr*, ValueId>, ValueId>;

std::string input_name(const Expr& aggregate) {
  return aggregate.arguments.empty() ? "" : to_string(*aggregate.arguments[0]);
}

void reduce(Flow& flow, std::span<const AggregateRequest> requests, Results& results) {
  std::vector<Accumulator> accumulators;
  std::vector<AggregatePlan> plans;
  for (const auto& [expr, input] : requests) {
    plans.push_back(lower_aggregate(flow.program, expr->aggregate, input, accumulators));
  }
  const std::vector<State> states = flow.reduce(accumulators, [&] {
    std::vector<std::string> names(requests.size());
    std::ranges::transform(requests, names.begin(),
                           [](const AggregateRequest& each) { return to_string(*each.expr); });
    return fmt::format("{}", fmt::join(names, ", "));
  });
  for (std::size_t i = 0; i < plans.size(); ++i) {
    const bool is_stand_in = !flow.driver().options().computes && plans[i].result != Type::Null;
    results[{requests[i].expr, requests[i].input}] = flow.program.constant(
        is_stand_in ? Scalar::from_bits(plans[i].result, 0)
                    : finish_aggregate(plans[i], states, input_name(*requests[i].expr)));
  }
}

// Totals wrap, so the first that does not fit is on the wrong side of the one before it. Later ones
// depend on it, so it is an error whichever rows are used.
void require_no_overflow(Flow flow, ValueId addend, ValueId total, const Expr& aggregate) {
  Program& program = flow.program;
  const ValueId step = program.convert(addend, program[total].type);
  const ValueId before = program.apply(Subtract, {total, step});
  const ValueId wrapped =
      program.apply(Xor, {program.apply(Less, {total, before}), program.apply(Less, step, 0)});
  const Accumulator checked{
      .kind = Accumulation::CountTrue,
      .input =
          program.check(wrapped, wrapped,
                        {.kind = ErrorKind::Overflow,
                         .culprit = flow.row_index(),
                         .before = fmt::format("the cumulative sum of '{}' does not fit {} in row ",
                                               input_name(aggregate), program[total].type),
                         .after = ""})};
  flow.reduce({&checked, 1}, [] { return "whether the totals fit"; });
}

ValueId cumulative_sum(Flow& flow, const Expr& aggregate, ValueId input) {
  Program& program = flow.program;
  const Type type = aggregate_type(Aggregate::CumSum, program[input].type);
  const bool is_addable = has_range(program[input].type) || program[input].type == Type::Bool;
  const ValueId addend =
      program.apply(FillNull, is_addable ? input : program.convert(input, type), 0);
  const Range each = program[addend].range.joined({});
  const Range bounds{.min = each.min * flow.rows(), .max = each.max * flow.rows()};
  const bool fits = !is_float(type) && full_range(type).contains(bounds);
  const ValueId total =
      flow.load(flow.running_total(flow.column(addend), type, fits ? bounds : full_range(type)));
  if (!fits && !is_float(type)) {
    require_no_overflow(flow, addend, total, aggregate);
  }
  return program[input].nullable
             ? program.apply(NullUnless, {total, program.apply(IsNotNull, {input})})
             : total;
}

void run_round(Flow& flow, std::span<const AggregateRequest> requests, Results& results) {
  std::vector<AggregateRequest> reductions;
  std::map<ValueId, std::vector<const Expr*>> quantiles;
  for (const auto& [expr, input] : requests) {
    const bool counts_all = expr->aggregate == Aggregate::Len ||
                            (expr->aggregate == Aggregate::Count && !flow.program[input].nullable);
    if (counts_all && !flow.is_filtered()) {
      results[{expr, input}] = flow.program.number(Type::Int64, flow.rows());
    } else if (expr->aggregate == Aggregate::CumSum) {
      results[{expr, input}] = cumulative_sum(flow, *expr, input);
    } else if (expr->aggregate == Aggregate::Quantile) {
      quantiles[input].push_back(expr);
    } else {
      reductions.push_back({.expr = expr, .input = input});
    }
  }
  for (std::span<const AggregateRequest> rest = reductions; !rest.empty();) {
    reduce(flow, take_first(rest, kMaxPipelineOutputs), results);
  }
  for (const auto& [input, exprs] : quantiles) {
    const std::vector<ValueId> values = select_quantiles(flow, input, exprs);
    for (std::size_t i = 0; i < exprs.size(); ++i) {
      results[{exprs[i], input}] = values[i];
    }
  }
}

class ColumnAggregator final : public Aggregator {
 public:
  explicit ColumnAggregator(Flow& flow) : Aggregator(flow), flow_(flow) {}

 protected:
  Flow& results() override { return flow_; }
  ValueId spread(ValueId result, Aggregate /*aggregate*/) override { return result; }

  std::vector<Deferred> ask(std::span<const AggregateRequest> requests) override {
    Results results;
    run_round(flow_, requests, results);
    std::vector<Deferred> answers;
    for (const auto& [expr, input] : requests) {
      answers.emplace_back([result = results.at({expr, input})] { return result; });
    }
    return answers;
  }

  ValueId count_distinct(std::span<const ValueId> words) override {
    return flow_.program.number(Type::Int64, count_groups(flow_, words));
  }

 private:
  Flow& flow_;
};

}  // namespace

std::vector<Typed> lower(Flow& flow, std::span<const ExprPtr> exprs, bool is_one_row) {
  if (flow.is_filtered() && std::ranges::any_of(exprs, &Expr::is_cumulative)) {
    flow = flow.materialized();
  }
  ColumnAggregator aggregator(flow);
  aggregator.ask_for_all(exprs);
  if (is_one_row) {
    for (const ExprPtr& root : exprs) {
      visit_nodes(*root, [&](const Expr& expr) {
        if (expr.kind == ExprKind::Aggregate) {
          aggregator.result(expr);
        }
      });
    }
    flow.become_one_row();
  }
  return Lowering(flow, [&](const Expr& aggregate) { return aggregator.result(aggregate); })
      .values(exprs);
}

}  // namespace vc
