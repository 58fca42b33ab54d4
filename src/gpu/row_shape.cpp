#include "gpu/row_shape.h"

#include <algorithm>

#include "gpu/device_column.h"

namespace vc::gpu {
namespace {

Form integer_form(const Range& range) {
  if (full_range(Type::Int32).contains(range)) {
    return Form::I32;
  }
  if (full_range(Type::UInt32).contains(range)) {
    return Form::U32;
  }
  return full_range(Type::Int64).contains(range) ? Form::I64 : Form::U64;
}

class Binder {
 public:
  Binder(const Program& program,
         std::span<const Column> inputs,
         const SetProvider& sets,
         const Tuning& tuning,
         Launch& launch)
      : program_(program),
        inputs_(inputs),
        sets_(sets),
        tuning_(tuning),
        launch_(launch),
        done_(program.size()),
        positions_(program.size()) {}

  // Returns the position of the root's instruction.
  std::uint32_t bind(ValueId root, RowShape& shape) {
    order_.clear();
    program_.schedule(root, done_, order_);
    for (const ValueId id : order_) {
      positions_[id] = static_cast<std::uint32_t>(shape.instructions.size());
      shape.instructions.push_back(instruction_for(program_[id], shape));
    }
    return positions_[root];
  }

 private:
  [[nodiscard]] Range range_of(const Value& value) const {
    return tuning_.narrow != 0 ? value.range : full_range(value.type);
  }

  [[nodiscard]] Form form_of(const Value& value) const {
    return gpu::form_of(value.type, range_of(value));
  }

  // Integer operands share a form that also holds the result, so only the logical type wraps.
  [[nodiscard]] Form operand_form_of(const Value& call) const {
    const Value& last = program_[call.arguments().back()];
    if (!has_range(last.type)) {
      return form_of(last);
    }
    Range range = call.type == last.type ? range_of(call) : range_of(last);
    for (const ValueId id : call.arguments()) {
      range = program_[id].type == last.type ? range.joined(range_of(program_[id])) : range;
    }
    return integer_form(range);
  }

  Instruction instruction_for(const Value& value, RowShape& shape) {
    Instruction out{.op = value.op,
                    .function = value.function,
                    .type = value.type,
                    .form = form_of(value),
                    .arity = value.arity,
                    .nullable = value.nullable,
                    .wraps = has_range(value.type) && byte_width(value.type) < 4 &&
                             range_of(value) == full_range(value.type)};
    std::ranges::transform(value.arguments(), out.operands.begin(),
                           [&](ValueId id) { return positions_[id]; });
    switch (value.op) {
      case Op::Load:
      case Op::Fetch:
        bind_column(inputs_[value.index], out);
        break;
      case Op::Search:
        bind_column(inputs_[value.index], out);
        launch_.argument(nullptr, inputs_[value.index].rows);
        break;
      case Op::Lookup:
        bind_index(inputs_[value.index], program_.layout(value), out, shape);
        break;
      case Op::Constant:
      case Op::RowIndex:
        out.slot = launch_.argument(nullptr, value.bits);
        break;
      case Op::InSet:
        out.slot = launch_.reads(nullptr, sets_(value.index));
        launch_.argument(nullptr, program_.set(value.index).size());
        break;
      case Op::Bytes:
        bind_bytes(value, out, shape);
        break;
      case Op::Check:
        out.check = static_cast<std::uint16_t>(shape.checks.size());
        shape.checks.push_back(value.index);
        break;
      case Op::Call:
        out.operand_form = operand_form_of(value);
        break;
      case Op::Convert:
        break;
    }
    return out;
  }

  void bind_column(const Column& column, Instruction& out) {
    const DeviceStorage storage = storage_of(column, tuning_);
    out.stored_width = static_cast<std::uint8_t>(storage.encoding.width);
    out.has_validity = column.statistics.may_have_nulls;
    out.slot = launch_.reads(nullptr, storage.values);
    if (out.has_validity) {
      launch_.reads(nullptr, storage.validity);
    }
    if (storage.encoding.is_narrow(column.type)) {
      launch_.argument(nullptr, storage.encoding.base);
    }
  }

  void bind_bytes(const Value& value, Instruction& out, RowShape& shape) {
    out.slot = launch_.reads(nullptr, storage_of(inputs_[value.index], tuning_).values);
    if (value.function == Function::RunAutomaton) {
      launch_.reads(nullptr, sets_(value.bits));
    } else if (value.function == Function::CommonPrefix) {
      launch_.reads(nullptr, storage_of(inputs_[value.bits], tuning_).values);
    }
    shape.most_bytes += static_cast<std::uint64_t>(program_[value.operands[1]].range.max);
  }

  void bind_index(const Column& table,
                  const IndexLayout& layout,
                  Instruction& out,
                  RowShape& shape) {
    out.stored_width = static_cast<std::uint8_t>(layout.value_bytes);
    out.key_bytes = layout.key_bytes;
    out.slot = launch_.reads(nullptr, storage_of(table, tuning_).values);
    if (layout.is_hashed()) {
      launch_.argument(nullptr, layout.bytes() / kBucketBytes);
      shape.most_slots = std::max(shape.most_slots, layout.slots);
    }
  }

  const Program& program_;
  std::span<const Column> inputs_;
  const SetProvider& sets_;
  const Tuning& tuning_;
  Launch& launch_;
  std::vector<bool> done_;
  std::vector<std::uint32_t> positions_;
  std::vector<ValueId> order_;
};

// Drivers take minutes over much larger kernels.
constexpr std::size_t kMostInstructions = 8192;

}  // namespace

Form form_of(Type type, const Range& range) {
  if (is_float(type)) {
    return type == Type::Float32 ? Form::F32 : Form::F64;
  }
  return has_range(type) ? integer_form(range) : Form::Mask;
}

RowShape bind_rows(const Pipeline& pipeline,
                   std::span<const ValueId> results,
                   std::span<const Column> inputs,
                   const SetProvider& sets,
                   const Tuning& tuning,
                   Launch& launch) {
  Binder binder(pipeline.program, inputs, sets, tuning, launch);
  RowShape shape;
  shape.instructions.reserve(pipeline.program.size());
  for (const ValueId filter : pipeline.filters) {
    shape.filters.push_back(binder.bind(filter, shape));
  }
  for (const ValueId result : results) {
    shape.results.push_back(binder.bind(result, shape));
  }
  if (shape.instructions.size() > kMostInstructions) {
    fail(ErrorKind::Unsupported,
         "a pipeline of {} operations is past the limit of {}; collect part of the query first",
         shape.instructions.size(), kMostInstructions);
  }
  launch.add_to_key(shape.instructions);
  launch.add_to_key(shape.filters);
  launch.add_to_key(shape.results);
  return shape;
}

}  // namespace vc::gpu
