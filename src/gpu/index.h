#pragma once

#include "gpu/stream.h"
#include "ops/backend.h"

namespace vc::gpu {

std::unique_ptr<IndexSink> open_index(Stream& stream,
                                      const Pipeline& pipeline,
                                      std::span<const ValueId> entry,
                                      const IndexLayout& layout);

}  // namespace vc::gpu
