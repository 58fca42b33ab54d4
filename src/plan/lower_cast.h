#pragma once

#include "plan/typed.h"

namespace vc {

// The site's expression is the cast.
Typed lower_typed_cast(const Site& site, const Typed& source);

Typed lower_wrap(const Site& site, const Typed& source);

}  // namespace vc
