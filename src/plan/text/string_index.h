#pragma once

#include "plan/text/spans.h"

namespace vc {

// Finds strings by their hashes. Of those that are equal, one stands for all.
class StringIndex {
 public:
  // Different strings that share a hash are found out, and all are hashed anew.
  StringIndex(const Flow& flow, StringsPtr strings);

  // The code that stands for each row's string, or else `absent`.
  ValueId find(Flow& flow, const Typed& text, std::uint64_t absent) const;
  [[nodiscard]] std::uint64_t count() const { return strings_->count(); }

 private:
  ValueId hash_of(Flow& flow, const Span& span) const;

  StringsPtr strings_;
  std::uint64_t attempt_ = 0;
  Index index_;
  std::optional<Column> codes_;  // For each of the strings, if some repeat.
};

}  // namespace vc
