// Hands each call to the code for its operands' types.
#pragma once

#include "plan/typed.h"

namespace vc {

Typed lower_call(const Site& site, std::vector<Operand> operands);
ValueId lower_membership(const Site& site, const Typed& value);

}  // namespace vc
