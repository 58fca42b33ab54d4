#include "plan/flow.h"

#include <algorithm>
#include <map>

#include "core/host_column.h"
#include "plan/parts/sort.h"
#include "plan/parts/tables.h"

namespace vc {

void require_countable(Int128 rows, std::string_view maker) {
  if (rows > Int128{kMaxRows}) {
    fail(ErrorKind::Unsupported, "the {} gives {} rows, which is past the limit of {}", maker, rows,
         kMaxRows);
  }
}

Flow Flow::holding(std::vector<ValueId> values) const {
  Flow copy = *this;
  copy.scope.clear();
  copy.held = std::move(values);
  return copy;
}

std::vector<ValueId> Flow::carried() const {
  std::vector<ValueId> values;
  values.reserve(scope.size() + held.size());
  for (const auto& entry : scope) {
    values.push_back(entry.second);
  }
  values.insert(values.end(), held.begin(), held.end());
  return values;
}

void Flow::carry(const Flow& other, std::span<const ValueId> values) {
  auto next = values.begin();
  for (const auto& entry : other.scope) {
    scope[entry.first] = *next++;
  }
  held.assign(next, values.end());
}

std::uint32_t Flow::add_input(const Column& column) {
  const auto known = std::ranges::find_if(source_.inputs, [&](const Column& input) {
    return input.storage == column.storage && input.type == column.type;
  });
  if (column.storage && known != source_.inputs.end()) {
    return static_cast<std::uint32_t>(known - source_.inputs.begin());
  }
  Column& input = source_.inputs.emplace_back(driver_->make_resident(column));
  input.strings = nullptr;
  input.high = nullptr;
  return static_cast<std::uint32_t>(source_.inputs.size() - 1);
}

ValueId Flow::load(const Column& column) {
  if (source_.begin != 0) {
    return fetch(column, row_index());
  }
  const std::uint32_t input = add_input(column);
  return program.load(input, source_.inputs[input]);
}

ValueId Flow::fetch(const Column& column, ValueId row) {
  const std::uint32_t input = add_input(column);
  return program.fetch(input, source_.inputs[input], row);
}

ValueId Flow::lookup(const Index& index, ValueId key) {
  if (!index.parts.empty()) {
    return lookup_in_parts(*this, index, program.convert(key, Type::UInt64));
  }
  return program.lookup(add_input(index.table), index.layout, program.convert(key, Type::UInt64));
}

ValueId Flow::search(const Column& rising, ValueId key) {
  return program.search(add_input(rising), rising, key);
}

ValueId Flow::read_bytes(Function function,
                         const Column& bytes,
                         std::initializer_list<ValueId> arguments,
                         const Range& range,
                         const Column* others) {
  const std::uint32_t input = add_input(bytes);
  return program.read_bytes(function, input, arguments, range,
                            others != nullptr ? add_input(*others) : input);
}

ValueId Flow::run_automaton(const Column& bytes,
                            std::initializer_list<ValueId> arguments,
                            const Automaton& automaton) {
  std::vector<std::uint64_t> table(automaton.next.size() / 4);
  std::memcpy(table.data(), automaton.next.data(), std::span(table).size_bytes());
  return program.read_bytes(Function::RunAutomaton, add_input(bytes), arguments,
                            {.min = 0, .max = automaton.states() - 1},
                            program.add_table(std::move(table)));
}

std::vector<ValueId> Flow::reread(const Flow& other, std::span<const ValueId> values, ValueId row) {
  const auto first_input = static_cast<std::uint32_t>(source_.inputs.size());
  std::ranges::copy(other.source_.inputs, std::back_inserter(source_.inputs));
  return program.import_at(
      other.program, values, first_input,
      program.apply(Function::Add, program.convert(row, Type::Int64), other.source_.begin));
}

ValueId Flow::drop_nulls(ValueId value) {
  if (!program[value].nullable) {
    return value;
  }
  filter(program.apply(Function::IsNotNull, {value}));
  return program.apply(Function::FillNull, value, program[value].range.min);
}

bool Flow::has_costly_filters() const {
  std::vector<bool> done(program.size());
  std::vector<ValueId> used;
  for (const ValueId keep : filters_) {
    program.schedule(keep, done, used);
  }
  return std::ranges::any_of(used, [&](ValueId id) {
    return program[id].op == Op::Lookup || program[id].op == Op::Bytes;
  });
}

void Flow::slice(std::uint64_t first, std::uint64_t count) {
  source_.begin += first;
  source_.end = source_.begin + count;
}

void Flow::become_one_row() {
  source_.begin = 0;
  source_.end = 1;
  filters_.clear();
  notes_.clear();
}

std::optional<Column> Flow::existing_column(ValueId id) const {
  const Value& value = program[id];
  if (is_filtered()) {
    return std::nullopt;
  }
  if (value.op == Op::Load && source_.inputs[value.index].rows == rows()) {
    return source_.inputs[value.index];
  }
  if (value.op == Op::Constant && rows() == 1) {
    return make_host_column(value.nullable ? Scalar::null(value.type)
                                           : Scalar::from_bits(value.type, value.bits));
  }
  return std::nullopt;
}

Table Flow::collect(std::span<const ValueId> outputs) {
  std::map<ValueId, Column> columns;
  std::vector<ValueId> computed;
  for (const ValueId id : outputs) {
    const std::optional<Column> existing = existing_column(id);
    if (columns.try_emplace(id, existing.value_or(Column{})).second && !existing) {
      computed.push_back(id);
    }
  }
  if (is_filtered() && computed.size() > driver_->most_compacted() &&
      rows() >= driver_->tuning().select_rows) {
    const Column numbers = column(row_index());
    Flow listed = holding({outputs.begin(), outputs.end()}).at_rows(numbers);
    return listed.collect(listed.held);
  }
  Table table{.schema = {}, .columns = {}, .rows = rows()};
  if (outputs.empty()) {
    table.rows = count();
  }
  // Wide work runs as several pipelines: a kernel's compile time grows faster than its size, and
  // groups of columns with the same types share one.
  for (std::span<const ValueId> rest = computed; !rest.empty();) {
    const std::span<const ValueId> group = take_first(rest, kMaxPipelineOutputs);
    std::vector<Column> results = driver_->collect(pipeline(), group, source_);
    table.rows = results[0].rows;
    explain_pipeline(is_filtered() ? "compact" : "write",
                     [&] { return describe_columns(results, driver_->tuning()); });
    for (std::size_t i = 0; i < group.size(); ++i) {
      columns[group[i]] = std::move(results[i]);
    }
  }
  for (const ValueId id : outputs) {
    table.columns.push_back(columns[id]);
  }
  return table;
}

double Flow::share_of(std::uint64_t passed) const {
  return share_ * static_cast<double>(passed) / std::max(static_cast<double>(rows()), 1.0);
}

Flow Flow::at_rows(const Column& numbers) const {
  if (numbers.rows == rows() && driver_->options().computes) {
    Flow all = *this;
    all.clear_filters();
    all.notes_ = {};
    all.note("scan", [] { return "the same rows, which all passed"; });
    return all;
  }
  Flow flow = fresh(numbers.rows);
  flow.share_ = share_of(numbers.rows);
  flow.carry(*this, flow.reread(*this, carried(), flow.load(numbers)));
  flow.note("scan", [] { return "the rows that passed, through their numbers"; });
  return flow;
}

std::uint64_t Flow::thin_out() {
  if (!is_filtered()) {
    return rows();
  }
  const Column numbers = column(row_index());
  if (numbers.rows <= rows() / 2 || (numbers.rows == rows() && driver_->options().computes)) {
    *this = at_rows(numbers);
  }
  return numbers.rows;
}

Flow Flow::materialized() {
  const Table table = collect(carried());
  Flow flow = fresh(table.rows);
  flow.share_ = share_of(table.rows);
  std::vector<ValueId> values(table.columns.size());
  std::ranges::transform(table.columns, values.begin(),
                         [&](const Column& column) { return flow.load(column); });
  flow.carry(*this, values);
  flow.note("scan", [&] { return describe_columns(table.columns, driver_->tuning()); });
  return flow;
}

std::uint64_t Flow::count() {
  if (!is_filtered()) {
    return rows();
  }
  const std::uint64_t live = driver_->count(pipeline(), source_);
  explain_pipeline("reduce", [] { return "len()"; });
  return live;
}

std::vector<State> Flow::reduce(std::span<const Accumulator> accumulators,
                                const Describe& describe) {
  std::vector<State> states = driver_->reduce(pipeline(), accumulators, source_);
  explain_pipeline("reduce", describe);
  return states;
}

std::optional<Column> Flow::group(const GroupLayout& layout, const Describe& describe) {
  const auto room = driver_->room_for_parts(layout.table().rows * sizeof(std::uint64_t));
  return room ? group_in_parts(*this, layout, describe, *room) : group_at_once(layout, describe);
}

std::optional<Column> Flow::group_at_once(const GroupLayout& layout, const Describe& describe) {
  std::optional<Column> table = driver_->group(pipeline(), layout, source_);
  explain_pipeline("group", [&] {
    return fmt::format("{} of {} slots of {} bytes{}{}",
                       layout.is_hashed ? "a hash table" : "an array", layout.slots,
                       8 * layout.record_words, describe(), table ? "" : ", which ran out of room");
  });
  return table;
}

Index Flow::index(ValueId key,
                  std::uint64_t keys,
                  std::optional<ValueId> value,
                  std::uint64_t most_rows,
                  bool finds_duplicates) {
  Flow entries = holding({});
  std::vector<ValueId> entry = {entries.program.convert(entries.drop_nulls(key), Type::UInt64)};
  std::optional<std::uint64_t> most_value;
  if (value) {
    entry.push_back(entries.program.convert(*value, Type::UInt64));
    most_value = program[*value].range.max;
  }
  IndexLayout layout = IndexLayout::chosen(std::max<std::uint64_t>(keys, 1), most_value, most_rows,
                                           driver_->tuning());
  layout.finds_duplicates = finds_duplicates;
  return entries.index(entry, layout);
}

Index Flow::index(std::span<const ValueId> entry, const IndexLayout& layout) {
  const auto room = driver_->room_for_parts(layout.bytes());
  return room ? index_in_parts(*this, entry, layout, *room) : index_at_once(entry, layout);
}

Index Flow::index_at_once(std::span<const ValueId> entry, const IndexLayout& layout) {
  Index index = driver_->index(pipeline(), entry, layout, source_);
  explain_pipeline("index", [&] { return layout.to_string(); });
  return index;
}

SortedColumns Flow::sort(const Column& keys,
                         const std::optional<Column>& payload,
                         bool descending) const {
  const SortedColumns input{.keys = keys, .payload = payload};
  const auto room = driver_->room_for_parts(keys.rows * sort_bytes_a_row(input, driver_->tuning()));
  return room && keys.rows > 1 ? sort_in_parts(*this, input, descending, *room)
                               : sort_at_once(keys, payload, descending);
}

SortedColumns Flow::sort_at_once(const Column& keys,
                                 const std::optional<Column>& payload,
                                 bool descending) const {
  SortedColumns sorted = driver_->sort(
      driver_->make_resident(keys),
      payload ? std::optional(driver_->make_resident(*payload)) : std::nullopt, descending);
  explain_step([&] {
    const Tuning& tuning = driver_->tuning();
    return Explanation::line("keys", describe_column(keys, tuning)) +
           (payload ? Explanation::line("payload", describe_column(*payload, tuning)) : "");
  });
  return sorted;
}

Column Flow::running_total(const Column& column, Type type, const Range& range) const {
  Column totals = driver_->running_total(column, type, range);
  explain_step(
      [&] { return Explanation::line("write", describe_column(totals, driver_->tuning())); });
  return totals;
}

Column Flow::concat(std::span<const Column> parts) const {
  Column whole = driver_->concat(parts);
  explain_step(
      [&] { return Explanation::line("write", describe_column(whole, driver_->tuning())); });
  return whole;
}

void Flow::explain_pipeline(std::string_view verb, const Describe& describe) const {
  const std::vector<StepReport> steps = driver_->take_reports();
  for (const StepReport& step : steps) {
    // A step before the last counted the rows, so that the output could be allocated exactly.
    explanation_->add(step, notes_,
                      &step == &steps.back() ? Explanation::line(verb, describe())
                                             : Explanation::line("reduce", "len()"));
  }
}

void Flow::explain_step(const Describe& lines) const {
  for (const StepReport& step : driver_->take_reports()) {
    explanation_->add(step, {}, lines());
  }
}

}  // namespace vc
