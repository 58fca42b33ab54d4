// Finds kernels for the instruction set in use.
#pragma once

#include "cpu/kernels/kernel.h"
#include "ops/aggregate.h"
#include "ops/function.h"

namespace vc::cpu {

// Each gives null for a function of another family, or for a type that it does not take.
Kernel arithmetic_kernel(Function function, Type operands);
// Integers give 0 where the divisor is 0, and Divide gives float64 for them.
Kernel division_kernel(Function function, Type operands);
Kernel comparison_kernel(Function function, Type operands);

// From any of those families.
inline Kernel function_kernel(Function function, Type operands) {
  for (const auto family : {arithmetic_kernel, comparison_kernel, division_kernel}) {
    if (const Kernel kernel = family(function, operands)) {
      return kernel;
    }
  }
  return nullptr;
}

// Between numbers, or from booleans. Null where the bits stay as they are.
Kernel conversion_kernel(Type source, Type target);

// Takes a bitmap and two operands of `width`, and gives the first where the bit is set.
Kernel choice_kernel(unsigned width);
// Takes u64 keys, a scalar u64 count above 0, and that many sorted members as one long block.
// Gives the u64 position of the last member that is not above each key, or else 0. Not in place.
Kernel search_kernel();
// Takes the same, but a table for the members, and gives the bitmap of the keys that are among
// them.
Kernel membership_kernel();
std::vector<std::uint64_t> membership_table(std::vector<std::uint64_t> sorted_members);

// Writes u64: `first` plus each of the positions, or without those plus 0, 1, 2 and so on.
void number_rows(std::uint64_t first,
                 const std::uint32_t* positions,
                 std::size_t count,
                 std::uint8_t* out);

// Gives the state of the rows whose bit is set in `mask`. For all but First and Last.
using Reduction = State (*)(Blocks values, Blocks mask, std::size_t blocks);
Reduction reduction_kernel(Accumulation kind, Type input);

// Lists the set bits in order, and returns how many. May write kBlock entries past them.
using BitLister = std::size_t (*)(Blocks mask, std::size_t blocks, std::uint32_t* positions);
BitLister bit_lister();

// A block of strings. Their first 8 bytes, padded with zeros, are in the same order as numbers.
struct alignas(64) StringHeads {
  std::array<std::uint64_t, kBlock> prefixes;
  std::array<std::uint64_t, kBlock> lengths;
};
// Takes kBlock + 1 offsets into `size` bytes, of which at least 8 can be read. False if the offsets
// are not in order between 0 and `size`.
using HeadReader = bool (*)(const void* offsets,
                            const std::uint8_t* bytes,
                            std::int64_t size,
                            StringHeads& out);
HeadReader head_reader(unsigned offset_width);

}  // namespace vc::cpu
