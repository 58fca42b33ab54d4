// The casts from and to strings.
#pragma once

#include "plan/flow.h"

namespace vc {

// An optional sign and ASCII digits fit, if they are at most 20 without leading zeros.
Exact parse_integers(Flow& flow, const Typed& text);
Typed format_integers(Flow& flow, ValueId integer);
ValueId is_utf8(Flow& flow, const Typed& text);

}  // namespace vc
