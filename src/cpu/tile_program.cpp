#include "cpu/tile_program.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "cpu/tile_writer.h"

namespace vc::cpu {

TileProgram::TileProgram(const Pipeline& pipeline, std::span<const ValueId> wanted) {
  TileWriter writer(pipeline.program, *this);
  for (const ValueId filter : pipeline.filters) {
    writer.filter(filter);
  }
  for (const ValueId id : wanted) {
    results.push_back(writer.compute(id));
  }
  drop_unused();
  assign_buffers();
}

void TileProgram::drop_unused() {
  std::vector<bool> is_read(slots.size());
  is_read[kNoneSet] = true;
  for (const ValueSlots& result : results) {
    is_read[result.values] = is_read[result.validity] = true;
  }
  for (std::size_t i = instructions.size(); i-- > 0;) {
    for (const Slot operand : instructions[i].operands()) {
      is_read[operand] = is_read[operand] || is_read[instructions[i].result];
    }
  }
  std::erase_if(instructions, [&](const Instruction& each) { return !is_read[each.result]; });
}

void TileProgram::assign_buffers() {
  std::vector<std::size_t> last_read(slots.size());
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    for (const Slot operand : instructions[i].operands()) {
      last_read[operand] = i;
    }
  }
  for (const ValueSlots& result : results) {
    last_read[result.values] = last_read[result.validity] = instructions.size();
  }
  std::vector<Slot> alive;
  Instruction* filter = nullptr;
  // A stack, so that the buffer taken next is the likeliest to be in the cache.
  std::vector<std::uint32_t> spare;
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    Instruction& instruction = instructions[i];
    if (instruction.result != kNoneSet) {
      if (spare.empty()) {
        spare.push_back(buffers++);
      }
      slots[instruction.result].buffer = spare.back();
      spare.pop_back();
      alive.push_back(instruction.result);
    }
    for (const Slot operand : instruction.operands()) {
      if (last_read[operand] == i && std::erase(alive, operand) != 0) {
        spare.push_back(slots[operand].buffer);
      }
    }
    if (instruction.action == Action::Filter) {
      instruction.survivors = alive;
      filter = &instruction;
    } else if (filter != nullptr && instruction.reads_column()) {
      filter->precedes_read = true;
    }
  }
}

std::string TileProgram::to_string() const {
  const auto name_of = [&](Slot slot) {
    if (slot <= kAllSet) {
      return std::string(slot == kAllSet ? "true" : "false");
    }
    return fmt::format("{}{}", slots[slot].constant != nullptr ? 'k' : 'v', slot);
  };
  std::string text;
  for (const Instruction& each : instructions) {
    std::vector<std::string> arguments;
    if (each.reads_column()) {
      arguments.push_back(
          fmt::format("{}input {}", each.part == Part::Validity ? "validity of " : "", each.index));
    }
    std::ranges::transform(each.operands(), std::back_inserter(arguments), name_of);
    text += fmt::format("{}{}({})\n", each.result != kNoneSet ? name_of(each.result) + " = " : "",
                        each.name, fmt::join(arguments, ", "));
  }
  return text;
}

}  // namespace vc::cpu
