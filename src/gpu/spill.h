#pragma once

#include "gpu/stream.h"
#include "ops/backend.h"

namespace vc::gpu {

// As open_collect(), with the result in the host's memory.
std::unique_ptr<CollectSink> open_spill(Stream& stream,
                                        const Pipeline& pipeline,
                                        std::span<const ValueId> outputs,
                                        std::uint64_t capacity);

}  // namespace vc::gpu
