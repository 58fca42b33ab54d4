// A pipeline as a list of instructions, each of which makes one array for a whole tile of rows.
// Values and validity are separate arrays, so what nothing reads is never made.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "cpu/kernels/kernel.h"
#include "ops/backend.h"

namespace vc::cpu {

// The number of an array.
using Slot = std::uint32_t;
// Bitmaps that every program has. A value that is never null has kAllSet as its validity.
inline constexpr Slot kNoneSet = 0;
inline constexpr Slot kAllSet = 1;

// One of a column's two buffers.
enum class Part : std::uint8_t { Values, Validity };

enum class Action : std::uint8_t {
  Load,      // `part` of input `index`.
  Fetch,     // The same, at the u64 row numbers in the operand.
  Lookup,    // A key's value plus one in input `index`, or else 0. The second operand is its
             // validity.
  Bytes,     // As Op::Bytes, with the second input in `bits`, or the table in `table`.
  Search,    // As Op::Search.
  RowIndex,  // The source's row numbers, plus `bits`.
  Compute,   // `kernel` of the operands.
  Check,     // Live rows that are set in the operand fail check `index`.
  Filter,    // Only the rows that are set in the operand stay live.
};

struct Instruction {
  Action action = Action::Compute;
  std::string_view name;
  Slot result = kNoneSet;  // None for a check or a filter.
  std::uint8_t arity = 0;
  std::array<Slot, 3> slots{};
  Kernel kernel = nullptr;
  Part part = Part::Values;
  std::uint32_t index = 0;
  std::uint64_t bits = 0;
  const IndexLayout* layout = nullptr;
  Function function{};
  std::span<const std::uint64_t> table{};
  std::vector<Slot> survivors{};  // Of a filter: the earlier arrays that are read after it.
  bool precedes_read = false;     // And whether a column is read before the next filter.

  [[nodiscard]] std::span<const Slot> operands() const { return {slots.data(), arity}; }
  [[nodiscard]] bool reads_column() const { return action <= Action::Search; }
};

struct SlotInfo {
  unsigned width = 0;                      // 0 for a bitmap.
  const std::uint8_t* constant = nullptr;  // One block for all rows, if nothing makes the array.
  std::uint32_t buffer = 0;                // Arrays that are never needed together share one.
};

struct ValueSlots {
  Slot values = kNoneSet;
  Slot validity = kAllSet;
};

// Threads share it. It points into the pipeline's program.
struct TileProgram {
  TileProgram(const Pipeline& pipeline, std::span<const ValueId> wanted);
  TileProgram(const TileProgram&) = delete;
  TileProgram& operator=(const TileProgram&) = delete;

  [[nodiscard]] std::string to_string() const;

  std::vector<Instruction> instructions;
  std::vector<SlotInfo> slots;
  std::vector<ValueSlots> results;
  std::deque<Block> constants;
  std::deque<std::vector<std::uint64_t>> tables;
  std::uint32_t buffers = 0;

 private:
  void drop_unused();
  void assign_buffers();
};

}  // namespace vc::cpu
