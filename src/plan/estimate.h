// Guesses at how many rows a step gives, from the statistics of the tables below it. They only
// choose the order of joins, and which side runs first.
#pragma once

#include "plan/plan.h"

namespace vc {

// Its inputs have theirs.
double estimate_rows(const Plan& plan);
// Of the plan's rows, those that pass the test.
double share_kept(const Plan& plan, const Expr& test);
// The pairs of rows with equal keys.
double estimate_pairs(const Plan& left, const Plan& right, const Join& join);

}  // namespace vc
