// Tables that are too large for the device. Each part takes a pass over the rows, has at most
// `room` bytes, and then moves to the host.
#pragma once

#include "plan/flow.h"

namespace vc {

std::optional<Column> group_in_parts(const Flow& flow,
                                     const GroupLayout& layout,
                                     const Flow::Describe& describe,
                                     std::uint64_t room);

// The parts of an array are joined up. Those of a hash table stay apart.
Index index_in_parts(const Flow& flow,
                     std::span<const ValueId> entry,
                     const IndexLayout& layout,
                     std::uint64_t room);
// Probes each of those in turn with the rows that are live now. The others get a null.
ValueId lookup_in_parts(Flow& flow, const Index& index, ValueId key);

}  // namespace vc
