#pragma once

#include <span>
#include <vector>

#include "plan/grouping.h"

namespace vc {

// Expressions of aggregates over the rows' scope, as values of the groups. Those that do not nest
// share their passes.
std::vector<Typed> lower_by_groups(Grouping& grouping, std::span<const ExprPtr> exprs);

}  // namespace vc
