// Makes values fit to be keys. Only strings need that: their codes say nothing unless they are
// sorted.
#pragma once

#include "plan/text/string_index.h"

namespace vc {

// Then it is a key as it stands.
inline bool is_ordered_by_words(const Typed& value) {
  return !value.strings || value.strings->is_sorted;
}

// The same values, whose words are equal exactly where the values are.
Typed key_for_equality(Flow& flow, const Typed& value);
// And whose words also rise as they do.
Typed key_for_order(Flow& flow, const Typed& value);

// Gives both sides of a join words that agree, though their strings have other codes and their
// decimals other widths.
class JoinKeys {
 public:
  std::vector<ValueId> of_first_side(Flow& flow, std::span<const Typed> keys);
  std::vector<ValueId> of_other(Flow& flow, std::span<const Typed> keys);

 private:
  std::vector<StringsPtr> strings_;  // Of the first side's keys.
  std::map<std::size_t, StringIndex> indexes_;
};

}  // namespace vc
