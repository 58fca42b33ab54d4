// Finds values by their rank without sorting all rows.
#pragma once

#include <span>
#include <vector>

#include "plan/flow.h"

namespace vc {

// The quantiles of the live rows' values, as f64 constants of the flow.
std::vector<ValueId> select_quantiles(Flow& flow,
                                      ValueId input,
                                      std::span<const Expr* const> quantiles);

}  // namespace vc
