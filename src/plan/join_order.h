#pragma once

#include "plan/plan.h"

namespace vc {

// If the plan is made of inner and cross joins that promise no order, with filters and renamings
// among them: the same rows from the joins in a better order, with equalities as keys and each
// filter as early as it can be. Otherwise null. `finish` gets each of the joins' inputs, with its
// filters on top.
PlanPtr with_joins_reordered(const PlanPtr& plan,
                             const std::function<PlanPtr(const PlanPtr&)>& finish);

}  // namespace vc
