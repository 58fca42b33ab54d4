#pragma once

#include "plan/plan.h"

namespace vc {

// Makes sorts cheaper: filters move before them, and casts that keep order move after them.
// Within a pipeline there is nothing to move, since values are computed when first needed.
PlanPtr rewrite(const PlanPtr& plan);

}  // namespace vc
