#pragma once

#include "cpu/runtime.h"
#include "ops/backend.h"

namespace vc::cpu {

std::unique_ptr<CollectSink> open_collect(Runtime& runtime,
                                          const Pipeline& pipeline,
                                          std::span<const ValueId> outputs,
                                          std::uint64_t capacity);

}  // namespace vc::cpu
