// Sorts by keys of any type, and spares most of that where only the first rows are wanted.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "plan/sort_flow.h"

namespace vc {

// As sort_flow(), for a flow that holds nothing. The result may lack any rows after the first
// `limit`.
Flow sort_top_rows(Flow flow,
                   std::vector<Typed> keys,
                   std::span<const KeyOrder> orders,
                   std::optional<std::uint64_t> limit);

}  // namespace vc
