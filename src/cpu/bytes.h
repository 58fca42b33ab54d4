#pragma once

#include <span>

#include "core/column.h"
#include "cpu/kernels/kernel.h"
#include "ops/function.h"

namespace vc::cpu {

// What Op::Bytes reads besides its operands.
struct ByteInputs {
  const Column& bytes;
  const Column& others;                  // For Function::CommonPrefix.
  std::span<const std::uint64_t> table;  // For Function::RunAutomaton.
};

// Gives a u64 for each of `count` rows, and skips those that are not live. Any operands are
// harmless.
void compute_bytes(Function function,
                   const ByteInputs& inputs,
                   std::span<const Blocks, 3> operands,
                   Blocks live,
                   std::size_t count,
                   std::uint8_t* out);

}  // namespace vc::cpu
