#pragma once

#include "gpu/stream.h"
#include "ops/backend.h"

namespace vc::gpu {

std::string sort_strategy(const Column& keys, const Tuning& tuning);

SortedColumns radix_sort(Stream& stream,
                         const Column& keys,
                         const std::optional<Column>& payload,
                         bool descending);

}  // namespace vc::gpu
