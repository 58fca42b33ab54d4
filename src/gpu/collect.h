#pragma once

#include "gpu/stream.h"
#include "ops/backend.h"

namespace vc::gpu {

std::unique_ptr<CollectSink> open_collect(Stream& stream,
                                          const Pipeline& pipeline,
                                          std::span<const ValueId> outputs,
                                          std::uint64_t capacity);

}  // namespace vc::gpu
