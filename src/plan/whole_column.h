#pragma once

#include <span>
#include <vector>

#include "plan/flow.h"

namespace vc {

// The expressions as values of the flow. Any aggregates in them run now, over the rows that are
// live. A cumulative sum may replace the flow, so only what it carries stays valid.
// If they give one row, the flow becomes that row.
std::vector<Typed> lower(Flow& flow, std::span<const ExprPtr> exprs, bool is_one_row = false);

}  // namespace vc
