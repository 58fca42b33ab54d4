#include "plan/parts/tables.h"

#include <algorithm>
#include <random>

namespace vc {
namespace {

using enum Function;

// In a smaller part of a hash table, chance could put too many of the keys.
constexpr std::uint64_t kFewestSlots = 1024;

// Slots are dealt in multiples of this, which make whole words of a bitmap and whole buckets.
constexpr std::uint64_t kSlotStep = 64;

// Cuts a table's slots into parts of about one size.
class Parts {
 public:
  Parts(std::uint64_t slots, std::uint64_t bytes, std::uint64_t room)
      : slots_(slots),
        count_(std::clamp<std::uint64_t>(ceil_div(bytes, std::max<std::uint64_t>(room, 1)),
                                         1,
                                         std::max<std::uint64_t>(slots / kFewestSlots, 1))) {}

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] std::uint64_t first(std::uint64_t part) const {
    return part == count_ ? slots_ : round_up(slots_ / count_ * part, kSlotStep);
  }
  [[nodiscard]] std::uint64_t size(std::uint64_t part) const {
    return first(part + 1) - first(part);
  }

  // Keeps the rows whose slot is in the part, and gives their slots within it.
  ValueId keep_slots(Flow& flow, ValueId slot, std::uint64_t part) const {
    Program& program = flow.program;
    flow.filter(program.apply(GreaterEqual, slot, first(part)));
    flow.filter(program.apply(Less, slot, first(part + 1)));
    note(flow, part, count_);
    return program.bounded(program.apply(Subtract, slot, first(part)),
                           {.min = 0, .max = size(part) - 1});
  }

  static void note(Flow& flow, std::uint64_t part, std::uint64_t count) {
    flow.note("filter", [&] { return fmt::format("the keys of part {} of {}", part + 1, count); });
  }

 private:
  std::uint64_t slots_;
  std::uint64_t count_;
};

// Keeps the rows whose keys hash to the part. A part has room only for about its share of the keys,
// so the seed is one that no input can have been made for.
void keep_keys(Flow& flow,
               std::span<const ValueId> words,
               std::uint64_t part,
               std::uint64_t count) {
  static const std::uint64_t seed = std::random_device{}();
  Program& program = flow.program;
  ValueId hash = program.number(Type::UInt64, seed);
  for (const ValueId word : words) {
    hash = program.apply(Mix, {program.apply(Add, {hash, word})});
  }
  const ValueId scaled = program.apply(Multiply, program.apply(ShiftRight, hash, 32), count);
  flow.filter(program.apply(Equal, program.apply(ShiftRight, scaled, 32), part));
  Parts::note(flow, part, count);
}

}  // namespace

// A table of groups is only ever scanned, so hash tables can lie end to end too.
std::optional<Column> group_in_parts(const Flow& flow,
                                     const GroupLayout& layout,
                                     const Flow::Describe& describe,
                                     std::uint64_t room) {
  const Parts parts(layout.slots, layout.table().rows * sizeof(std::uint64_t), room);
  std::vector<Column> tables;
  for (std::uint64_t part = 0; part < parts.count(); ++part) {
    Flow rows = flow;
    GroupLayout own = layout;
    own.slots = parts.size(part);
    own.most_probes = std::min(layout.most_probes, own.slots);
    if (layout.is_hashed) {
      keep_keys(rows, layout.keys, part, parts.count());
    } else {
      own.keys = {parts.keep_slots(rows, layout.keys[0], part)};
    }
    const std::optional<Column> table = rows.group_at_once(own, describe);
    if (!table) {
      return std::nullopt;
    }
    tables.push_back(flow.driver().set_aside(*table));
  }
  return flow.concat(tables);
}

Index index_in_parts(const Flow& flow,
                     std::span<const ValueId> entry,
                     const IndexLayout& layout,
                     std::uint64_t room) {
  const Parts parts(layout.slots, layout.bytes(), room);
  Index whole{.layout = layout, .table = layout.table()};
  std::vector<Column> arrays;
  for (std::uint64_t part = 0; part < parts.count(); ++part) {
    Flow rows = flow;
    std::vector<ValueId> own_entry(entry.begin(), entry.end());
    IndexLayout own = layout;
    own.slots = parts.size(part);
    if (layout.is_hashed()) {
      keep_keys(rows, entry.first(1), part, parts.count());
    } else {
      own.keys = own.slots;
      own_entry[0] = parts.keep_slots(rows, entry[0], part);
    }
    Index index = rows.index_at_once(own_entry, own);
    index.table = flow.driver().set_aside(index.table);
    whole.has_duplicates = whole.has_duplicates || index.has_duplicates;
    if (layout.is_hashed()) {
      whole.parts.push_back(std::move(index));
    } else {
      arrays.push_back(index.table);
    }
  }
  whole.table = arrays.empty() ? whole.table : flow.concat(arrays);
  return whole;
}

// What is found goes into an array by row number, which the flow then reads in order.
ValueId lookup_in_parts(Flow& flow, const Index& index, ValueId key) {
  Driver& driver = flow.driver();
  const IndexLayout& layout = index.layout;
  const ValueId row = flow.program.convert(flow.row_index(), Type::UInt64);
  Flow listed = flow.holding({});
  listed.held = {row, listed.drop_nulls(key)};
  Table probes = listed.collect(listed.held);
  for (Column& column : probes.columns) {
    column = driver.set_aside(column);
  }

  std::vector<std::vector<Column>> matches(layout.value_bytes == 0 ? 1 : 2);
  for (std::size_t part = 0; part < index.parts.size(); ++part) {
    Index near = index.parts[part];
    near.table = driver.bring_back(near.table);
    Flow own = flow.fresh(probes.rows);
    const ValueId own_key = own.load(probes.columns[1]);
    keep_keys(own, {&own_key, 1}, part, index.parts.size());
    const std::array found = {own.load(probes.columns[0]),
                              own.drop_nulls(own.lookup(near, own_key))};
    own.note("probe", [&] { return near.layout.to_string(); });
    const Table table = own.collect(std::span(found).first(matches.size()));
    for (std::size_t i = 0; i < matches.size(); ++i) {
      matches[i].push_back(driver.set_aside(table.columns[i]));
    }
  }

  std::vector<Column> columns(matches.size());
  std::ranges::transform(matches, columns.begin(),
                         [&](const std::vector<Column>& pieces) { return flow.concat(pieces); });
  Flow entries = flow.fresh(columns[0].rows);
  for (const Column& column : columns) {
    entries.held.push_back(entries.load(column));
  }
  const IndexLayout by_row = IndexLayout::array(
      std::max<std::uint64_t>(flow.rows(), 1),
      matches.size() == 1 ? std::nullopt : std::optional(layout.most_value), driver.tuning());
  return flow.lookup(entries.index(entries.held, by_row), row);
}

}  // namespace vc
