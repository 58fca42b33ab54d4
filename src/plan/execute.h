#pragma once

#include <string>

#include "exec/driver.h"
#include "plan/plan.h"

namespace vc {

struct Execution {
  Table table;
  double device_seconds = 0;  // If it was timed.
  std::string explanation;    // If reports were asked for.
};

// Rewrites the plan, cuts it into pipelines and runs them, or only describes them.
Execution execute(Backend& backend, const PlanPtr& plan, const RunOptions& options);

}  // namespace vc
