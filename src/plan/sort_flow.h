#pragma once

#include <span>

#include "ops/keys.h"
#include "plan/flow.h"

namespace vc {

// Runs `input` and sorts its rows. The new flow has input's scope, which must hold only the columns
// that are still needed. It reads most of them through the permutation, when they are first used.
Flow sort_flow(Driver& driver, Explanation& explanation, Flow input, std::span<const SortKey> keys);

}  // namespace vc
