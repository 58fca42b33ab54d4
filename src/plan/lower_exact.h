// Calls on decimals, dates, timestamps and durations. All are counts of units, computed exactly.
#pragma once

#include "plan/typed.h"

namespace vc {

// A value in units of 10^-scale, which is no less than its own. A date's are seconds.
Exact in_units(Program& program, const Typed& value, int scale);
// A decimal as an f64, and anything else as it is.
Typed decimal_as_real(Program& program, const Typed& value);

// These take operands that have `shared` as their common type.
ValueId compare_exact(const Site& site, const Typed& a, const Typed& b, const DataType& shared);
Typed choose_exact(const Site& site,
                   ValueId condition,
                   const Typed& a,
                   const Typed& b,
                   const DataType& shared);

// Arithmetic in which an operand is a decimal, and none is a float.
Typed compute_decimals(const Site& site, std::span<const Typed> operands);
// And in which one is a date or a time.
Typed compute_times(const Site& site, std::span<const Typed> operands);

Typed exact_quotient(const Site& site, const Typed& a, const Typed& b);

}  // namespace vc
