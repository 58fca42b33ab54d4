/* Expressions. They belong to no context, and get their types when a plan takes them. */
#ifndef VULKAN_COLUMNAR_VC_EXPR_H_
#define VULKAN_COLUMNAR_VC_EXPR_H_

#include "vulkan_columnar/vc_types.h"

#ifdef __cplusplus
extern "C" {
#endif

VC_API VcStatus vc_expr_column(const char* name, VcExpr** out);
VC_API VcStatus vc_expr_literal(VcScalar value, VcExpr** out);

/* A scalar function, by name:
 *   one argument:    negate abs sqrt round round_away is_nan not is_null is_not_null
 *   two arguments:   add sub mul div rem mod floor_div eq ne lt le gt ge and or xor fill_null
 *   three arguments: if_else (condition, then, otherwise)
 * These take one operand, and then the literals in parentheses:
 *   strings:  len_bytes len_chars starts_with(text) ends_with(text) contains(text) matches(regex)
 *             like(pattern, escape or null) slice(offset, length or null)
 *   calendar: year quarter month day weekday ordinal_day hour minute second truncate(every) */
VC_API VcStatus vc_expr_call(const char* function,
                             const VcExpr* const* arguments,
                             size_t count,
                             VcExpr** out);
VC_API VcStatus vc_expr_round(const VcExpr* input, int32_t decimals, VcRounding mode, VcExpr** out);
/* A value that does not fit is an error if `strict`, else null. */
VC_API VcStatus vc_expr_cast(const VcExpr* input, VcType type, bool strict, VcExpr** out);
/* The low bits of an integer, or of a decimal without a fraction, as an integer of `type`. */
VC_API VcStatus vc_expr_wrap(const VcExpr* input, VcType type, VcExpr** out);
/* Of decimals or integers, exactly rounded, as a decimal(38, scale). Null where `right` is 0. */
VC_API VcStatus vc_expr_quotient(const VcExpr* left,
                                 const VcExpr* right,
                                 int32_t scale,
                                 VcRounding mode,
                                 VcExpr** out);
VC_API VcStatus vc_expr_is_between(const VcExpr* input,
                                   const VcExpr* lower,
                                   const VcExpr* upper,
                                   VcClosed closed,
                                   VcExpr** out);
VC_API VcStatus vc_expr_is_in(const VcExpr* input,
                              const VcScalar* members,
                              size_t count,
                              VcExpr** out);
/* One value for all the rows of the plan's input, or of a group. For VC_LEN `input` may be null. */
VC_API VcStatus vc_expr_aggregate(VcAggregate aggregate, const VcExpr* input, VcExpr** out);
/* More aggregates. The squared deviations are divided by n - `ddof`. */
VC_API VcStatus vc_expr_var(const VcExpr* input, uint32_t ddof, VcExpr** out);
VC_API VcStatus vc_expr_std(const VcExpr* input, uint32_t ddof, VcExpr** out);
VC_API VcStatus vc_expr_corr(const VcExpr* left, const VcExpr* right, VcExpr** out);
VC_API VcStatus vc_expr_quantile(const VcExpr* input,
                                 double quantile,
                                 VcInterpolation interpolation,
                                 VcExpr** out);
/* Each row plus all before it. Nulls stay null, and add nothing. */
VC_API VcStatus vc_expr_cum_sum(const VcExpr* input, VcExpr** out);
/* Without an alias, a result is named after its leftmost column. */
VC_API VcStatus vc_expr_alias(const VcExpr* input, const char* name, VcExpr** out);

/* Free the text with vc_free_string(). */
VC_API VcStatus vc_expr_to_string(const VcExpr* expr, char** out);
VC_API void vc_free_string(char* text);
VC_API void vc_release_expr(VcExpr* expr);

#ifdef __cplusplus
}
#endif

#endif
