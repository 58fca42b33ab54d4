// Values as unsigned numbers, for ordering and for equality.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ops/program.h"

namespace vc {

// A value as a u64: an integer modulo 2^64, or a float's bits as a number in the same order.
// `result` may be UInt32 for a type of no more bits.
ValueId lower_word(Program& program, ValueId value, Type result = Type::UInt64);
// The reverse, giving the type and range of `like`.
ValueId lower_from_word(Program& program, const Value& like, ValueId word);
// A float with one zero and one NaN, or any other value as it is.
ValueId lower_canonical(Program& program, ValueId value);

// A u64 that rises with the value, or falls with it, and takes as few bits as its range allows.
// Floats keep every bit: -0 is below 0, and NaNs lie beyond the infinity of their sign.
ValueId lower_rank(Program& program, ValueId value, bool descending, Type result = Type::UInt64);
// The value of a rank. `statistics` are those of the ranked value.
Scalar value_of_rank(Type type, const Statistics& statistics, bool descending, std::uint64_t rank);
ValueId lower_from_rank(Program& program, const Value& ranked, bool descending, ValueId rank);

// Whether a value equals any of `members` as a key: all NaNs are equal, and so are both zeros.
ValueId lower_is_in(Program& program, ValueId value, std::span<const Scalar> members);

}  // namespace vc
