// Finds values by their rank without sorting all rows.
#pragma once

#include <span>
#include <vector>

#include "plan/sort_flow.h"

namespace vc {

// As sort_flow(), but the result may lack any rows after the first `limit`.
Flow sort_first_rows(Flow flow, const SortKeys& keys, std::uint64_t limit);

// The quantiles of the live rows' values, as f64 constants of the flow.
std::vector<ValueId> select_quantiles(Flow& flow,
                                      ValueId input,
                                      std::span<const Expr* const> quantiles);

}  // namespace vc
