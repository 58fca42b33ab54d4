// A sort that is too large for the device.
#pragma once

#include "plan/flow.h"

namespace vc {

// What sorting the columns at once takes besides them.
std::uint64_t sort_bytes_a_row(const SortedColumns& input, const Tuning& tuning);

// Each range of keys is picked out by a pass over the rows, and sorted within `room` bytes.
SortedColumns sort_in_parts(const Flow& flow,
                            const SortedColumns& input,
                            bool descending,
                            std::uint64_t room);

}  // namespace vc
