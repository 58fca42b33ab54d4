/* Eager operations. Each is a plan of one step, and has finished when it returns. */
#ifndef VULKAN_COLUMNAR_VC_COMPUTE_H_
#define VULKAN_COLUMNAR_VC_COMPUTE_H_

#include "vulkan_columnar/vc_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A column, or the scalar if the column is null. An operation needs at least one column. */
typedef struct VcOperand {
  const VcColumn* column;
  VcScalar scalar;
} VcOperand;

VC_API VcOperand vc_column_operand(const VcColumn* column);
VC_API VcOperand vc_scalar_operand(VcScalar scalar);

VC_API VcStatus
vc_arith(VcContext* context, VcArith op, VcOperand left, VcOperand right, VcColumn** out);

VC_API VcStatus
vc_compare(VcContext* context, VcComparison op, VcOperand left, VcOperand right, VcColumn** out);

typedef int32_t VcLogic;
enum { VC_AND = 0, VC_OR = 1, VC_XOR = 2 };
VC_API VcStatus
vc_logic(VcContext* context, VcLogic op, VcOperand left, VcOperand right, VcColumn** out);

VC_API VcStatus vc_not(VcContext* context, const VcColumn* column, VcColumn** out);
VC_API VcStatus vc_is_null(VcContext* context, const VcColumn* column, VcColumn** out);
VC_API VcStatus vc_is_not_null(VcContext* context, const VcColumn* column, VcColumn** out);
VC_API VcStatus vc_fill_null(VcContext* context,
                             const VcColumn* column,
                             VcOperand fill,
                             VcColumn** out);

/* Any scalar function that vc_expr_call() knows, such as "sqrt" or "if_else". */
VC_API VcStatus vc_call(VcContext* context,
                        const char* function,
                        const VcOperand* operands,
                        size_t count,
                        VcColumn** out);

/* As their vc_expr_ namesakes. */
VC_API VcStatus vc_round(VcContext* context,
                         const VcColumn* column,
                         int32_t decimals,
                         VcRounding mode,
                         VcColumn** out);
VC_API VcStatus
vc_cast(VcContext* context, const VcColumn* column, VcType type, bool strict, VcColumn** out);
VC_API VcStatus vc_is_between(VcContext* context,
                              const VcColumn* column,
                              VcOperand lower,
                              VcOperand upper,
                              VcClosed closed,
                              VcColumn** out);
VC_API VcStatus vc_is_in(VcContext* context,
                         const VcColumn* column,
                         const VcScalar* members,
                         size_t count,
                         VcColumn** out);

/* As their vc_plan_ namesakes. */
VC_API VcStatus vc_filter(VcContext* context,
                          const VcColumn* column,
                          const VcColumn* mask,
                          VcColumn** out);
VC_API VcStatus vc_slice(VcContext* context,
                         const VcColumn* column,
                         int64_t offset,
                         uint64_t length,
                         VcColumn** out);
VC_API VcStatus vc_gather(VcContext* context,
                          const VcColumn* column,
                          const VcColumn* indices,
                          VcColumn** out);
VC_API VcStatus vc_sort(VcContext* context, const VcColumn* column, VcOrder order, VcColumn** out);
/* The row numbers, as int64, in the order that sorts the column. */
VC_API VcStatus vc_argsort(VcContext* context,
                           const VcColumn* column,
                           VcOrder order,
                           VcColumn** out);
VC_API VcStatus vc_concat(VcContext* context,
                          const VcColumn* const* columns,
                          size_t count,
                          VcColumn** out);

/* As their vc_expr_ namesakes. */
VC_API VcStatus vc_cum_sum(VcContext* context, const VcColumn* column, VcColumn** out);
VC_API VcStatus vc_reduce(VcContext* context,
                          const VcColumn* column,
                          VcAggregate aggregate,
                          VcScalar* out);

#ifdef __cplusplus
}
#endif

#endif
