// Which columns anything above a step uses. The rest are never read, computed or moved.
#pragma once

#include <unordered_set>

#include "plan/plan.h"

namespace vc {

// They point into a plan.
using Names = std::unordered_set<std::string_view>;

Names all_columns(const Schema& schema);
Names columns_of(std::span<const ExprPtr> exprs);
// Of one of the plan's inputs, given those needed of the plan.
Names needed_of_input(const Plan& plan, const Names& needed, std::size_t input = 0);

}  // namespace vc
