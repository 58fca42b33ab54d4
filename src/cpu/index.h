#pragma once

#include "cpu/kernels/kernel.h"
#include "cpu/runtime.h"
#include "ops/backend.h"

namespace vc::cpu {

std::unique_ptr<IndexSink> open_index(Runtime& runtime,
                                      const Pipeline& pipeline,
                                      std::span<const ValueId> entry,
                                      const IndexLayout& layout);

// Gives each u64 key's value plus one, or 0 if it has none. Any key is harmless.
void look_up(const Column& table,
             const IndexLayout& layout,
             const Tuning& tuning,
             Blocks keys,
             std::size_t count,
             std::uint8_t* out);

// Op::Search, for i64 keys and a column of i64 that the back end made. Any key is harmless.
void search(const Column& rising, Blocks keys, std::size_t count, std::uint8_t* out);

}  // namespace vc::cpu
