#pragma once

#include <span>
#include <vector>

#include "ops/key_packing.h"
#include "plan/flow.h"

namespace vc {

struct SortKeys {
  std::vector<ValueId> values;
  std::vector<KeyOrder> orders{};  // One for each, or none for the default.
};

// Runs `flow` and sorts its rows, stably. The new flow carries the same values, so those should be
// only the ones still needed. What the sort cannot move is read through the permutation when used.
Flow sort_flow(Flow flow, const SortKeys& keys);

// For a flow that is sorted by `words` and not filtered: whether the row `distance` before this one
// has other words, or does not exist.
ValueId differs_from_earlier(Flow& sorted, std::span<const ValueId> words, std::uint64_t distance);

// The number of the row so far before each, or null.
ValueId earlier_row(Flow& flow, std::uint64_t distance);

}  // namespace vc
