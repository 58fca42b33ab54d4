// The same strings under other codes.
#pragma once

#include "plan/flow.h"

namespace vc {

// Leaves out the strings that no live row has, if those are likely to be most of them. It takes a
// pass over the rows, which is worth more before work that `is_costly`.
Typed without_unused_strings(Flow& flow, const Typed& text, bool is_costly);

// One set of Strings that has those of several.
class MergedStrings {
 public:
  MergedStrings(const Flow& flow, std::span<const StringsPtr> parts);

  [[nodiscard]] const StringsPtr& strings() const { return merged_; }
  // For a value whose Strings are among the parts.
  ValueId code_of(Flow& flow, const Typed& text) const;

 private:
  void merge_sorted();
  void concatenate(const Flow& flow);

  std::vector<StringsPtr> parts_;  // Each once.
  StringsPtr merged_;
  std::vector<std::vector<std::int64_t>> codes_;  // Of each part's strings, if they stay sorted.
};

}  // namespace vc
