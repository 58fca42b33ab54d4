/* Plans. Each step checks its names and types at once; nothing runs until the end. */
#ifndef VULKAN_COLUMNAR_VC_PLAN_H_
#define VULKAN_COLUMNAR_VC_PLAN_H_

#include "vulkan_columnar/vc_types.h"

#ifdef __cplusplus
extern "C" {
#endif

VC_API VcStatus vc_plan_scan(const VcTable* table, VcPlan** out);

/* If every expression is made of aggregates and literals alone, the result has one row. */
VC_API VcStatus vc_plan_select(const VcPlan* input,
                               const VcExpr* const* exprs,
                               size_t count,
                               VcPlan** out);
/* Replaces the columns that have the expressions' names, and appends the others. */
VC_API VcStatus vc_plan_with_columns(const VcPlan* input,
                                     const VcExpr* const* exprs,
                                     size_t count,
                                     VcPlan** out);
/* Puts the row numbers, as int64, before the other columns. */
VC_API VcStatus vc_plan_with_row_index(const VcPlan* input, const char* name, VcPlan** out);
VC_API VcStatus vc_plan_filter(const VcPlan* input, const VcExpr* predicate, VcPlan** out);
/* A negative offset counts from the end. What lies outside the rows is left out. */
VC_API VcStatus vc_plan_slice(const VcPlan* input, int64_t offset, uint64_t length, VcPlan** out);
VC_API VcStatus vc_plan_gather(const VcPlan* input, const VcColumn* indices, VcPlan** out);
/* Stable. `orders` has an entry for each key, or is null for the default. */
VC_API VcStatus vc_plan_sort(const VcPlan* input,
                             const VcExpr* const* keys,
                             const VcOrder* orders,
                             size_t count,
                             VcPlan** out);

/* The result's columns. The name lasts as long as the plan. */
VC_API VcStatus vc_plan_width(const VcPlan* plan, size_t* columns);
VC_API VcStatus vc_plan_field(const VcPlan* plan, size_t index, const char** name, VcType* type);

/* Runs the plan to its end. It can be run again. */
VC_API VcStatus vc_plan_collect(VcContext* context, const VcPlan* plan, VcTable** out);

/* Flags. */
typedef uint32_t VcExplain;
enum {
  VC_EXPLAIN_CODE = 1,   /* Adds each pipeline's generated code. */
  VC_EXPLAIN_ANALYZE = 2 /* Runs the plan, and adds each step's rows and time. */
};

/* Free the text with vc_free_string(). */
VC_API VcStatus vc_plan_explain(VcContext* context,
                                const VcPlan* plan,
                                VcExplain flags,
                                char** out);
VC_API void vc_release_plan(VcPlan* plan);

#ifdef __cplusplus
}
#endif

#endif
