#pragma once

#include <optional>

#include "plan/key_codes.h"

namespace vc {

// The side of a join that is kept whole, and the indexes through which the other finds its rows.
// The flows that it takes hold their keys.
class JoinTable {
 public:
  JoinTable(Flow side, bool nulls_equal) : rows_(side.materialized()), nulls_equal_(nulls_equal) {}

  // It has no filters.
  [[nodiscard]] const Flow& rows() const { return rows_; }
  KeyCodes& codes();

  // Whether any of its rows has these keys.
  ValueId has_keys(Flow& probe, std::span<const ValueId> keys);

  // Before match(), the first of these must succeed or else the second be called. It fails if a key
  // repeats. Without `numbers_rows`, the index may hold the columns themselves.
  bool index_rows(bool numbers_rows);
  void index_runs();
  [[nodiscard]] bool has_duplicates() const { return runs_.has_value(); }

  // Each probing row beside each of its partners, in the order of both, with both scopes. The flow
  // holds the probing row's number if `numbers_probe`, and last a value that is null only where a
  // row was kept without a partner. That is the partner's number if index_rows() was told so.
  Flow match(Flow probe, bool keeps_unmatched, bool numbers_probe);

 private:
  // The rows sorted by their keys. The index then has the number of each key's run.
  struct Runs {
    Column starts;
    Column order;
  };

  bool is_bitmap_for(std::uint64_t rows);
  std::uint64_t room_for_keys(const Flow& probe);
  const Index& key_set(const Flow& probe);
  void screen(Flow& probe, std::span<const ValueId> keys);
  bool screen_by_bitmap(Flow& probe, std::span<const ValueId> keys);
  [[nodiscard]] Flow expand(Flow probe) const;

  Flow rows_;
  bool nulls_equal_;
  std::optional<KeyCodes> codes_;
  std::optional<Index> key_set_;
  Index index_;
  bool has_every_key_ = false;
  std::optional<KeyPacking> payload_;  // If the index holds the columns.
  std::optional<Runs> runs_;
};

// Adds the columns of a flow without filters to another's scope, at row numbers that may be null.
void fetch_scope(Flow& flow, Flow& from, ValueId row);

}  // namespace vc
