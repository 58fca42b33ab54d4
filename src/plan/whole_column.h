#pragma once

#include <span>
#include <vector>

#include "plan/flow.h"

namespace vc {

// The expressions as values of the flow. Any aggregates in them run now, over the rows that are
// live. A cumulative sum may replace the flow, so only what it carries stays valid.
std::vector<ValueId> lower(Flow& flow, std::span<const ExprPtr> exprs);

}  // namespace vc
