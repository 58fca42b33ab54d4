// Finds out whether rows are in order already. For rows in no order, that takes only a glance.
#pragma once

#include "plan/flow.h"

namespace vc {

// How many runs of equal values there are, if the values never fall. Nothing if they do, or if it
// is not worth asking: the flow is short or filtered, or the value has nulls or can fail.
std::optional<std::uint64_t> count_ordered_runs(const Flow& flow,
                                                const Typed& value,
                                                bool descending = false);

}  // namespace vc
