// The calls on strings and binary.
#pragma once

#include "plan/typed.h"

namespace vc {

// One with Signature::Text.
Typed lower_text_call(const Site& site, const Typed& text);

// One of the two may have the null type.
ValueId compare_text(const Site& site, const Typed& a, const Typed& b);
Typed choose_text(const Site& site,
                  ValueId condition,
                  const Typed& a,
                  const Typed& b,
                  const DataType& shared);

ValueId is_among_text(const Site& site, const Typed& text);

}  // namespace vc
