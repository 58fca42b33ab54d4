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
std::vector<Cell> cumulative_sum(const Data& input);
Data column_for(const Expr& expr, const Frame& frame, std::string name = "");

// Negative, zero or positive, in the order of keys: zeros are equal, and NaNs are above infinity.
int compare_keys(VcType type, const Cell& a, const Cell& b);
// The same, with nulls last.
int compare_with_nulls(VcType type, const Cell& a, const Cell& b);
VcType aggregate_type(VcAggregate kind, VcType input);

// Row numbers. One that is absent gives nulls.
using Rows = std::vector<std::optional<std::size_t>>;
std::size_t rows_of(const Frame& frame);
Frame take(const Frame& frame, const Rows& rows);

// Where the library promises no order, these give that of the first rows, or of the left side.
Frame run_step(const Frame& frame, const GroupBy& step);
Frame run_step(const Frame& frame, const Unique& step);
Frame run_step(const Frame& frame, const GroupHead& step);
Frame run_step(const Frame& frame, const Join& step);

Frame reference_run(Frame frame, const Query& query);

}  // namespace test
