#pragma once

#include <functional>

#include "plan/typed.h"

namespace vc {

// A costly function of an integer, which cannot fail and is null where that is. If many rows share
// few values, it is computed once for each and then looked up. `compute` gets a value of that type.
ValueId tabulated(const Site& site,
                  ValueId input,
                  const std::function<ValueId(Program&, ValueId)>& compute);

}  // namespace vc
