#pragma once

#include "plan/typed.h"

namespace vc {

// A call on primitive types: checks them by the function's signature, and converts them to agree.
ValueId lower_primitive_call(const Site& site, std::span<const Operand> operands);

}  // namespace vc
