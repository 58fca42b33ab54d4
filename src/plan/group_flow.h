// The steps that work on groups. Each takes a flow that holds the keys.
#pragma once

#include <span>

#include "plan/flow.h"
#include "plan/plan.h"

namespace vc {

// A row for each group, holding its keys, with the aggregates in scope under `names`.
Flow group_flow(Flow rows,
                std::span<const ExprPtr> aggregates,
                std::span<const std::string_view> names,
                bool maintains_order);

// These keep the scope, and hold nothing.
Flow unique_flow(Flow rows, const Unique& node);
Flow group_head_flow(Flow rows, const GroupHead& node);

}  // namespace vc
