// Steps that can be applied to each part of a stream, so that only their results are kept.
#pragma once

#include <functional>
#include <optional>

#include "plan/needed_columns.h"

namespace vc {

// Each puts steps on top of a plan. Results are concatenated in the order of their parts.
struct Reduction {
  using Steps = std::function<PlanPtr(const PlanPtr&)>;

  Steps of_part;  // From the step's input to a partial result.
  Steps merge;    // From several of those to one.
  Steps finish;   // From several to at least the needed columns of the step.
};

// Nothing if the step needs all of its rows at once. No row after the first `limit` is used.
std::optional<Reduction> reduction_of(const PlanPtr& step,
                                      const Names& needed,
                                      std::optional<std::uint64_t> limit);

// Just those of the plan's columns.
PlanPtr only_columns(const PlanPtr& plan, const Names& names);

}  // namespace vc
