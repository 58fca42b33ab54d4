// The documented semantics, a row at a time, in the plainest code. It shares none with the library.
#pragma once

#include "support/model.h"

namespace test {

// Throws a Refusal for an expression that is wrong for the frame's types.
VcType type_of(const Expr& expr, const Frame& frame);
bool is_well_typed(const Expr& expr, const Frame& frame);
// One cell a row. Only the `wanted` rows can fail a cast.
std::vector<Cell> evaluate(const Expr& expr, const Frame& frame, const std::vector<bool>& wanted);
Cell evaluate_aggregate(const Expr& expr, const Frame& frame);

// Negative, zero or positive, in the order of keys: zeros are equal, and NaNs are above infinity.
int compare_keys(VcType type, const Cell& a, const Cell& b);
VcType aggregate_type(VcAggregate kind, VcType input);

Frame reference_run(Frame frame, const Query& query);

}  // namespace test
