#include "plan/formulas.h"

#include <cmath>
#include <limits>

#include "core/error.h"

namespace vc {
namespace {

using enum Function;

ExprPtr formula(std::string name, std::vector<ExprPtr> shown, ExprPtr definition) {
  shown.push_back(std::move(definition));
  return make_expr(
      {.kind = ExprKind::Formula, .arguments = std::move(shown), .name = std::move(name)});
}

ExprPtr real(double value) {
  return literal_expr(Scalar::of_real(Type::Float64, value));
}

ExprPtr null_unless(const ExprPtr& condition, const ExprPtr& value) {
  return call_expr(IfElse, {condition, value, literal_expr(Scalar::null(Type::Null))});
}

// Replaces what is beyond the limit. NaN stays.
ExprPtr limited(const ExprPtr& value, Function is_beyond, double limit) {
  return call_expr(IfElse, {call_expr(is_beyond, {value, real(limit)}), real(limit), value});
}

// Deviations from the mean do not cancel, however large it is. Their sum makes up for its rounding.
struct Deviations {
  explicit Deviations(const ExprPtr& input)
      : each(make_expr({.kind = ExprKind::Deviation,
                        .arguments = {input, aggregate_expr(Aggregate::Mean, input)}})),
        sum(aggregate_expr(Aggregate::Sum, each)) {}

  ExprPtr each;
  ExprPtr sum;
};

ExprPtr sum_of_products(const Deviations& a, const Deviations& b, const ExprPtr& count) {
  return call_expr(Subtract, {aggregate_expr(Aggregate::Sum, call_expr(Multiply, {a.each, b.each})),
                              call_expr(Multiply, {a.sum, call_expr(Divide, {b.sum, count})})});
}

ExprPtr sum_of_squares(const Deviations& deviations, const ExprPtr& count) {
  return limited(sum_of_products(deviations, deviations, count), Less, 0);
}

ExprPtr variance(const ExprPtr& input, std::uint32_t ddof) {
  const ExprPtr count = aggregate_expr(Aggregate::Count, input);
  const ExprPtr freedom = call_expr(Subtract, {count, real(ddof)});
  return null_unless(call_expr(Greater, {freedom, real(0)}),
                     call_expr(Divide, {sum_of_squares(Deviations(input), count), freedom}));
}

ExprPtr nearby_value(const ExprPtr& input, double quantile, Interpolation side) {
  return make_expr({.kind = ExprKind::Aggregate,
                    .arguments = {input},
                    .aggregate = Aggregate::Quantile,
                    .quantile = quantile,
                    .interpolation = side});
}

ExprPtr interpolated(const ExprPtr& input, double quantile, Interpolation interpolation) {
  if (interpolation < Interpolation::Midpoint) {
    return nearby_value(input, quantile, interpolation);
  }
  const ExprPtr low = nearby_value(input, quantile, Interpolation::Lower);
  const ExprPtr high = nearby_value(input, quantile, Interpolation::Higher);
  ExprPtr share = real(0.5);
  if (interpolation == Interpolation::Linear) {
    const ExprPtr last = call_expr(Subtract, {aggregate_expr(Aggregate::Count, input), real(1)});
    share = call_expr(Rem, {call_expr(Multiply, {last, real(quantile)}), real(1)});
  }
  // The gap overflows between huge values of opposite signs, and is useless beside an infinity.
  const ExprPtr gap = call_expr(Subtract, {high, low});
  const ExprPtr weighted =
      call_expr(Add, {call_expr(Multiply, {low, call_expr(Subtract, {real(1), share})}),
                      call_expr(Multiply, {high, share})});
  const ExprPtr between =
      call_expr(IfElse, {call_expr(Less, {gap, real(std::numeric_limits<double>::infinity())}),
                         call_expr(Add, {low, call_expr(Multiply, {gap, share})}), weighted});
  return call_expr(IfElse, {call_expr(Equal, {low, high}), low, between});
}

}  // namespace

ExprPtr variance_expr(const ExprPtr& input, std::uint32_t ddof) {
  return formula("var", {input}, variance(input, ddof));
}

ExprPtr standard_deviation_expr(const ExprPtr& input, std::uint32_t ddof) {
  return formula("std", {input}, call_expr(Sqrt, {variance(input, ddof)}));
}

ExprPtr correlation_expr(const ExprPtr& left, const ExprPtr& right) {
  const ExprPtr x = null_unless(call_expr(IsNotNull, {right}), left);
  const ExprPtr y = null_unless(call_expr(IsNotNull, {left}), right);
  const ExprPtr count = aggregate_expr(Aggregate::Count, x);
  const Deviations dx(x);
  const Deviations dy(y);
  const ExprPtr scale = call_expr(Multiply, {call_expr(Sqrt, {sum_of_squares(dx, count)}),
                                             call_expr(Sqrt, {sum_of_squares(dy, count)})});
  const ExprPtr ratio = call_expr(Divide, {sum_of_products(dx, dy, count), scale});
  return formula("corr", {left, right}, limited(limited(ratio, Less, -1), Greater, 1));
}

ExprPtr quantile_expr(const ExprPtr& input, double quantile, Interpolation interpolation) {
  if (std::isnan(quantile) || quantile < 0 || quantile > 1) {
    fail(ErrorKind::InvalidArgument, "a quantile is from 0 to 1, not {}", quantile);
  }
  return formula("quantile", {input, real(quantile)}, interpolated(input, quantile, interpolation));
}

ExprPtr median_expr(const ExprPtr& input) {
  return formula("median", {input}, interpolated(input, 0.5, Interpolation::Linear));
}

}  // namespace vc
