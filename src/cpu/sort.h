#pragma once

#include "cpu/runtime.h"
#include "ops/backend.h"

namespace vc::cpu {

// Stable. Neither column is a bitmap or has nulls.
SortedColumns sample_sort(Runtime& runtime,
                          const Column& keys,
                          const std::optional<Column>& payload,
                          bool descending);
std::string sort_strategy(const Column& keys, const Tuning& tuning);

}  // namespace vc::cpu
