#pragma once

#include "plan/flow.h"

namespace vc {

// For each of the strings, how many are below it.
Column rank_strings(const Flow& flow, const Strings& strings);

}  // namespace vc
