#include "plan/group_aggregates.h"

#include <algorithm>

#include "ops/cast.h"
#include "ops/keys.h"
#include "plan/float_sum.h"
#include "plan/sort_flow.h"

namespace vc {
namespace {

using enum Function;

// An integer total in a program of the groups.
struct ExactSum {
  ValueId wrapped;              // In the result's type.
  ValueId real;                 // Correctly rounded.
  std::optional<ValueId> fits;  // Absent if it is known to.
};

// From the totals of an integer's limbs, the lowest first, which together cover 64 bits.
ExactSum join_limbs(Program& program, std::span<const ValueId> limbs, Type type) {
  const auto limb_bits = static_cast<int>(64 / limbs.size());
  ValueId wrapped = program.number(Type::Int64, 0);
  ValueId carried = wrapped;
  for (std::size_t i = 0; i < limbs.size(); ++i) {
    const ValueId limb = program.convert(limbs[i], Type::Int64);
    wrapped =
        program.apply(Add, {wrapped, program.apply(Multiply, limb, Int128{1} << (i * limb_bits))});
    carried = program.apply(Add, {limb, program.apply(ShiftRight, carried, limb_bits)});
  }
  // The total is high * 2^48 + low, and an f64 holds each of those exactly.
  const ValueId high = program.apply(ShiftRight, carried, limb_bits - 16);
  const ValueId low =
      program.apply(Subtract, {wrapped, program.apply(Multiply, high, Int128{1} << 48)});
  const Range limits = full_range(type);
  return {
      .wrapped = program.convert(wrapped, type),
      .real = program.apply(
          Add, {program.apply(Multiply, program.convert(high, Type::Float64), Int128{1} << 48),
                program.convert(low, Type::Float64)}),
      .fits = lower_in_range(program, high, {.min = limits.min >> 48, .max = limits.max >> 48})};
}

class GroupAggregator final : public Aggregator {
 public:
  explicit GroupAggregator(Grouping& grouping)
      : Aggregator(grouping.rows()), grouping_(grouping), rows_(grouping.rows()) {}

 protected:
  Flow& results() override { return grouping_.groups(); }

  ValueId spread(ValueId result, Aggregate aggregate) override {
    // Their row would be read for empty slots too, and one that was filtered out might fail a
    // check.
    if (aggregate == Aggregate::First || aggregate == Aggregate::Last) {
      return rows_.reread(grouping_.groups(), {&result, 1}, grouping_.slot())[0];
    }
    return grouping_.spread(result);
  }

  std::vector<Deferred> ask(std::span<const AggregateRequest> wanted) override {
    std::vector<AggregateRequest> requests(wanted.begin(), wanted.end());
    std::vector<ValueId> floats;
    for (auto& [expr, input] : requests) {
      const bool adds = expr->aggregate == Aggregate::Sum || expr->aggregate == Aggregate::Mean;
      if (adds && is_float(rows_.program[input].type)) {
        input = rows_.program.convert(input, Type::Float64);
        if (!float_sums_.contains(input) && std::ranges::count(floats, input) == 0) {
          floats.push_back(input);
        }
      }
    }
    float_sums_.merge(sum_floats(grouping_, floats));
    std::vector<Deferred> answers(requests.size());
    std::ranges::transform(requests, answers.begin(), [&](const AggregateRequest& each) {
      return ask_for(*each.expr, each.input);
    });
    return answers;
  }

  ValueId count_distinct(std::span<const ValueId> words) override {
    std::vector keys = {grouping_.slot()};
    keys.insert(keys.end(), words.begin(), words.end());
    Grouping pairs(rows_.holding({}), keys);
    const ValueId slot = pairs.keys()[0];
    const ValueId count = grouping_.count_by_slot(pairs.groups(), slot);
    return groups().convert(count, Type::Int64);
  }

 private:
  Program& groups() { return grouping_.groups().program; }

  Deferred ask_for(const Expr& expr, ValueId input) {
    switch (expr.aggregate) {
      case Aggregate::Len:
        return as_count(grouping_.trues(rows_.program.always_true()));
      case Aggregate::Count:
        return as_count(grouping_.trues(is_valid(input)));
      case Aggregate::First:
      case Aggregate::Last:
        return end_value(input, expr.aggregate == Aggregate::Last);
      case Aggregate::Quantile:
        return [this, &expr, input] { return quantile(expr, input); };
      case Aggregate::Min:
      case Aggregate::Max:
        return null_without_values(input, extreme(input, expr.aggregate == Aggregate::Min));
      case Aggregate::Any:
      case Aggregate::All:
        return null_without_values(input, any_or_all(input, expr.aggregate == Aggregate::All));
      default:
        return expr.aggregate == Aggregate::Sum && is_seldom_zero(input)
                   ? null_if_empty_sum(input, sum_or_mean(expr, input))
                   : null_without_values(input, sum_or_mean(expr, input));
    }
  }

  ValueId is_valid(ValueId input) {
    Program& program = rows_.program;
    return program[input].nullable ? program.apply(IsNotNull, {input}) : program.always_true();
  }

  // `finish` gets the value and the groups' program.
  template <typename Finish>
  Deferred then(Deferred deferred, const Finish& finish) {
    return [this, deferred = std::move(deferred), finish] {
      const ValueId value = deferred();
      return finish(value, groups());
    };
  }

  Deferred as_count(Deferred total) {
    return then(std::move(total), [](ValueId count, Program& program) {
      return program.convert(count, Type::Int64);
    });
  }

  Deferred null_without_values(ValueId input, Deferred value) {
    if (!rows_.program[input].nullable) {
      return value;
    }
    return then(std::move(value), [any = grouping_.trues(is_valid(input), CellKind::Any)](
                                      ValueId result, Program& program) {
      return program.apply(NullUnless, {result, program.apply(NotEqual, any(), 0)});
    });
  }

  [[nodiscard]] bool is_seldom_zero(ValueId input) const {
    const Value& value = rows_.program[input];
    return grouping_.is_crowded() && value.nullable && is_integer(value.type) &&
           (!value.range.contains(0) || value.range.span() >> 24 != 0);
  }

  // Only a sum of 0 can be one of no values, so the cell that tells them apart waits for one.
  Deferred null_if_empty_sum(ValueId input, Deferred total) {
    return then(std::move(total), [this, input](ValueId sum, Program& program) {
      const ValueId is_zero = program.apply(Equal, sum, 0);
      Flow zeros = grouping_.groups();
      zeros.filter(is_zero);
      return zeros.count() == 0 ? sum : null_without_values(input, [sum] { return sum; })();
    });
  }

  Deferred extreme(ValueId input, bool is_min) {
    return then(grouping_.largest(rank_without_nans(rows_.program, input, is_min)),
                [like = rows_.program[input], is_min](ValueId rank, Program& program) {
                  return lower_from_rank(program, like, is_min, rank);
                });
  }

  Deferred any_or_all(ValueId input, bool is_all) {
    const ValueId truth = rows_.program.convert(input, Type::Bool);
    return then(grouping_.trues(is_all ? rows_.program.apply(Not, {truth}) : truth, CellKind::Any),
                [is_all](ValueId found, Program& program) {
                  return program.apply(is_all ? Equal : NotEqual, found, 0);
                });
  }

  Deferred end_value(ValueId input, bool is_last) {
    Deferred& row = end_rows_.at(is_last ? 1 : 0);
    row = row ? row : grouping_.end_row(rows_.row_index(), rows_.rows(), is_last);
    return then(row, [this, input](ValueId number, Program&) {
      return grouping_.groups().reread(rows_, {&input, 1}, number)[0];
    });
  }

  std::function<ExactSum()> sum_integers(ValueId input, Type type) {
    Program& program = rows_.program;
    const ValueId wide = program.convert(input, type);
    const Range each = program[wide].range;
    if (full_range(type).contains(
            Range{.min = each.min * rows_.rows(), .max = each.max * rows_.rows()})) {
      return [this, type, total = grouping_.total(CellKind::Add, wide)] {
        const ValueId sum = total();
        return ExactSum{.wrapped = groups().convert(sum, type),
                        .real = groups().convert(sum, Type::Float64),
                        .fits = {}};
      };
    }
    const bool has_many_rows = rows_.rows() >> 31 != 0 || rows_.driver().tuning().wide_rows != 0;
    const Type limb_type = has_many_rows ? Type::UInt16 : Type::UInt32;
    std::vector<Deferred> totals;
    for (unsigned bits = 8 * byte_width(limb_type), shift = 0; shift < 64; shift += bits) {
      const ValueId rest = program.apply(ShiftRight, wide, shift);
      totals.push_back(grouping_.total(
          CellKind::Add, shift + bits == 64 ? rest : program.convert(rest, limb_type)));
    }
    return [this, type, totals] {
      std::vector<ValueId> limbs(totals.size());
      std::ranges::transform(totals, limbs.begin(), [](const Deferred& total) { return total(); });
      return join_limbs(groups(), limbs, type);
    };
  }

  Deferred sum_or_mean(const Expr& expr, ValueId input) {
    const Type type = aggregate_type(Aggregate::Sum, rows_.program[input].type);
    Deferred real = is_float(type) ? float_sums_.at(input) : nullptr;
    if (!is_float(type)) {
      std::function<ExactSum()>& sum = integer_sums_[input];
      sum = sum ? sum : sum_integers(input, type);
      if (expr.aggregate == Aggregate::Sum) {
        return [this, &expr, sum, type] { return checked(sum(), type, expr); };
      }
      real = [sum] { return sum().real; };
    }
    if (expr.aggregate == Aggregate::Sum) {
      return real;
    }
    return then(real, [count = grouping_.trues(is_valid(input))](ValueId sum, Program& program) {
      return program.apply(Divide, {sum, program.convert(count(), Type::Float64)});
    });
  }

  ValueId checked(const ExactSum& sum, Type type, const Expr& expr) {
    if (!sum.fits) {
      return sum.wrapped;
    }
    return groups().check(sum.wrapped, groups().apply(Not, {*sum.fits}),
                          {.kind = ErrorKind::Overflow,
                           .culprit = sum.real,
                           .before = fmt::format("the sum of '{}' in a group is about ",
                                                 to_string(*expr.arguments[0])),
                           .after = fmt::format(", which does not fit {}", type)});
  }

  // The valid values in order within each slot, and for the groups where theirs lie.
  struct Ordered {
    Column values;
    ValueId first = 0;
    ValueId count = 0;
  };

  Ordered order_values(ValueId input) {
    const ValueId slot = grouping_.slot();
    Flow flow = rows_.holding({});
    const bool is_bitmap = byte_width(flow.program[input].type) == 0;
    const ValueId value =
        flow.drop_nulls(is_bitmap ? flow.program.convert(input, Type::UInt8) : input);
    flow.held = {slot, lower_canonical(flow.program, value)};
    // Two sorts that each carry the other key read nothing at random.
    if (is_float(flow.program[value].type) ||
        KeyPacking(flow.program, flow.held, {}).radixes().size() > 1) {
      flow = sort_flow(flow, {{flow.held[1]}});
      flow = sort_flow(flow, {{flow.held[0]}});
    } else {
      flow = sort_flow(flow, {flow.held});
    }
    const ValueId count = grouping_.count_by_slot(flow, flow.held[0]);
    Flow& slots = grouping_.groups();
    const ValueId end = slots.load(slots.running_total(grouping_.slot_column(count), Type::UInt64,
                                                       {.min = 0, .max = flow.rows()}));
    return {
        .values = flow.column(flow.held[1]),
        .first = slots.program.convert(slots.program.apply(Subtract, {end, count}), Type::Int64),
        .count = slots.program.convert(count, Type::Int64)};
  }

  ValueId quantile(const Expr& expr, ValueId input) {
    if (!ordered_.contains(input)) {
      ordered_[input] = order_values(input);
    }
    const auto& [values, first, count] = ordered_[input];
    Program& program = groups();
    const ValueId last = program.convert(program.apply(Subtract, count, 1), Type::Float64);
    const ValueId exact = program.apply(
        Multiply, {last, program.constant(Scalar::of_real(Type::Float64, expr.quantile))});
    ValueId position = program.convert(
        expr.interpolation == Interpolation::Nearest ? program.apply(RoundAway, {exact}) : exact,
        Type::Int64);
    if (expr.interpolation == Interpolation::Higher) {
      const ValueId is_short =
          program.apply(Less, {program.convert(position, Type::Float64), exact});
      position = program.apply(Add, {position, program.convert(is_short, Type::Int64)});
    }
    const ValueId row = program.apply(
        NullUnless, {program.apply(Add, {first, position}), program.apply(NotEqual, count, 0)});
    return program.convert(grouping_.groups().fetch(values, row), Type::Float64);
  }

  Grouping& grouping_;
  Flow& rows_;
  // What several aggregates share.
  std::map<ValueId, Deferred> float_sums_;
  std::map<ValueId, std::function<ExactSum()>> integer_sums_;
  std::map<ValueId, Ordered> ordered_;
  std::array<Deferred, 2> end_rows_;
};

}  // namespace

std::vector<Typed> lower_by_groups(Grouping& grouping, std::span<const ExprPtr> exprs) {
  GroupAggregator aggregator(grouping);
  aggregator.ask_for_all(exprs);
  return Lowering(grouping.groups(),
                  [&](const Expr& aggregate) { return aggregator.result(aggregate); })
      .values(exprs);
}

}  // namespace vc
