#include "plan/sort_flow.h"

#include <algorithm>
#include <map>

namespace vc {
namespace {

// Values on their way through a sort, as words that are not bitmaps, nor null unless allowed.
class Cargo {
 public:
  Cargo(Program& program, const SortKeys& values, bool allows_nulls = false)
      : values_(values.values) {
    const Value first = program[values_[0]];
    if (values_.size() == 1 && (allows_nulls || !first.nullable) && byte_width(first.type) != 0) {
      words_ = values_;
      return;
    }
    packing_.emplace(program, values_, KeyPacking::Options{.orders = values.orders});
    for (const ValueId word : packing_->pack(program, values_)) {
      const bool is_small = full_range(Type::UInt32).contains(program[word].range);
      words_.push_back(is_small ? program.convert(word, Type::UInt32) : word);
    }
    // Packing forgets the sign of a zero and the bits of a NaN.
    for (const ValueId id : values_) {
      is_lost_.push_back(words_.size() > 1 || is_float(program[id].type));
    }
  }

  [[nodiscard]] const std::vector<ValueId>& words() const { return words_; }
  [[nodiscard]] bool is_packed() const { return packing_.has_value(); }
  [[nodiscard]] bool loses_nothing() const { return std::ranges::count(is_lost_, true) == 0; }
  [[nodiscard]] bool restores(ValueId id) const {
    const auto position = std::ranges::find(values_, id) - values_.begin();
    return position != std::ssize(values_) && (!packing_ || !is_lost_[position]);
  }

  // Notes what each value has become in `output`, given its only word in the new order.
  void restore(Flow& output, ValueId word, std::map<ValueId, ValueId>& moved) const {
    std::vector<ValueId> restored = {word};
    if (packing_ && words_.size() == 1) {
      restored = packing_->unpack(output.program, restored);
    }
    for (std::size_t i = 0; i < restored.size(); ++i) {
      if (restores(values_[i])) {
        moved[values_[i]] = restored[i];
      }
    }
  }

 private:
  std::vector<ValueId> values_;
  std::vector<ValueId> words_;
  std::optional<KeyPacking> packing_;
  std::vector<bool> is_lost_;
};

// Stable sorts from the least significant word up. The payload is the permutation.
SortedColumns sort_row_numbers(const Flow& flow, std::span<const Column> words, bool descending) {
  Flow numbers = flow.fresh(words[0].rows);
  numbers.note("number", [] { return "the rows"; });
  SortedColumns sorted = flow.sort(words.back(), numbers.column(numbers.row_index()), descending);
  for (std::size_t i = words.size() - 1; i-- > 0;) {
    Flow reordered = flow.fresh(words[0].rows);
    reordered.note("gather", [] { return "the next word of the keys"; });
    const ValueId word = reordered.fetch(words[i], reordered.load(sorted.payload.value()));
    sorted = flow.sort(reordered.column(word), sorted.payload, descending);
  }
  return sorted;
}

std::vector<ValueId> not_restored(std::span<const ValueId> carried, const Cargo& key) {
  std::vector<ValueId> others;
  for (const ValueId id : carried) {
    if (!key.restores(id) && std::ranges::count(others, id) == 0) {
      others.push_back(id);
    }
  }
  return others;
}

// A back end puts nulls last. To have them first, its rows are read from the first null, in a
// circle.
ValueId row_with_nulls_first(Flow& output, const Column& keys) {
  Flow null_keys = output.fresh(keys.rows);
  null_keys.filter(null_keys.program.apply(Function::IsNull, {null_keys.load(keys)}));
  null_keys.note("filter", [] { return "the rows whose key is null"; });
  const std::uint64_t nulls = null_keys.count();
  Program& program = output.program;
  const ValueId back = program.apply(Function::Subtract, output.row_index(), nulls);
  const ValueId row =
      program.apply(Function::IfElse, {program.apply(Function::Less, back, 0),
                                       program.apply(Function::Add, back, keys.rows), back});
  return program.bounded(row, {.min = 0, .max = std::max<std::uint64_t>(keys.rows, 1) - 1});
}

// Booleans that carry nothing else need only be counted.
Flow sort_by_counting(Flow flow, ValueId key, KeyOrder order) {
  using enum Function;
  const ValueId is_early = order.descending ? key : flow.program.apply(Not, {key});
  const std::array counted = {
      Accumulator{Accumulation::CountTrue, flow.program.always_true()},
      Accumulator{Accumulation::CountTrue, flow.program.apply(IsNull, {key})},
      Accumulator{Accumulation::CountTrue, is_early}};
  const std::vector<State> counts = flow.reduce(counted, [] { return "the rows of each value"; });
  const std::uint64_t rows = counts[0].low;
  const std::uint64_t nulls = counts[1].low;
  Flow output = flow.fresh(rows);
  output.note("let", [] { return "as many of each value, in order"; });
  Program& program = output.program;
  ValueId sorted = program.apply(order.descending ? Less : GreaterEqual, output.row_index(),
                                 counts[2].low + (order.nulls_last ? 0 : nulls));
  if (flow.program[key].nullable) {
    sorted = program.apply(
        NullUnless,
        {sorted, order.nulls_last ? program.apply(Less, output.row_index(), rows - nulls)
                                  : program.apply(GreaterEqual, output.row_index(), nulls)});
  }
  output.carry(flow, std::vector(flow.carried().size(), sorted));
  return output;
}

Flow sort_by_words(Flow flow, const SortKeys& keys) {
  std::vector<ValueId> carried = flow.carried();
  // As one more code, nulls would take passes to pack and unpack, and be a crowd of equal keys.
  const Cargo key(flow.program, keys, flow.rows() >= flow.driver().tuning().many_rows);
  const bool descending = !key.is_packed() && !keys.orders.empty() && keys.orders[0].descending;
  const std::vector<ValueId> others = not_restored(carried, key);
  // One word of payload moves with the keys. More would cost more in the passes than in a gather.
  std::optional<Cargo> payload;
  if (key.words().size() == 1 && !others.empty() && others.size() <= kMaxPipelineOutputs) {
    payload.emplace(flow.program, SortKeys{others});
    payload = payload->loses_nothing() ? payload : std::nullopt;
  }
  if (key.is_packed()) {
    flow.note("pack", [&] {
      return fmt::format("the keys into {} word{}", key.words().size(),
                         key.words().size() == 1 ? "" : "s");
    });
  }

  std::vector<ValueId> outputs = key.words();
  std::ranges::copy(payload ? payload->words() : others, std::back_inserter(outputs));
  const Table table = flow.collect(outputs);
  const std::span<const Column> words = std::span(table.columns).first(key.words().size());
  const bool gathers = words.size() > 1 || (!payload && !others.empty());
  const SortedColumns sorted =
      gathers ? sort_row_numbers(flow, words, descending)
              : flow.sort(words[0], payload ? std::optional(table.columns[1]) : std::nullopt,
                          descending);

  Flow output = flow.fresh(table.rows);
  output.note("scan",
              [&] { return gathers ? "the rows, through the sorted order" : "the sorted rows"; });
  std::optional<ValueId> row;
  if (sorted.keys.statistics.may_have_nulls && !keys.orders.empty() && !keys.orders[0].nulls_last) {
    row = row_with_nulls_first(output, sorted.keys);
  }
  const auto read = [&](const Column& column) {
    return row ? output.fetch(column, *row) : output.load(column);
  };
  std::map<ValueId, ValueId> moved;
  key.restore(output, read(sorted.keys), moved);
  if (payload) {
    payload->restore(output, read(sorted.payload.value()), moved);
  }
  for (std::size_t i = 0; gathers && i < others.size(); ++i) {
    moved[others[i]] = output.fetch(table.columns[words.size() + i], read(sorted.payload.value()));
  }
  for (ValueId& id : carried) {
    id = moved.at(id);
  }
  output.carry(flow, carried);
  return output;
}

}  // namespace

Flow sort_flow(Flow flow, const SortKeys& keys) {
  const ValueId key = keys.values[0];
  const bool is_countable =
      keys.values.size() == 1 && flow.program[key].type == Type::Bool &&
      flow.driver().options().computes &&
      std::ranges::all_of(flow.carried(), [&](ValueId id) { return id == key; });
  if (is_countable) {
    return sort_by_counting(std::move(flow), key,
                            keys.orders.empty() ? KeyOrder{} : keys.orders[0]);
  }
  return sort_by_words(std::move(flow), keys);
}

ValueId earlier_row(Flow& flow, std::uint64_t distance) {
  Program& program = flow.program;
  const ValueId back =
      program.apply(Function::Subtract, flow.row_index(), std::min(distance, kMaxRows));
  return program.apply(Function::NullUnless,
                       {back, program.apply(Function::GreaterEqual, back, 0)});
}

ValueId differs_from_earlier(Flow& sorted, std::span<const ValueId> words, std::uint64_t distance) {
  Program& program = sorted.program;
  const ValueId earlier = earlier_row(sorted, distance);
  ValueId differs = program.apply(Function::IsNull, {earlier});
  for (const Column& column : sorted.collect(words).columns) {
    differs = program.apply(
        Function::Or,
        {differs,
         program.apply(Function::NotEqual, {sorted.load(column), sorted.fetch(column, earlier)})});
  }
  return program.apply(Function::FillNull, differs, 1);
}

}  // namespace vc
