#pragma once

#include <optional>

#include "plan/join_table.h"
#include "plan/plan.h"

namespace vc {

// Runs a join. It takes one side first, so that the other can be filtered by that side's keys. Both
// are flows that hold their keys, with what the result and the condition need in scope.
class Joiner {
 public:
  // The side to give first, which should be the smaller.
  static Side first_side(const Join& node, double left_rows, double right_rows);

  Joiner(const Join& node, Side side, Flow first)
      : node_(node), built_(side), table_(std::move(first), node.nulls_equal) {}

  ValueId has_partner(Flow& flow, std::span<const ValueId> keys) {
    return table_.has_keys(flow, keys);
  }
  Flow join(Flow second);

 private:
  [[nodiscard]] Side probing() const { return opposite(built_); }
  void swap_sides(Flow& probe);
  void swap_if_smaller(Flow& probe);
  bool swap_for_unique_keys(Flow& probe);
  Flow cross(Flow probe);
  Flow filter_by_keys(Flow probe);
  Flow filter_by_pairs(Flow probe);
  Flow stream(Flow probe);
  Flow list_pairs(Flow probe);
  void apply_condition(Flow& pairs) const;
  [[nodiscard]] Flow keep_left(Flow left, ValueId has_partner) const;

  const Join& node_;
  Side built_;
  JoinTable table_;
};

}  // namespace vc
