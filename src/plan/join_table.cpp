#include "plan/join_table.h"

#include <algorithm>
#include <utility>

#include "plan/sort_flow.h"

namespace vc {
namespace {

using enum Function;

constexpr std::uint64_t kProbesAnEntry = 256;
constexpr double kMostScreenedShare = 0.25;

}  // namespace

void fetch_scope(Flow& flow, Flow& from, ValueId row) {
  for (const auto& [name, id] : from.scope) {
    flow.scope[name] = flow.fetch(from.column(id), row);
  }
}

KeyCodes& JoinTable::codes() {
  if (!codes_) {
    codes_.emplace(rows_, rows_.held, nulls_equal_);
  }
  return *codes_;
}

// A bitmap may be larger for more probing rows, beside whose work its clearing is lost.
std::uint64_t JoinTable::room_for_keys(const Flow& probe) {
  const std::uint64_t ample = std::max(rows_.rows(), probe.rows() / kProbesAnEntry);
  return is_bitmap_for(ample) ? ample : rows_.rows();
}

bool JoinTable::is_bitmap_for(std::uint64_t rows) {
  return !IndexLayout::chosen(codes().limit(), std::nullopt, rows, rows_.driver().tuning())
              .is_hashed();
}

const Index& JoinTable::key_set(const Flow& probe) {
  if (!key_set_) {
    const ValueId code = codes().code(rows_, rows_.held);
    key_set_ = rows_.index(code, codes().limit(), std::nullopt, room_for_keys(probe));
  }
  return *key_set_;
}

ValueId JoinTable::has_keys(Flow& probe, std::span<const ValueId> keys) {
  const Index& set = key_set(probe);
  return contains(probe, set, codes().code(probe, keys));
}

bool JoinTable::index_rows(bool numbers_rows) {
  const ValueId code = codes().code(rows_, rows_.held);
  const std::uint64_t keys = codes().limit();
  const bool is_nullable = rows_.program[code].nullable;
  if (!is_nullable && rows_.rows() > keys) {
    return false;
  }
  // Columns that fit beside the key save a second random read for each probing row.
  std::vector<ValueId> columns = rows_.carried();
  columns.resize(rows_.scope.size());
  std::optional<ValueId> value = rows_.row_index();
  if (!numbers_rows &&
      std::ranges::none_of(columns, [&](ValueId id) { return is_float(rows_.program[id].type); })) {
    const KeyPacking packing(rows_.program, columns, {});
    if (columns.empty() ||
        (packing.radixes().size() == 1 && packing.radixes()[0] <= Int128{kMostNarrowCodes})) {
      payload_ = packing;
      value =
          columns.empty() ? std::nullopt : std::optional(packing.pack(rows_.program, columns)[0]);
    }
  }
  index_ = rows_.index(code, keys, value, rows_.rows(), true);
  has_every_key_ = !is_nullable && rows_.rows() == keys && !index_.has_duplicates;
  return !index_.has_duplicates;
}

void JoinTable::index_runs() {
  payload_.reset();
  const ValueId code = codes().code(rows_, rows_.held);
  const ValueId number = rows_.row_index();
  Flow listed = rows_.holding({});
  listed.held = {listed.drop_nulls(code), number};
  Flow sorted = sort_flow(listed, {{listed.held[0]}});
  const Column order = sorted.column(sorted.held[1]);
  sorted.filter(differs_from_earlier(sorted, {sorted.held.data(), 1}, 1));
  sorted.held[1] = sorted.row_index();
  Flow runs = sorted.materialized();
  runs_ = {.starts = runs.column(runs.held[1]), .order = order};
  index_ = runs.index(runs.held[0], codes().limit(), runs.row_index(), runs.rows());
}

// The pairs are never listed. A running total of each probing row's partners numbers them, and a
// pair finds its probing row by a search in that.
Flow JoinTable::expand(Flow probe) const {
  const auto& [starts, order] = runs_.value();
  Program& program = probe.program;
  const ValueId run = program.convert(probe.held.back(), Type::Int64);
  const ValueId next = program.apply(Add, run, 1);
  const ValueId following = probe.fetch(
      starts, program.apply(NullUnless, {next, program.apply(Less, next, starts.rows)}));
  const ValueId start = probe.fetch(starts, run);
  const ValueId size = program.bounded(
      program.apply(Subtract, {program.apply(FillNull, following, order.rows), start}),
      {.min = 0, .max = order.rows});
  probe.held.back() = program.apply(Add, {start, size});
  probe.held.push_back(program.apply(FillNull, size, 1));

  Flow listed = probe.materialized();
  const ValueId sizes = listed.held.back();
  listed.held.pop_back();
  const Accumulator sum{.kind = Accumulation::SumInteger, .input = sizes};
  const Int128 counted = listed.reduce({&sum, 1}, [] { return "the number of pairs"; })[0].total();
  require_countable(counted, "join");
  const Int128 most =
      std::min<Int128>(Int128{listed.rows()} * std::max<std::uint64_t>(order.rows, 1), kMaxRows);
  const Int128 total = listed.driver().options().computes ? counted : most;
  const Column ends =
      listed.running_total(listed.column(sizes), Type::Int64, {.min = 0, .max = total});

  Flow pairs = listed.fresh(static_cast<std::uint64_t>(total));
  pairs.note("expand", [] { return "each row to its partners"; });
  const ValueId pair = pairs.row_index();
  const ValueId row = pairs.search(ends, pair);
  std::vector<ValueId> values = listed.carried();
  for (ValueId& id : values) {
    id = pairs.fetch(listed.column(id), row);
  }
  pairs.carry(listed, values);
  const ValueId to_go = pairs.program.apply(Subtract, {pairs.fetch(ends, row), pair});
  pairs.held.back() = pairs.fetch(order, pairs.program.apply(Subtract, {pairs.held.back(), to_go}));
  return pairs;
}

// Where filters took most of this side, most probing rows will miss. A bitmap tells them sooner
// than a hash table does, and keys that come in order read it in order.
void JoinTable::screen(Flow& probe, std::span<const ValueId> keys) {
  if (!index_.layout.is_hashed() || rows_.share() > kMostScreenedShare ||
      probe.rows() < std::max(4 * rows_.rows(), probe.driver().tuning().many_rows / 8) ||
      screen_by_bitmap(probe, keys) || keys.size() == 1) {
    return;
  }
  // One of several keys will do, if it leaves most of its range unused.
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Value& key = rows_.program[rows_.held[i]];
    if (has_range(key.type) && key.range.span() / 4 >= rows_.rows() &&
        key.range.span() >> 32 == 0 &&
        JoinTable(rows_.holding({rows_.held[i]}), nulls_equal_)
            .screen_by_bitmap(probe, keys.subspan(i, 1))) {
      return;
    }
  }
}

bool JoinTable::screen_by_bitmap(Flow& probe, std::span<const ValueId> keys) {
  if (!is_bitmap_for(room_for_keys(probe))) {
    return false;
  }
  probe.filter(has_keys(probe, keys));
  probe.note("screen", [&] { return "by " + key_set(probe).layout.to_string(); });
  return true;
}

Flow JoinTable::match(Flow probe, bool keeps_unmatched, bool numbers_probe) {
  const std::vector<ValueId> keys = std::exchange(probe.held, {});
  if (!keeps_unmatched) {
    screen(probe, keys);
  }
  const ValueId code = codes().code(probe, keys);
  ValueId found = probe.lookup(index_, code);
  probe.note("probe", [&] {
    return index_.layout.to_string() +
           (payload_ && index_.layout.value_bytes != 0 ? ", which holds the columns" : "");
  });
  if (has_every_key_ && !probe.program[code].nullable) {
    found = probe.program.apply(FillNull, found, 0);
  } else if (!keeps_unmatched) {
    found = probe.drop_nulls(found);
  }
  probe.held = numbers_probe ? std::vector{probe.row_index(), found} : std::vector{found};
  Flow pairs = runs_ ? expand(std::move(probe)) : std::move(probe);
  found = pairs.held.back();
  if (!payload_) {
    fetch_scope(pairs, rows_, found);
    return pairs;
  }
  Program& program = pairs.program;
  const ValueId word = program.apply(FillNull, found, 0);
  const std::vector<ValueId> columns = payload_->unpack(program, {&word, 1});
  auto column = columns.begin();
  for (const auto& entry : rows_.scope) {
    const ValueId value = *column++;
    pairs.scope[entry.first] =
        program[found].nullable
            ? program.apply(NullUnless, {value, program.apply(IsNotNull, {found})})
            : value;
  }
  return pairs;
}

}  // namespace vc
