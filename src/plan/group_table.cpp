#include "plan/group_table.h"

namespace vc {

using enum Function;

Cell count_cell(Flow& flow) {
  return {.kind = CellKind::Add,
          .input = flow.program.convert(flow.program.always_true(), Type::UInt32)};
}

Column group_by_slot(Flow& flow,
                     ValueId slot,
                     std::uint64_t slots,
                     Cell cell,
                     const char* purpose) {
  GroupLayout layout{.keys = {flow.program.convert(slot, Type::UInt64)}, .slots = slots};
  layout.place(flow.program, {&cell, 1}, flow.rows());
  return flow.group(layout, [&] { return fmt::format(", {}", purpose); }).value();
}

ValueId read_word(Flow& slots, const Column& table, const GroupLayout& layout, unsigned word) {
  if (layout.record_words == 1) {
    return slots.load(table);
  }
  Program& program = slots.program;
  return slots.fetch(
      table,
      program.apply(Add, program.apply(Multiply, slots.row_index(), layout.record_words), word));
}

ValueId read_cell(Flow& slots, const Column& table, const GroupLayout& layout, const Cell& cell) {
  Program& program = slots.program;
  const ValueId word = read_word(slots, table, layout, cell.offset / 8);
  if (cell.bytes == 8) {
    return word;
  }
  return cell.offset % 8 == 0 ? program.convert(program.convert(word, Type::UInt32), Type::UInt64)
                              : program.apply(ShiftRight, word, 32);
}

std::vector<ValueId> read_key(Flow& slots, const Column& table, const GroupLayout& layout) {
  Program& program = slots.program;
  std::vector<ValueId> words;
  for (unsigned i = 0; i < layout.key_words(); ++i) {
    const ValueId stored = read_word(slots, table, layout, i);
    // Halves are digits in base 2^32 - 1, each plus one.
    words.push_back(slots.driver().group_abilities().splits_keys
                        ? program.apply(Subtract, {program.apply(Subtract, stored, Int128{1} << 32),
                                                   program.apply(ShiftRight, stored, 32)})
                        : program.apply(Subtract, stored, 1));
  }
  return words;
}

}  // namespace vc
