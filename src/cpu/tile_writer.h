#pragma once

#include "cpu/tile_program.h"

namespace vc::cpu {

// Translates a program's values into instructions, each when it is first asked for.
class TileWriter {
 public:
  TileWriter(const Program& program, TileProgram& out);

  ValueSlots compute(ValueId root);
  void filter(ValueId keep);

 private:
  ValueSlots write(const Value& value);
  ValueSlots write_read(const Value& value, Action action, const ValueSlots& row);
  ValueSlots write_call(const Value& value);
  ValueSlots write_kernel_call(const Value& value);
  ValueSlots write_lookup(const Value& value);
  Slot write_bytes(const Value& value);
  Slot write_membership(const Value& value);

  Slot add_slot(const SlotInfo& slot);
  Slot add(Instruction instruction, unsigned width);
  Slot add_kernel(std::string_view name, Kernel kernel, unsigned width, std::span<const Slot> in);
  Slot constant(unsigned width, std::uint64_t bits);
  Slot convert(ValueId id, Type target);

  // All logic on bitmaps is this one function, which folds what is known away.
  Slot choose(Slot condition, Slot first, Slot second);
  ValueSlots choose(Slot condition, const ValueSlots& first, const ValueSlots& second);
  Slot both(Slot a, Slot b) { return choose(a, b, kNoneSet); }
  Slot opposite(Slot a) { return choose(a, kNoneSet, kAllSet); }
  Slot is_true(const ValueSlots& value) { return both(value.values, value.validity); }

  const Program& program_;
  TileProgram& out_;
  std::vector<bool> done_;
  std::vector<ValueSlots> written_;
};

}  // namespace vc::cpu
