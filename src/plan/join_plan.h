#pragma once

#include <optional>
#include <string>

#include "plan/plan.h"

namespace vc {

struct JoinNaming {
  std::string suffix = "_right";  // For a right column whose name the left side has.
  // Whether two keys that are plain columns become one. By default they do except in a full join.
  std::optional<bool> coalesces;
};

// Integers of any two types are compared as they are. Other keys get one type, as they do for ==.
void agree_on_types(Join& join, const Schema& left_schema, const Schema& right_schema);

// The right keys name the right side's own columns. The condition names those of a pair: the left
// side's, and the right side's with their suffixes.
PlanPtr join_plan(const PlanPtr& left, const PlanPtr& right, Join join, const JoinNaming& naming);

}  // namespace vc
