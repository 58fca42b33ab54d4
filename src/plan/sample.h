#pragma once

#include "plan/flow.h"

namespace vc {

// So many random rows of a flow, in order, with its filters. It holds these of the flow's values.
// A sample may meet a row that fails a check before the first such row, so there must be no checks.
Flow sample_of(const Flow& flow, std::uint64_t size, std::span<const ValueId> values);

// If so many of a sample are of some kind on average, how many more or fewer they seldom are.
double sampling_error(double expected);

}  // namespace vc
