#pragma once

#include "cpu/runtime.h"
#include "ops/backend.h"

namespace vc::cpu {

std::unique_ptr<ReduceSink> open_reduce(Runtime& runtime,
                                        const Pipeline& pipeline,
                                        std::span<const Accumulator> accumulators);

}  // namespace vc::cpu
