// A part that a plan uses twice runs once.
#pragma once

#include <map>

#include "plan/needed_columns.h"

namespace vc {

// Puts one Shared node above each such part, unless it costs less to fuse into all its users.
PlanPtr with_parts_shared(const PlanPtr& written);

// For each Shared node, the columns that any of its users needs.
std::map<const Plan*, Names> needed_of_shared(const Plan& plan);

}  // namespace vc
