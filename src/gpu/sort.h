#pragma once

#include "gpu/stream.h"
#include "ops/backend.h"

namespace vc::gpu {

// One for each byte in which the keys can differ.
unsigned radix_passes(const Column& keys, const Tuning& tuning);

SortedColumns radix_sort(Stream& stream,
                         const Column& keys,
                         const std::optional<Column>& payload,
                         bool descending);

}  // namespace vc::gpu
