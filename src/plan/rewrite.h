#pragma once

#include "plan/plan.h"

namespace vc {

// Parts that are used twice are shared, and inner joins are reordered. Filters move before sorts,
// group-bys and joins. Casts that keep order move after sorts, and a sort learns how few of its
// rows are used. Within a pipeline there is nothing to move, since values are computed when first
// needed.
PlanPtr rewrite(const PlanPtr& plan);

// The plan with a join's filter applied before the costly steps that its keys only pass through. It
// passes other joins only if it `is_selective`, since there it costs a second look-up for each row.
PlanPtr with_key_filter(const PlanPtr& plan, const KeyFilter& filter, bool is_selective);

// If the plan only renames the rows of a sort by columns, the same with a filter before that. Else
// null. `make` gets the columns `keys` under the names that they have there.
PlanPtr with_filter_before_sort(
    const Plan& plan,
    std::vector<ExprPtr> keys,
    const std::function<KeyFilter(const Sort&, std::vector<ExprPtr>)>& make);

}  // namespace vc
