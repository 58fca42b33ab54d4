// Statistics that are expressions over simpler aggregates.
#pragma once

#include "plan/expr.h"

namespace vc {

ExprPtr variance_expr(const ExprPtr& input, std::uint32_t ddof);
ExprPtr standard_deviation_expr(const ExprPtr& input, std::uint32_t ddof);
// Pearson's, over the rows in which both are valid.
ExprPtr correlation_expr(const ExprPtr& left, const ExprPtr& right);
ExprPtr quantile_expr(const ExprPtr& input, double quantile, Interpolation interpolation);
ExprPtr median_expr(const ExprPtr& input);

}  // namespace vc
