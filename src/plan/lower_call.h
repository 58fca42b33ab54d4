#pragma once

#include <span>

#include "ops/program.h"
#include "plan/expr.h"

namespace vc {

// A lowered argument. A literal stays apart until its neighbour decides its type.
struct Operand {
  ValueId value = 0;
  const Scalar* literal = nullptr;
};

ValueId value_of(Program& program, const Operand& operand);

// Applies the function's signature: checks the operands' types and converts them to agree.
ValueId lower_call(Program& program, const Expr& call, std::span<const Operand> operands);

}  // namespace vc
