#pragma once

#include "gpu/stream.h"
#include "ops/backend.h"

namespace vc::gpu {

std::unique_ptr<ReduceSink> open_reduce(Stream& stream,
                                        const Pipeline& pipeline,
                                        std::span<const Accumulator> accumulators);

}  // namespace vc::gpu
