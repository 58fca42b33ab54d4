/* Plans. Each step checks its names and types at once; nothing runs until the end. */
#ifndef VULKAN_COLUMNAR_VC_PLAN_H_
#define VULKAN_COLUMNAR_VC_PLAN_H_

#include "vulkan_columnar/vc_arrow_abi.h"
#include "vulkan_columnar/vc_types.h"

#ifdef __cplusplus
extern "C" {
#endif

VC_API VcStatus vc_plan_scan(const VcTable* table, VcPlan** out);
/* Reads only the schema. The first query that runs on the plan reads the batches, a part at a time
 * and on its own thread, and any later one is refused. On success the library has taken over the
 * stream and marked it released. */
VC_API VcStatus vc_plan_scan_arrow(VcContext* context,
                                   struct ArrowArrayStream* stream,
                                   VcPlan** out);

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
/* Stable. `orders` has an entry for each key, or is null for the default. If a slice of the first
 * rows follows, only those are sorted. */
VC_API VcStatus vc_plan_sort(const VcPlan* input,
                             const VcExpr* const* keys,
                             const VcOrder* orders,
                             size_t count,
                             VcPlan** out);

/* The inputs' rows in turn. They must have the same names and types, in the same order. */
VC_API VcStatus vc_plan_concat(const VcPlan* const* inputs, size_t count, VcPlan** out);

/* A row for each group of equal keys: the keys, and then the aggregates, which are expressions that
 * read columns only within aggregates. Groups come in no order, or in that of their first rows. */
VC_API VcStatus vc_plan_group_by(const VcPlan* input,
                                 const VcExpr* const* keys,
                                 size_t key_count,
                                 const VcExpr* const* aggregates,
                                 size_t aggregate_count,
                                 bool maintain_order,
                                 VcPlan** out);
/* The first `rows` rows of each group, with the keys first. They keep the input's order, or with
 * `maintain_order` come group by group. */
VC_API VcStatus vc_plan_group_head(const VcPlan* input,
                                   const VcExpr* const* keys,
                                   size_t key_count,
                                   uint64_t rows,
                                   bool maintain_order,
                                   VcPlan** out);

/* Which of the rows with equal keys stays. With VC_KEEP_NONE, only rows that have no equal do. */
typedef int32_t VcKeep;
enum { VC_KEEP_ANY = 0, VC_KEEP_FIRST = 1, VC_KEEP_LAST = 2, VC_KEEP_NONE = 3 };

/* The keys are the named columns, or all if `count` is 0. */
VC_API VcStatus vc_plan_unique(const VcPlan* input,
                               const char* const* names,
                               size_t count,
                               VcKeep keep,
                               bool maintain_order,
                               VcPlan** out);

typedef int32_t VcJoinKind;
enum {
  VC_JOIN_INNER = 0,
  VC_JOIN_LEFT = 1,
  VC_JOIN_RIGHT = 2,
  VC_JOIN_FULL = 3,
  VC_JOIN_SEMI = 4, /* The left rows that have a partner, in their order. */
  VC_JOIN_ANTI = 5, /* And those that have none. */
  VC_JOIN_CROSS = 6 /* Takes no keys. */
};

/* Whose rows keep their order. Each row's partners then keep theirs, and the other side's rows
 * without a partner come last. */
typedef int32_t VcJoinOrder;
enum { VC_ANY_ORDER = 0, VC_LEFT_ORDER = 1, VC_RIGHT_ORDER = 2 };

/* Whether a pair of keys that are plain columns comes out as one column. */
typedef int32_t VcCoalesce;
enum { VC_COALESCE_UNLESS_FULL = 0, VC_COALESCE = 1, VC_KEEP_BOTH_KEYS = 2 };

/* Zero for each member but `size` is its default. */
typedef struct VcJoinOptions {
  size_t size; /* sizeof(VcJoinOptions) */
  VcJoinKind kind;
  VcJoinOrder order;
  VcCoalesce coalesce;
  bool nulls_equal;
  const char*
      suffix; /* For a right column whose name the left side has. The default is "_right". */
  /* Rows are partners only if this is true too. It names right columns with their suffixes. */
  const VcExpr* condition;
} VcJoinOptions;

/* The left columns, and then the right ones. `options` may be null. */
VC_API VcStatus vc_plan_join(const VcPlan* left,
                             const VcPlan* right,
                             const VcExpr* const* left_keys,
                             const VcExpr* const* right_keys,
                             size_t key_count,
                             const VcJoinOptions* options,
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
