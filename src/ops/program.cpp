#include "ops/program.h"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "ops/hash.h"

namespace vc {

ValueId Program::add(const Value& value) {
  values_.push_back(value);
  return static_cast<ValueId>(values_.size() - 1);
}

ValueId& Program::shared_entry(const Value& value) {
  const auto identity = [](const Value& each) {
    return std::tie(each.op, each.function, each.type, each.operands, each.index, each.bits,
                    each.range.min, each.range.max);
  };
  std::uint64_t hash = value.bits;
  for (const std::uint64_t part :
       {std::uint64_t{value.operands[0]} << 32 | value.operands[1],
        std::uint64_t{value.operands[2]} << 32 | value.index,
        static_cast<std::uint64_t>(value.function) << 8 | static_cast<std::uint64_t>(value.type)}) {
    hash = mix(hash + part);
  }
  for (;; ++hash) {
    ValueId& entry = shared_[hash & (shared_.size() - 1)];
    if (entry == 0 || identity(values_[entry - 1]) == identity(value)) {
      return entry;
    }
  }
}

ValueId Program::add_shared(const Value& value) {
  if (shared_.size() < 2 * (values_.size() + 1)) {
    const std::size_t size = std::bit_ceil(std::max<std::size_t>(4 * values_.size(), 32));
    for (const ValueId entry : std::exchange(shared_, std::vector<ValueId>(size))) {
      if (entry != 0) {
        shared_entry(values_[entry - 1]) = entry;
      }
    }
  }
  ValueId& entry = shared_entry(value);
  entry = entry != 0 ? entry : add(value) + 1;
  return entry - 1;
}

ValueId Program::load(std::uint32_t input, const Column& column) {
  return add_shared({.op = Op::Load,
                     .type = column.type,
                     .nullable = column.statistics.may_have_nulls,
                     .index = input,
                     .range = column.statistics.range});
}

ValueId Program::fetch(std::uint32_t input, const Column& column, ValueId row) {
  return add_shared({.op = Op::Fetch,
                     .type = column.type,
                     .nullable = column.statistics.may_have_nulls || values_[row].nullable,
                     .arity = 1,
                     .operands = {row},
                     .index = input,
                     .range = column.statistics.range});
}

ValueId Program::constant(const Scalar& scalar) {
  return add({.type = scalar.type,
              .nullable = !scalar.valid,
              .bits = scalar.bits(),
              .range = has_range(scalar.type) ? Range{.min = scalar.integer, .max = scalar.integer}
                                              : full_range(scalar.type)});
}

ValueId Program::number(Type type, Int128 value) {
  return constant(is_float(type) ? Scalar::of_real(type, static_cast<double>(value))
                                 : Scalar::from_bits(type, static_cast<std::uint64_t>(value)));
}

ValueId Program::always_true() {
  return add_shared({.type = Type::Bool, .bits = 1, .range = full_range(Type::Bool)});
}

ValueId Program::row_index(std::uint64_t first, std::uint64_t rows) {
  return add_shared({.op = Op::RowIndex,
                     .type = Type::Int64,
                     .bits = -first,
                     .range = {.min = 0, .max = std::max<Int128>(rows, 1) - 1}});
}

bool Program::is_nullable(Function function, std::span<const ValueId> arguments) const {
  const auto nullable = [&](ValueId id) { return values_[id].nullable; };
  switch (function) {
    case Function::IsNull:
    case Function::IsNotNull:
      return false;
    case Function::NullUnless:
      return true;
    case Function::FillNull:
      return std::ranges::all_of(arguments, nullable);
    case Function::IfElse:
      return std::ranges::any_of(arguments.subspan(1), nullable);
    default:
      return std::ranges::any_of(arguments, nullable);
  }
}

ValueId Program::call(Function function, Type result, std::initializer_list<ValueId> arguments) {
  return call(function, result, std::span(arguments.begin(), arguments.size()));
}

ValueId Program::call(Function function, Type result, std::span<const ValueId> arguments) {
  Value value{.op = Op::Call,
              .function = function,
              .type = result,
              .nullable = is_nullable(function, arguments),
              .arity = static_cast<std::uint8_t>(arguments.size()),
              .range = full_range(result)};
  std::array<Range, 3> ranges;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    value.operands.at(i) = arguments[i];
    ranges.at(i) = values_[arguments[i]].range;
  }
  if (has_range(result) && info(function).bounds != nullptr) {
    // A result that may wrap may be anything.
    const Range bounds = info(function).bounds(std::span(ranges).first(arguments.size()));
    value.range = value.range.contains(bounds) ? bounds : value.range;
  }
  return add_shared(value);
}

ValueId Program::apply(Function function, std::initializer_list<ValueId> arguments) {
  const Signature signature = info(function).signature;
  const bool is_test = signature == Signature::Comparison || signature == Signature::NullTest ||
                       signature == Signature::FloatTest;
  const ValueId typical = arguments.begin()[function == Function::IfElse ? 1 : 0];
  return call(function, is_test ? Type::Bool : values_[typical].type, arguments);
}

ValueId Program::apply(Function function, ValueId value, Int128 operand) {
  if (function == Function::FillNull && !values_[value].nullable) {
    return value;
  }
  return apply(function, {value, number(values_[value].type, operand)});
}

ValueId Program::null_like(ValueId value, ValueId like) {
  return values_[like].nullable
             ? apply(Function::NullUnless, {value, apply(Function::IsNotNull, {like})})
             : value;
}

ValueId Program::larger(ValueId a, ValueId b) {
  const Range x = values_[a].range;
  const Range y = values_[b].range;
  return bounded(
      apply(Function::IfElse, {apply(Function::Greater, {a, b}), a, b}),
      {.min = values_[a].nullable ? y.min : std::max(x.min, y.min), .max = std::max(x.max, y.max)});
}

ValueId Program::smaller(ValueId a, ValueId b) {
  const Range x = values_[a].range;
  const Range y = values_[b].range;
  return bounded(
      apply(Function::IfElse, {apply(Function::Less, {a, b}), a, b}),
      {.min = std::min(x.min, y.min), .max = values_[a].nullable ? y.max : std::min(x.max, y.max)});
}

ValueId Program::lookup(std::uint32_t input, const IndexLayout& layout, ValueId key) {
  layouts_.push_back(layout);
  return add({.op = Op::Lookup,
              .type = Type::UInt64,
              .nullable = true,
              .arity = 1,
              .operands = {key},
              .index = input,
              .bits = layouts_.size() - 1,
              .range = {.min = 0, .max = layout.most_value}});
}

ValueId Program::search(std::uint32_t input, const Column& column, ValueId key) {
  return add({.op = Op::Search,
              .type = Type::Int64,
              .arity = 1,
              .operands = {key},
              .index = input,
              .range = {.min = 0, .max = std::max<Int128>(column.rows, 1) - 1}});
}

ValueId Program::convert(ValueId value, Type target) {
  const Value source = values_[value];
  if (source.type == target) {
    return value;
  }
  if (source.type == Type::Null) {
    return constant(Scalar::null(target));
  }
  const bool keeps_range =
      has_range(target) && !is_float(source.type) && full_range(target).contains(source.range);
  return add_shared({.op = Op::Convert,
                     .type = target,
                     .nullable = source.nullable,
                     .arity = 1,
                     .operands = {value},
                     .range = keeps_range ? source.range : full_range(target)});
}

ValueId Program::in_set(ValueId key, std::vector<std::uint64_t> keys) {
  std::ranges::sort(keys);
  return add({.op = Op::InSet,
              .type = Type::Bool,
              .nullable = values_[key].nullable,
              .arity = 1,
              .operands = {key},
              .index = add_table(std::move(keys)),
              .range = full_range(Type::Bool)});
}

std::uint32_t Program::add_table(std::vector<std::uint64_t> words) {
  sets_.push_back(std::make_shared<const std::vector<std::uint64_t>>(std::move(words)));
  return static_cast<std::uint32_t>(sets_.size() - 1);
}

ValueId Program::read_bytes(Function function,
                            std::uint32_t input,
                            std::span<const ValueId> arguments,
                            const Range& range,
                            std::uint64_t other) {
  Value value{.op = Op::Bytes,
              .function = function,
              .type = Type::UInt64,
              .arity = static_cast<std::uint8_t>(arguments.size()),
              .index = input,
              .bits = other,
              .range = range};
  std::ranges::copy(arguments, value.operands.begin());
  return add_shared(value);
}

ValueId Program::check(ValueId value, ValueId failed, Check check) {
  checks_.push_back(std::move(check));
  return add({.op = Op::Check,
              .type = values_[value].type,
              .nullable = values_[value].nullable,
              .arity = 2,
              .operands = {value, failed},
              .index = static_cast<std::uint32_t>(checks_.size() - 1),
              .range = values_[value].range});
}

ValueId Program::bounded(ValueId value, const Range& range) {
  const Value& source = values_[value];
  return add_shared({.op = Op::Convert,
                     .type = source.type,
                     .nullable = source.nullable,
                     .arity = 1,
                     .operands = {value},
                     .range = range});
}

std::vector<ValueId> Program::import_at(const Program& other,
                                        std::span<const ValueId> roots,
                                        std::uint32_t first_input,
                                        ValueId row) {
  std::vector<bool> done(other.size());
  std::vector<ValueId> order;
  for (const ValueId root : roots) {
    other.schedule(root, done, order);
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (const Value& value = other[order[i]]; value.op == Op::Check) {
      other.schedule(other.checks()[value.index].culprit, done, order);
    }
  }
  const std::size_t first_check = checks_.size();
  std::vector<ValueId> imported(other.size());
  for (const ValueId id : order) {
    Value value = other[id];
    std::ranges::transform(other[id].arguments(), value.operands.begin(),
                           [&](ValueId operand) { return imported[operand]; });
    switch (value.op) {
      case Op::Load:
        value.op = Op::Fetch;
        value.arity = 1;
        value.operands[0] = row;
        [[fallthrough]];
      case Op::Fetch:
      case Op::Search:
        value.index += first_input;
        imported[id] = add(value);
        break;
      case Op::RowIndex:
        imported[id] = bounded(apply(Function::Add, row, value.bits), value.range);
        break;
      case Op::Lookup:
        imported[id] = lookup(first_input + value.index, other.layout(value), value.operands[0]);
        break;
      case Op::Bytes:
        value.index += first_input;
        value.bits = value.function == Function::RunAutomaton ? add_table(other.set(value.bits))
                                                              : value.bits + first_input;
        imported[id] = add(value);
        break;
      case Op::InSet:
        imported[id] = in_set(value.operands[0], other.set(value.index));
        break;
      case Op::Check:
        imported[id] = check(value.operands[0], value.operands[1], other.checks()[value.index]);
        break;
      default:
        imported[id] = add(value);
    }
  }
  for (Check& copy : std::span(checks_).subspan(first_check)) {
    copy.culprit = imported[copy.culprit];
  }
  std::vector<ValueId> results(roots.size());
  std::ranges::transform(roots, results.begin(), [&](ValueId root) { return imported[root]; });
  return results;
}

void Program::schedule(ValueId root, std::vector<bool>& done, std::vector<ValueId>& order) const {
  // No recursion, because a long chain of plans makes a deep graph.
  std::vector<ValueId> pending{root};
  while (!pending.empty()) {
    const ValueId id = pending.back();
    const auto arguments = values_[id].arguments();
    const auto missing = std::ranges::find_if(arguments, [&](ValueId each) { return !done[each]; });
    if (missing != arguments.end()) {
      pending.push_back(*missing);
      continue;
    }
    if (!done[id]) {
      done[id] = true;
      order.push_back(id);
    }
    pending.pop_back();
  }
}

}  // namespace vc
