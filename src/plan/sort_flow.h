#pragma once

#include <span>

#include "ops/keys.h"
#include "plan/flow.h"

namespace vc {

// Runs `flow` and sorts its rows. The new flow has the same scope, which must hold only the columns
// that are still needed. It reads most of them through the permutation, when they are first used.
Flow sort_flow(Driver& driver, Explanation& explanation, Flow flow, std::span<const SortKey> keys);

}  // namespace vc
