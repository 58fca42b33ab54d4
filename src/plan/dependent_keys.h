// Group keys that add nothing, because another key already picks their table's row.
#pragma once

#include "plan/flow.h"
#include "plan/plan.h"

namespace vc {

// The group-by with such keys as `first` aggregates, or null if that would not be worth it. It may
// run a check of a column, as a flow of the same query as `flow`.
PlanPtr without_dependent_keys(const Plan& group_by, const Flow& flow);

}  // namespace vc
