#include "plan/text/keys.h"

#include <array>

#include "plan/text/ranking.h"
#include "plan/text/recoding.h"

namespace vc {

Typed key_for_equality(Flow& flow, const Typed& value) {
  Typed key = is_ordered_by_words(value) ? value : without_unused_strings(flow, value, false);
  if (!is_ordered_by_words(key)) {
    key.id = StringIndex(flow, key.strings).find(flow, key, 0);
  }
  return key;
}

Typed key_for_order(Flow& flow, const Typed& value) {
  Typed key = is_ordered_by_words(value) ? value : without_unused_strings(flow, value, true);
  if (is_ordered_by_words(key)) {
    return key;
  }
  const Strings& strings = *key.strings;
  const Column ranks = rank_strings(flow, strings);
  // The rank is the new code. Those that equal strings leave unused get any string.
  Flow each = flow.fresh(strings.count());
  const Index codes = each.index(each.load(ranks), each.rows(), each.row_index(), each.rows());
  const ValueId code =
      each.program.apply(Function::FillNull, each.lookup(codes, each.row_index()), 0);
  const Table ends =
      each.collect(std::array{each.fetch(strings.begins, code), each.fetch(strings.ends, code)});
  key.id = flow.fetch(ranks, key.id);
  key.strings = std::make_shared<const Strings>(Strings{.bytes = strings.bytes,
                                                        .begins = ends.columns[0],
                                                        .ends = ends.columns[1],
                                                        .longest = strings.longest});
  return key;
}

std::vector<ValueId> JoinKeys::of_first_side(Flow& flow, std::span<const Typed> keys) {
  std::vector<Typed> used;
  for (const Typed& key : keys) {
    strings_.push_back(
        used.emplace_back(is_ordered_by_words(key) ? key : without_unused_strings(flow, key, false))
            .strings);
  }
  return of_other(flow, used);
}

std::vector<ValueId> JoinKeys::of_other(Flow& flow, std::span<const Typed> keys) {
  std::vector<ValueId> words;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Typed& key = keys[i];
    if (key.type.is_decimal() && !full_range(Type::Int64).contains(key.type.range())) {
      words.push_back(ExactMath(flow.program).high_of(key.exact(flow.program)));
    }
    if (is_ordered_by_words(key) && key.strings == strings_[i]) {
      words.push_back(key.id);
    } else {
      // A string that the first side lacks is no null, which might have partners.
      const StringIndex& index = indexes_.try_emplace(i, flow, strings_[i]).first->second;
      words.push_back(index.find(flow, key, index.count()));
    }
  }
  return words;
}

}  // namespace vc
