#pragma once

#include <span>

#include "plan/flow.h"

namespace vc {

struct GroupEstimate {
  std::uint64_t groups = 0;  // Seldom off by a tenth, however the keys are skewed or ordered.
  std::uint64_t rows = 0;    // Those that are live.
};

// Takes one pass over the keys, which are words that are never null.
GroupEstimate estimate_groups(Flow flow, std::span<const ValueId> words);

}  // namespace vc
