#include "plan/grouping.h"

#include <algorithm>

#include "ops/hash.h"
#include "ops/keys.h"
#include "plan/given_order.h"
#include "plan/group_estimate.h"
#include "plan/group_table.h"
#include "plan/key_codes.h"
#include "plan/sort_flow.h"

namespace vc {
namespace {

using enum Function;

// An array this small is never worth a second thought, and one this large always is.
constexpr std::uint64_t kFewSlots = 1024;
constexpr std::uint64_t kManySlots = 1 << 21;
// Up to here a hash table just has room for every row.
constexpr std::uint64_t kFewRows = 1 << 15;
// In a table that is half full, a search is almost never a tenth as long.
constexpr std::uint64_t kMostProbes = 256;

std::uint64_t slots_for(std::uint64_t groups) {
  return (20 * groups / 10) + std::min<std::uint64_t>(groups + 256, 1 << 15);
}

}  // namespace

std::uint64_t count_groups(const Flow& rows, std::span<const ValueId> keys) {
  Flow flow = rows.holding({});
  const KeyPacking packing(flow.program, keys, {});
  if (packing.radixes().size() == 1 && packing.radixes()[0] > Int128{kFewSlots}) {
    const ValueId word = packing.pack(flow.program, keys)[0];
    if (const auto runs = count_ordered_runs(flow, Typed::primitive(flow.program, word))) {
      return *runs;
    }
  }
  return Grouping(rows.holding({}), keys).groups().count();
}

Grouping::Grouping(Flow rows, std::span<const ValueId> keys, bool expects_passes)
    : rows_(std::move(rows)),
      packing_(rows_.program, keys, {.word_limit = kMostHashedKeys}),
      words_(packing_.pack(rows_.program, keys)) {
  if (expects_passes) {
    run_costly_filters();
  }
  choose_strategy();
}

void Grouping::run_costly_filters() {
  if (has_run_filters_ || rows_.rows() < rows_.driver().tuning().select_rows ||
      !rows_.has_costly_filters()) {
    return;
  }
  has_run_filters_ = true;
  const auto others = std::ssize(rows_.held);
  std::ranges::copy(words_, std::back_inserter(rows_.held));
  rows_.thin_out();
  words_.assign(rows_.held.begin() + others, rows_.held.end());
  rows_.held.resize(others);
}

void Grouping::choose_strategy() {
  const Driver& driver = rows_.driver();
  const Tuning& tuning = driver.tuning();
  const GroupAbilities abilities = driver.group_abilities();
  const auto forced = static_cast<Strategy>(tuning.group_strategy);
  const auto keys =
      static_cast<std::uint64_t>(words_.size() == 1 ? packing_.radixes()[0] : kMostHashedKeys);
  const auto use_array = [&] {
    layout_ = {.keys = words_, .slots = keys};
    slot_ = words_[0];
  };
  // Each copy of an array is cleared and read, which should not take longer than the rows do.
  const auto affordable = [&](std::uint64_t rows) { return 2 * rows / abilities.tables; };
  if (forced == Strategy::Sort) {
    return sort_rows();
  }
  if (forced == Strategy::Array
          ? keys <= kMostForcedSlots
          : forced != Strategy::Hash &&
                keys <= std::clamp(affordable(rows_.rows()), kFewSlots, kManySlots)) {
    return use_array();
  }

  run_costly_filters();
  GroupEstimate estimate{.groups = rows_.rows(), .rows = rows_.rows()};
  if (tuning.guess_groups != 0) {
    estimate.groups = tuning.guess_groups;
  } else if (rows_.rows() > kFewRows) {
    const std::optional<std::uint64_t> runs =
        words_.size() == 1 ? count_ordered_runs(rows_, Typed::primitive(rows_.program, words_[0]))
                           : std::nullopt;
    const GroupEstimate measured = runs ? GroupEstimate{.groups = *runs, .rows = rows_.rows()}
                                        : estimate_groups(rows_, words_);
    if (driver.options().computes) {
      estimate = measured;
      reason_ = fmt::format(", for about {} groups", estimate.groups);
    } else {
      reason_ = ", or as the estimate says: a smaller one, an array or a sort";
    }
    const bool is_free = driver.options().computes && forced != Strategy::Hash;
    if (is_free && keys <= std::min(4 * estimate.groups, affordable(estimate.rows))) {
      return use_array();
    }
    if (is_free && estimate.groups > kFewRows &&
        estimate.groups * abilities.rows_a_hashed_group > estimate.rows) {
      return runs ? use_runs() : sort_rows();
    }
  }
  layout_ = {.keys = words_, .slots = slots_for(estimate.groups), .is_hashed = true};
}

void Grouping::sort_rows() {
  const auto others = std::ssize(rows_.held);
  std::ranges::copy(words_, std::back_inserter(rows_.held));
  rows_ = sort_flow(std::move(rows_), {words_});
  words_.assign(rows_.held.begin() + others, rows_.held.end());
  rows_.held.resize(others);
  use_runs();
}

// A group is a run of rows, and its slot the number of runs before it.
void Grouping::use_runs() {
  const Table words = rows_.collect(words_);
  std::ranges::transform(words.columns, words_.begin(),
                         [&](const Column& column) { return rows_.load(column); });

  const Column starts = rows_.column(differs_from_earlier(rows_, words_, 1));
  Flow firsts = rows_.holding({});
  firsts.filter(firsts.load(starts));
  sorted_words_ = firsts.collect(words_).columns;
  const std::uint64_t groups = sorted_words_[0].rows;
  const ValueId runs =
      rows_.load(rows_.running_total(starts, Type::UInt64, {.min = 0, .max = groups}));
  slot_ = rows_.program.bounded(rows_.program.apply(Subtract, runs, 1),
                                {.min = 0, .max = std::max<std::uint64_t>(groups, 1) - 1});
  layout_ = {.keys = {*slot_}, .slots = groups, .keys_rise = true};
  reason_ += ", one for each run of the sorted rows";
}

Deferred Grouping::total(CellKind kind, ValueId input) {
  // A count also tells whether there are any.
  const auto serves = [&](const Cell& cell) {
    const bool may_count = cell.kind == CellKind::Any && &cell >= cells_.data() + totals_.size();
    return cell.input == input &&
           (cell.kind == kind || (kind == CellKind::Any && cell.kind == CellKind::Add) ||
            (kind == CellKind::Add && may_count));
  };
  const std::size_t position = std::ranges::find_if(cells_, serves) - cells_.begin();
  if (position == cells_.size()) {
    cells_.push_back({.kind = kind, .input = input});
  }
  cells_[position].kind = std::min(cells_[position].kind, kind);
  return [this, position] {
    if (position >= totals_.size()) {
      run_pending();
    }
    return totals_[position];
  };
}

Deferred Grouping::trues(ValueId condition, CellKind kind) {
  return total(kind, rows_.program.convert(condition, Type::UInt32));
}

Deferred Grouping::largest(ValueId input) {
  const ValueId word = rows_.program.convert(input, Type::UInt64);
  if (rows_.driver().group_abilities().has_wide_max ||
      full_range(Type::UInt32).contains(rows_.program[word].range)) {
    return total(CellKind::Max, word);
  }
  // The high half first, and then the low half among the rows that have it.
  const ValueId high = rows_.program.apply(ShiftRight, word, 32);
  const ValueId highest = total(CellKind::Max, high)();
  const ValueId is_highest = rows_.program.apply(Equal, {high, spread(highest)});
  const Deferred low = total(
      CellKind::Max,
      rows_.program.apply(NullUnless, {rows_.program.convert(word, Type::UInt32), is_highest}));
  return [this, highest, low] {
    const ValueId rest = low();
    Program& program = groups().program;
    return program.apply(Add, {program.apply(Multiply, highest, Int128{1} << 32), rest});
  };
}

Deferred Grouping::end_row(ValueId number, std::uint64_t limit, bool is_last) {
  const Range range{.min = 0, .max = std::max<std::uint64_t>(limit, 1) - 1};
  const ValueId rank = lower_rank(rows_.program, rows_.program.bounded(number, range), !is_last);
  return [this, range, is_last, best = largest(rank)] {
    const ValueId found = best();
    return lower_from_rank(groups().program, {.type = Type::Int64, .range = range}, !is_last,
                           found);
  };
}

Flow& Grouping::groups() {
  if (!groups_) {
    run_pending();
  }
  return groups_.value();
}

std::vector<ValueId> Grouping::keys() {
  Program& program = groups().program;
  return packing_.unpack(program, group_words_);
}

void Grouping::run_pending() {
  const auto next_cells = [&] {
    std::span<const Cell> pending = std::span(cells_).subspan(totals_.size());
    const std::span<const Cell> next = take_first(pending, kMaxCells - 1);
    std::vector<Cell> cells(next.begin(), next.end());
    for (Cell& cell : cells) {
      cell.input = rows_.program.apply(FillNull, cell.input, 0);
    }
    return cells;
  };
  if (!groups_) {
    run_first_pass(next_cells());
  }
  while (totals_.size() < cells_.size()) {
    GroupLayout layout{.keys = {slot()}, .slots = layout_.slots, .keys_rise = layout_.keys_rise};
    const std::vector<Cell> cells = next_cells();
    layout.place(rows_.program, cells, rows_.rows());
    read_totals(
        rows_.group(layout, [&] { return totals_.empty() ? reason_ : ", for the same groups"; })
            .value(),
        layout, cells);
  }
}

void Grouping::run_first_pass(std::vector<Cell> cells) {
  const std::size_t asked = cells.size();
  Flow& slots = groups_.emplace(rows_.fresh(layout_.slots));
  if (layout_.keys_rise) {
    for (const Column& column : sorted_words_) {
      group_words_.push_back(slots.load(column));
    }
    return;
  }
  // In an array, only a cell shows which slots have a group. Any will do that each row raises.
  const ValueId one = count_cell(rows_).input;
  const auto shows_rows = [&](const Cell& cell) {
    return cell.input == one ||
           (cell.kind != CellKind::AddFloat && rows_.program[cell.input].range.min > 0);
  };
  const std::size_t counter = std::ranges::find_if(cells, shows_rows) - cells.begin();
  if (!layout_.is_hashed && counter == asked) {
    cells.push_back({.kind = CellKind::Any, .input = one});
  }
  layout_.place(rows_.program, cells, rows_.rows());

  std::optional<Column> table;
  for (const std::uint64_t ample = slots_for(rows_.rows()); !table; reason_ = ", grown") {
    const bool is_sure = layout_.slots >= ample || rows_.driver().tuning().zero_hash != 0;
    layout_.most_probes = is_sure ? layout_.slots : std::min(layout_.slots, kMostProbes);
    table = rows_.group(layout_, [&] { return reason_; });
    layout_.slots = table ? layout_.slots : std::min(8 * layout_.slots, ample);
  }

  slots = rows_.fresh(layout_.slots);
  slots.note("scan", [] { return "the slots that have a group"; });
  const ValueId mark = layout_.is_hashed
                           ? read_word(slots, *table, layout_, 0)
                           : read_cell(slots, *table, layout_, layout_.cells[counter]);
  slots.filter(slots.program.apply(NotEqual, mark, 0));
  group_words_ =
      layout_.is_hashed ? read_key(slots, *table, layout_) : std::vector{slots.row_index()};
  read_totals(*table, layout_, std::span(cells).first(asked));
}

void Grouping::read_totals(const Column& table,
                           const GroupLayout& layout,
                           std::span<const Cell> cells) {
  Flow& slots = groups();
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].kind == CellKind::AddFloat) {
      Column reals = table;
      reals.type = Type::Float64;
      totals_.push_back(read_cell(slots, reals, layout, layout.cells[i]));
      continue;
    }
    const Range each = rows_.program[cells[i].input].range.joined({});
    const Int128 times = cells[i].kind == CellKind::Max ? 1 : rows_.rows();
    const ValueId bits = read_cell(slots, table, layout, layout.cells[i]);
    totals_.push_back(slots.program.bounded(
        slots.program.convert(bits, each.min < 0 ? Type::Int64 : Type::UInt64),
        {.min = each.min * times, .max = each.max * times}));
  }
}

ValueId Grouping::slot() {
  if (!slot_) {
    Flow found = groups();
    std::vector<ValueId> words = group_words_;
    for (std::size_t i = 0; i < words.size(); ++i) {
      words[i] = found.program.bounded(words[i], {.min = 0, .max = packing_.radixes()[i] - 1});
    }
    const KeyCodes codes(found, words, false);
    const ValueId code = codes.code(found, words);
    const Index index = found.index(code, codes.limit(), found.row_index(), layout_.slots);
    slot_ = rows_.program.apply(FillNull, rows_.lookup(index, codes.code(rows_, words_)), 0);
  }
  return *slot_;
}

Column Grouping::slot_column(ValueId of_groups) {
  Flow every = groups();
  every.clear_filters();
  return every.column(of_groups);
}

ValueId Grouping::spread(ValueId of_groups) {
  const Column column = slot_column(of_groups);
  return rows_.fetch(column, slot());
}

ValueId Grouping::count_by_slot(Flow& other, ValueId slot) {
  Flow& slots = groups();
  const Column counts =
      group_by_slot(other, slot, layout_.slots, count_cell(other), "for the same groups");
  return slots.program.bounded(slots.load(counts), {.min = 0, .max = other.rows()});
}

}  // namespace vc
