#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "ops/key_packing.h"
#include "plan/aggregator.h"

namespace vc {

// Rows in groups of equal keys. Each group has a slot: its packed keys if those are dense, else its
// place in a hash table, or its number in sorted order. Passes after the first use only that.
class Grouping {
 public:
  // `expects_passes` is a hint that the rows will be read more than once.
  Grouping(Flow rows, std::span<const ValueId> keys, bool expects_passes = false);
  Grouping(const Grouping&) = delete;
  Grouping& operator=(const Grouping&) = delete;
  ~Grouping() = default;

  // Carries what the given flow did. Within a group, its rows have kept their order.
  Flow& rows() { return rows_; }
  // A row for each slot, of which those with a group are live.
  Flow& groups();
  std::vector<ValueId> keys();
  // Whether there are many rows, also for each slot, so that saving a cell is worth a wait.
  [[nodiscard]] bool is_crowded() const {
    return rows_.rows() >= std::max(16 * layout_.slots, rows_.driver().tuning().many_rows);
  }

  // The total of a cell, in the type of its input once that is 64 bits wide. Nulls count as zero.
  Deferred total(CellKind kind, ValueId input);
  // How many rows have a true, or with CellKind::Any something that is 0 only if none has.
  Deferred trues(ValueId condition, CellKind kind = CellKind::Add);
  // The largest of integers that are not negative, as a u64, however the device limits cells.
  Deferred largest(ValueId input);
  // The first or the last of the rows' `number`, which is below `limit`.
  Deferred end_row(ValueId number, std::uint64_t limit, bool is_last);

  // For the rows: their group's slot, and a value of their group. That is computed in empty slots
  // too, and must do no harm there.
  ValueId slot();
  ValueId spread(ValueId of_groups);
  // For the groups: how many live rows of another flow name their slot.
  ValueId count_by_slot(Flow& other, ValueId slot);
  // A value of the groups for every slot, empty or not.
  Column slot_column(ValueId of_groups);

 private:
  // So that several passes need not each run them.
  void run_costly_filters();
  void choose_strategy();
  void sort_rows();
  void use_runs();
  void run_pending();
  void run_first_pass(std::vector<Cell> cells);
  void read_totals(const Column& table, const GroupLayout& layout, std::span<const Cell> cells);

  Flow rows_;
  KeyPacking packing_;
  std::vector<ValueId> words_;
  bool has_run_filters_ = false;
  GroupLayout layout_;  // Of the first pass.
  std::string reason_;  // For explain.
  std::vector<Column> sorted_words_;

  std::vector<Cell> cells_;
  std::vector<ValueId> totals_;  // Of the cells that have run.
  std::optional<Flow> groups_;
  std::vector<ValueId> group_words_;
  std::optional<ValueId> slot_;
};

std::uint64_t count_groups(const Flow& rows, std::span<const ValueId> keys);

}  // namespace vc
