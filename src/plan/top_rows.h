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

// True at least for the first `limit` rows of each group, in any order that starts with `key`.
// Nothing unless that is cheaper to find than the order.
std::optional<ValueId> may_lead_group(Flow& flow,
                                      std::span<const Typed> groups,
                                      const Typed& key,
                                      KeyOrder order,
                                      std::uint64_t limit);

}  // namespace vc
