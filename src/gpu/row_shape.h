// Splits a pipeline into its shape, which decides the kernel, and the arguments of one launch.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "gpu/launch.h"
#include "ops/backend.h"

namespace vc::gpu {

// How a value is held in registers. An integer takes 32 bits wherever its range allows, whatever
// its logical type. A mask has one bit for each of a thread's rows.
enum class Form : std::uint8_t { Mask, I32, U32, I64, U64, F32, F64 };

Form form_of(Type type, const Range& range);

// All that the generator knows about a value. It holds no literal, name or address.
struct Instruction {
  Op op;
  Function function;
  Type type;
  Form form;
  Form operand_form;          // What a call brings its operands to.
  std::uint8_t stored_width;  // Of a loaded or fetched column.
  std::uint8_t arity;
  bool nullable;
  bool has_validity;  // Whether a loaded or fetched column has.
  bool wraps;         // Whether an 8- or 16-bit result may leave its type's range.
  std::uint16_t check;
  std::array<std::uint32_t, 3> operands;  // Positions of earlier instructions.
  // The first of its arguments. A column has its values, then its validity and its base if it has
  // them, and then its rows if it is searched. A set has its keys and their count, and an index its
  // records and their buckets.
  std::uint32_t slot;
  std::uint32_t key_bytes;  // Of an index, whose `stored_width` is that of its values.
};

struct RowShape {
  std::vector<Instruction> instructions;  // In the order in which they are first needed.
  std::vector<std::uint32_t> filters;
  std::vector<std::uint32_t> results;
  std::vector<std::uint32_t> checks;  // The program's number for each of the kernel's checks.
  std::uint64_t most_slots = 0;       // Of the hash tables that it reads.
  std::uint64_t most_bytes = 0;       // Of the strings that one row reads.
};

// A search of a hashed index starts at a multiple of this.
inline constexpr unsigned kBucketBytes = 16;

// Gives the array of a program's set, or null if the kernel is only being described.
using SetProvider = std::function<vulkan::ArrayPtr(std::uint32_t set)>;

// Adds the values' arguments to `launch`, and the shape to its key.
RowShape bind_rows(const Pipeline& pipeline,
                   std::span<const ValueId> results,
                   std::span<const Column> inputs,
                   const SetProvider& sets,
                   const Tuning& tuning,
                   Launch& launch);

}  // namespace vc::gpu
