#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ops/key_packing.h"
#include "plan/flow.h"

namespace vc {

// Gives each of a flow's keys a code of one word, which other flows can compute for their keys.
// Keys too wide for that are taken a word at a time: an index turns the words so far into the
// number of some row that has them, which leaves room for the next.
class KeyCodes {
 public:
  KeyCodes(Flow rows, std::span<const ValueId> keys, bool nulls_equal);

  // Every code is below this.
  [[nodiscard]] std::uint64_t limit() const { return limit_; }
  // Null for keys that are known not to be among the flow's.
  ValueId code(Flow& flow, std::span<const ValueId> keys) const;
  // Makes the codes row numbers, so that an array can be indexed by them.
  void make_dense();

 private:
  [[nodiscard]] ValueId combine(Flow& flow, std::span<const ValueId> words) const;

  Flow rows_;
  KeyPacking packing_;
  std::vector<ValueId> words_;
  std::vector<Index> numberings_;
  std::uint64_t limit_ = 0;
};

// Whether the key is in the index.
ValueId contains(Flow& flow, const Index& index, ValueId key);

}  // namespace vc
