// Finishes a sort in which most prefixes have just one key, however many rows they have.
#pragma once

#include "gpu/stream.h"
#include "ops/backend.h"

namespace vc::gpu {

// Row numbers are listed in 32 bits.
inline constexpr std::uint64_t kMostRowsToMend = (std::uint64_t{1} << 32) - 1;

// The rows are in the order of all but the `low_bits` of their keys, and nobody else has their
// arrays. Those of the prefixes that are out of order are taken out, sorted and put back in the
// same places. False, with nothing changed, if there are too many.
bool mend_prefixes(Stream& stream, const SortedColumns& rows, bool descending, unsigned low_bits);

}  // namespace vc::gpu
