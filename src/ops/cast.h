#pragma once

#include <optional>

#include "ops/program.h"

namespace vc {

struct Cast {
  ValueId value;                // Arbitrary where the source does not fit.
  std::optional<ValueId> fits;  // Absent if every value is known to fit.
};

bool can_cast(Type source, Type target);
Cast lower_cast(Program& program, ValueId source, Type target);

// Whether every value fits and distinct values stay distinct, so that order is kept, ties included.
bool cast_keeps_order(Type source, Type target);

// Whether an integer is within `range`; absent if its own range proves that.
std::optional<ValueId> lower_in_range(Program& program, ValueId integer, const Range& range);

}  // namespace vc
