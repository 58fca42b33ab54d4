/* Eager operations on keys: sorts, group-bys and joins. Their vc_plan_ namesakes say more. */
#ifndef VULKAN_COLUMNAR_VC_RELATIONAL_H_
#define VULKAN_COLUMNAR_VC_RELATIONAL_H_

#include "vulkan_columnar/vc_plan.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sorts `count` columns by the keys, and gives as many in `out`. `orders` may be null. */
VC_API VcStatus vc_sort_by(VcContext* context,
                           const VcColumn* const* columns,
                           size_t count,
                           const VcColumn* const* keys,
                           const VcOrder* orders,
                           size_t key_count,
                           VcColumn** out);
/* The first `k` rows of the sorted column. With VC_DESCENDING they are the largest. */
VC_API VcStatus
vc_top_k(VcContext* context, const VcColumn* column, uint64_t k, VcOrder order, VcColumn** out);
/* Each value once. */
VC_API VcStatus vc_unique(VcContext* context,
                          const VcColumn* column,
                          bool maintain_order,
                          VcColumn** out);

typedef struct VcAggregation {
  VcAggregate aggregate;
  const VcColumn* column;        /* May be null for VC_LEN in a group-by. */
  const VcColumn* other;         /* For VC_CORR. */
  double quantile;               /* For VC_QUANTILE. */
  VcInterpolation interpolation; /* The same. */
} VcAggregation;

/* As vc_reduce(), for any aggregate. */
VC_API VcStatus vc_aggregate(VcContext* context, VcAggregation aggregation, VcScalar* out);

VC_API VcStatus vc_groupby(VcContext* context,
                           const VcColumn* const* keys,
                           size_t key_count,
                           const VcAggregation* aggregations,
                           size_t aggregation_count,
                           bool maintain_order,
                           VcGroupByResult** out);
/* Each has a row for each group, and outlives the result. */
VC_API VcStatus vc_groupby_key(const VcGroupByResult* result, size_t index, VcColumn** out);
VC_API VcStatus vc_groupby_aggregate(const VcGroupByResult* result, size_t index, VcColumn** out);
VC_API void vc_release_groupby(VcGroupByResult* result);

/* The numbers of the first `rows` rows of each group, as int64, in rising order. */
VC_API VcStatus vc_group_head(VcContext* context,
                              const VcColumn* const* keys,
                              size_t key_count,
                              uint64_t rows,
                              VcColumn** out);

/* The row numbers, as int64, of the pairs of rows whose keys are equal. */
VC_API VcStatus vc_inner_join(VcContext* context,
                              const VcColumn* const* left_keys,
                              const VcColumn* const* right_keys,
                              size_t key_count,
                              VcColumn** left_rows,
                              VcColumn** right_rows);

/* One side of a join: a table, and the names of its keys. */
typedef struct VcJoinSide {
  const VcTable* table;
  const char* const* keys;
  size_t key_count;
} VcJoinSide;

/* Any join. `options` may be null. */
VC_API VcStatus vc_join(VcContext* context,
                        VcJoinSide left,
                        VcJoinSide right,
                        const VcJoinOptions* options,
                        VcTable** out);
/* The same, giving only row numbers, as int64. They are null where a row has no partner. After a
 * semi or an anti join `*right_rows` is a null pointer. */
VC_API VcStatus vc_join_rows(VcContext* context,
                             VcJoinSide left,
                             VcJoinSide right,
                             const VcJoinOptions* options,
                             VcColumn** left_rows,
                             VcColumn** right_rows);

#ifdef __cplusplus
}
#endif

#endif
