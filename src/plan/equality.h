#pragma once

#include "plan/plan.h"

namespace vc {

// Whether two plans are the same steps over the same stored columns.
bool is_same(const Plan& a, const Plan& b);

}  // namespace vc
