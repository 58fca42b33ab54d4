#include "cpu/tile_writer.h"

#include "cpu/kernels/kernels.h"

namespace vc::cpu {

TileWriter::TileWriter(const Program& program, TileProgram& out)
    : program_(program), out_(out), done_(program.size()), written_(program.size()) {
  for (const Slot slot : {kNoneSet, kAllSet}) {
    add_slot({.constant = out_.constants.emplace_back().repeat(0, slot == kAllSet ? 1 : 0).data});
  }
}

ValueSlots TileWriter::compute(ValueId root) {
  std::vector<ValueId> order;
  program_.schedule(root, done_, order);
  for (const ValueId id : order) {
    written_[id] = write(program_[id]);
    if (!program_[id].nullable) {
      written_[id].validity = kAllSet;
    }
  }
  return written_[root];
}

void TileWriter::filter(ValueId keep) {
  const Slot kept = is_true(compute(keep));
  out_.instructions.push_back(
      {.action = Action::Filter, .name = "filter", .arity = 1, .slots = {kept}});
}

ValueSlots TileWriter::write(const Value& value) {
  const ValueSlots first = written_[value.operands[0]];
  switch (value.op) {
    case Op::Load:
      return write_read(value, Action::Load, {});
    case Op::Fetch:
      return write_read(value, Action::Fetch,
                        {convert(value.operands[0], Type::UInt64), first.validity});
    case Op::Constant:
      return {constant(byte_width(value.type), value.bits), kNoneSet};
    case Op::RowIndex:
      return {add({.action = Action::RowIndex, .name = "row_index", .bits = value.bits}, 8)};
    case Op::Convert:
      return {convert(value.operands[0], value.type), first.validity};
    case Op::InSet:
      return {write_membership(value), first.validity};
    case Op::Lookup:
      return write_lookup(value);
    case Op::Search:
      return {add({.action = Action::Search,
                   .name = "search",
                   .arity = 1,
                   .slots = {first.values},
                   .index = value.index},
                  8)};
    case Op::Bytes:
      return {write_bytes(value)};
    case Op::Check: {
      const Slot failed = is_true(written_[value.operands[1]]);
      out_.instructions.push_back({.action = Action::Check,
                                   .name = "check",
                                   .arity = 1,
                                   .slots = {failed},
                                   .index = value.index});
      return first;
    }
    default:
      return write_call(value);
  }
}

ValueSlots TileWriter::write_read(const Value& value, Action action, const ValueSlots& row) {
  if (value.type == Type::Null) {
    return {kNoneSet, kNoneSet};
  }
  const auto read = [&](Part part, unsigned width) {
    return add({.action = action,
                .name = action == Action::Load ? "load" : "fetch",
                .arity = value.arity,
                .slots = {row.values},
                .part = part,
                .index = value.index},
               width);
  };
  return {read(Part::Values, byte_width(value.type)), both(read(Part::Validity, 0), row.validity)};
}

ValueSlots TileWriter::write_call(const Value& value) {
  const ValueSlots a = written_[value.operands[0]];
  const ValueSlots b = written_[value.operands[1]];
  switch (value.function) {
    case Function::And:
      // A valid false decides, whatever the other side is.
      return {both(a.values, b.values), choose(a.validity, choose(a.values, b.validity, kAllSet),
                                               choose(b.values, kNoneSet, b.validity))};
    case Function::Or:
      return {choose(a.values, kAllSet, b.values),
              choose(a.validity, choose(a.values, kAllSet, b.validity), is_true(b))};
    case Function::Xor:
      return {choose(a.values, opposite(b.values), b.values), both(a.validity, b.validity)};
    case Function::Not:
      return {opposite(a.values), a.validity};
    case Function::IsNull:
      return {opposite(a.validity)};
    case Function::IsNotNull:
      return {a.validity};
    case Function::NullUnless:
      return {a.values, both(a.validity, is_true(b))};
    case Function::FillNull:
      return choose(a.validity, a, b);
    case Function::IfElse:
      return choose(is_true(a), b, written_[value.operands[2]]);
    default:
      return write_kernel_call(value);
  }
}

ValueSlots TileWriter::write_kernel_call(const Value& value) {
  const std::string_view name = info(value.function).name;
  const Type type = program_[value.operands[0]].type;
  const bool ignores_zero = value.function == Function::Add ||
                            value.function == Function::Subtract ||
                            value.function == Function::ShiftRight;
  if (const Value& right = program_[value.operands[1]]; ignores_zero && !is_float(type) &&
                                                        right.op == Op::Constant &&
                                                        !right.nullable && right.bits == 0) {
    return written_[value.operands[0]];
  }
  const Kernel kernel = function_kernel(value.function, type);
  if (kernel == nullptr) {
    fail(ErrorKind::Internal, "the CPU back end has no kernel for {} of {}", name, type);
  }
  std::array<Slot, 3> operands{};
  Slot validity = kAllSet;
  for (std::size_t i = 0; i < value.arity; ++i) {
    operands.at(i) = written_[value.operands.at(i)].values;
    validity = both(validity, written_[value.operands.at(i)].validity);
  }
  return {add_kernel(name, kernel, byte_width(value.type), std::span(operands).first(value.arity)),
          validity};
}

ValueSlots TileWriter::write_lookup(const Value& value) {
  const ValueSlots key = written_[value.operands[0]];
  const Slot stored = add({.action = Action::Lookup,
                           .name = "look_up",
                           .arity = 2,
                           .slots = {key.values, key.validity},
                           .index = value.index,
                           .layout = &program_.layout(value)},
                          8);
  const auto apply = [&](Function function, unsigned width, std::uint64_t operand) {
    return add_kernel(info(function).name, function_kernel(function, Type::UInt64), width,
                      std::array{stored, constant(8, operand)});
  };
  return {apply(Function::Subtract, 8, 1), both(key.validity, apply(Function::NotEqual, 0, 0))};
}

Slot TileWriter::write_bytes(const Value& value) {
  Instruction instruction{
      .action = Action::Bytes,
      .name = info(value.function).name,
      .arity = value.arity,
      .index = value.index,
      .bits = value.function == Function::CommonPrefix ? value.bits : value.index,
      .function = value.function};
  std::ranges::transform(value.arguments(), instruction.slots.begin(),
                         [&](ValueId id) { return written_[id].values; });
  if (value.function == Function::RunAutomaton) {
    instruction.table = program_.set(value.bits);
  }
  return add(std::move(instruction), 8);
}

Slot TileWriter::write_membership(const Value& value) {
  const std::vector<std::uint64_t>& members = program_.set(value.index);
  if (members.empty()) {
    return kNoneSet;
  }
  const std::vector<std::uint64_t>& table = out_.tables.emplace_back(membership_table(members));
  const Slot list =
      add_slot({.width = 8, .constant = reinterpret_cast<const std::uint8_t*>(table.data())});
  return add_kernel(
      "is_in", membership_kernel(), 0,
      std::array{written_[value.operands[0]].values, constant(8, members.size()), list});
}

Slot TileWriter::add_slot(const SlotInfo& slot) {
  out_.slots.push_back(slot);
  return static_cast<Slot>(out_.slots.size() - 1);
}

Slot TileWriter::add(Instruction instruction, unsigned width) {
  instruction.result = add_slot({.width = width});
  return out_.instructions.emplace_back(std::move(instruction)).result;
}

Slot TileWriter::add_kernel(std::string_view name,
                            Kernel kernel,
                            unsigned width,
                            std::span<const Slot> in) {
  // What depends on no row is computed now, and so is a scalar to the kernels after it.
  if (std::ranges::all_of(in, [&](Slot slot) { return out_.slots[slot].constant != nullptr; })) {
    std::array<Blocks, 3> operands;
    std::ranges::transform(in, operands.begin(),
                           [&](Slot slot) { return Blocks{out_.slots[slot].constant}; });
    Block result;
    kernel(operands.data(), 1, result.bytes.data());
    return constant(width, load_bits(result.bytes.data(), std::max(width, 1U)));
  }
  Instruction instruction{
      .name = name, .arity = static_cast<std::uint8_t>(in.size()), .kernel = kernel};
  std::ranges::copy(in, instruction.slots.begin());
  return add(std::move(instruction), width);
}

Slot TileWriter::constant(unsigned width, std::uint64_t bits) {
  if (width == 0) {
    return (bits & 1) != 0 ? kAllSet : kNoneSet;
  }
  return add_slot(
      {.width = width, .constant = out_.constants.emplace_back().repeat(width, bits).data});
}

Slot TileWriter::convert(ValueId id, Type target) {
  const Type source = program_[id].type;
  const Kernel kernel = source == target ? nullptr : conversion_kernel(source, target);
  const Slot values = written_[id].values;
  return kernel != nullptr ? add_kernel(type_name(target), kernel, byte_width(target), {&values, 1})
                           : values;
}

Slot TileWriter::choose(Slot condition, Slot first, Slot second) {
  if (condition <= kAllSet || first == second) {
    return condition == kAllSet ? first : second;
  }
  if ((first == kAllSet || first == condition) && second == kNoneSet) {
    return condition;
  }
  const unsigned width = out_.slots[first].width;
  return add_kernel("choose", choice_kernel(width), width, std::array{condition, first, second});
}

ValueSlots TileWriter::choose(Slot condition, const ValueSlots& first, const ValueSlots& second) {
  return {choose(condition, first.values, second.values),
          choose(condition, first.validity, second.validity)};
}

}  // namespace vc::cpu
