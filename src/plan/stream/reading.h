// A stream is read once, and nothing is known of its rows beforehand. So the steps above it that
// take one row at a time run as an ordinary plan on each part, and only what they give is kept.
#pragma once

#include "exec/driver.h"
#include "plan/explanation.h"
#include "plan/plan.h"

namespace vc {

// The plan with those steps replaced by their results. `run` runs a plan without streams.
PlanPtr with_streams_read(const PlanPtr& plan,
                          Driver& driver,
                          Explanation& explanation,
                          const std::function<Table(const PlanPtr&)>& run);

}  // namespace vc
