// Values as unsigned numbers, for ordering and for equality.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ops/program.h"

namespace vc {

struct KeyOrder {
  bool descending = false;
  bool nulls_last = true;
};

// A u64 that rises with the value, or falls with it, and takes as few bits as its range allows.
// Floats keep every bit: -0 is below 0, and NaNs lie beyond the infinity of their sign.
ValueId lower_rank(Program& program, ValueId value, bool descending);
// The value of a rank. `statistics` are those of the ranked value.
Scalar value_of_rank(Type type, const Statistics& statistics, bool descending, std::uint64_t rank);

struct SortKey {
  ValueId value;
  KeyOrder order;
};

// Packs the keys into as few u64 words as they fit, most significant first. No word is null.
std::vector<ValueId> lower_sort_words(Program& program, std::span<const SortKey> keys);

// Whether a value equals any of `members` as a key: all NaNs are equal, and so are both zeros.
ValueId lower_is_in(Program& program, ValueId value, std::span<const Scalar> members);

}  // namespace vc
