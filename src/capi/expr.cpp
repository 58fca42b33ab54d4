#include "capi/boundary.h"
#include "plan/formulas.h"

using namespace vc;
using namespace vc::capi;

namespace {

template <typename Build>
VcStatus make(VcExpr** out, const Build& build) {
  return produce(out, [&] { return publish(VcExpr{build()}); });
}

const ExprPtr& input_of(const VcExpr* input) {
  return live(input, "input").expr;
}

}  // namespace

VcStatus vc_expr_column(const char* name, VcExpr** out) {
  return make(out, [&] { return column_expr(text(name, "name")); });
}

VcStatus vc_expr_literal(VcScalar value, VcExpr** out) {
  return make(out, [&] { return literal_expr(literal_from(value)); });
}

VcStatus vc_expr_call(const char* function,
                      const VcExpr* const* arguments,
                      size_t count,
                      VcExpr** out) {
  return make(out, [&] {
    return call_expr(function_named(text(function, "function")),
                     exprs_from(arguments, count, "arguments"));
  });
}

VcStatus vc_expr_round(const VcExpr* input, int32_t decimals, VcRounding mode, VcExpr** out) {
  return make(out, [&] { return round_from(input_of(input), decimals, mode); });
}

VcStatus vc_expr_cast(const VcExpr* input, VcType type, bool strict, VcExpr** out) {
  return make(out, [&] { return cast_expr(input_of(input), type_from(type), strict); });
}

VcStatus vc_expr_wrap(const VcExpr* input, VcType type, VcExpr** out) {
  return make(out, [&] { return wrap_expr(input_of(input), type_from(type)); });
}

VcStatus vc_expr_quotient(const VcExpr* left,
                          const VcExpr* right,
                          int32_t scale,
                          VcRounding mode,
                          VcExpr** out) {
  return make(out, [&] {
    return quotient_expr(live(left, "left").expr, live(right, "right").expr, scale,
                         static_cast<Rounding>(choice(mode, VC_TOWARD_ZERO + 1, "VcRounding")));
  });
}

VcStatus vc_expr_is_between(const VcExpr* input,
                            const VcExpr* lower,
                            const VcExpr* upper,
                            VcClosed closed,
                            VcExpr** out) {
  return make(out, [&] {
    return is_between_from(input_of(input), live(lower, "lower").expr, live(upper, "upper").expr,
                           closed);
  });
}

VcStatus vc_expr_is_in(const VcExpr* input, const VcScalar* members, size_t count, VcExpr** out) {
  return make(out, [&] { return is_in_from(input_of(input), members, count); });
}

VcStatus vc_expr_aggregate(VcAggregate aggregate, const VcExpr* input, VcExpr** out) {
  return make(
      out, [&] { return aggregate_from(aggregate, input != nullptr ? input_of(input) : nullptr); });
}

VcStatus vc_expr_var(const VcExpr* input, uint32_t ddof, VcExpr** out) {
  return make(out, [&] { return variance_expr(input_of(input), ddof); });
}

VcStatus vc_expr_std(const VcExpr* input, uint32_t ddof, VcExpr** out) {
  return make(out, [&] { return standard_deviation_expr(input_of(input), ddof); });
}

VcStatus vc_expr_corr(const VcExpr* left, const VcExpr* right, VcExpr** out) {
  return make(out,
              [&] { return correlation_expr(live(left, "left").expr, live(right, "right").expr); });
}

VcStatus vc_expr_quantile(const VcExpr* input,
                          double quantile,
                          VcInterpolation interpolation,
                          VcExpr** out) {
  return make(out, [&] { return quantile_from(input_of(input), quantile, interpolation); });
}

VcStatus vc_expr_cum_sum(const VcExpr* input, VcExpr** out) {
  return make(out, [&] { return aggregate_expr(Aggregate::CumSum, input_of(input)); });
}

VcStatus vc_expr_alias(const VcExpr* input, const char* name, VcExpr** out) {
  return make(out, [&] { return alias_expr(input_of(input), text(name, "name")); });
}

VcStatus vc_expr_to_string(const VcExpr* expr, char** out) {
  return produce(out, [&] { return to_c(to_string(*live(expr, "expr").expr)); });
}

void vc_release_expr(VcExpr* expr) {
  release(expr);
}
