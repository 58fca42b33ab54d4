// Sums of floats by groups. Where rows reach a total in no fixed order, as on a GPU, they are added
// as fixed-point numbers: that needs only integer atomics, and gives the same bits on every run.
#pragma once

#include <map>
#include <span>

#include "plan/grouping.h"

namespace vc {

// The sum of each input, which is an f64. It is 0 for a group that has only nulls.
std::map<ValueId, Deferred> sum_floats(Grouping& grouping, std::span<const ValueId> inputs);

}  // namespace vc
