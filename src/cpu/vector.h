// Runs kernels over buffers of any length, which have no room for a whole last block.
#pragma once

#include <span>

#include "cpu/kernels/kernel.h"

namespace vc::cpu {

struct VectorOperand {
  const std::uint8_t* data = nullptr;
  bool is_scalar = false;
};

// A kernel and where its results go. Their width is 0 for a bitmap.
struct VectorOutput {
  Kernel kernel = nullptr;
  unsigned width = 0;
  std::uint8_t* data = nullptr;
};

// One or two operands of `width`.
void map_vectors(std::span<const VectorOperand> operands,
                 unsigned width,
                 std::size_t count,
                 const VectorOutput& output);

// Also writes the bitmap of the divisors that are not 0.
void divide_vectors(std::span<const VectorOperand, 2> operands,
                    Type type,
                    std::size_t count,
                    const VectorOutput& output,
                    std::uint8_t* guards);

}  // namespace vc::cpu
