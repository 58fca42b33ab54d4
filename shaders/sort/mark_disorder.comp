// The rows are in the order of their prefixes. Marks each prefix whose own rows are out of order.
#include "sort/marks.glsl"

void main() {
  Rank ranks[ITEMS];
  Rank before[ITEMS];
  EACH_ITEM {
    ranks[i] = rank_at(min(row_of(i), arg_rows - 1));
    before[i] = rank_at(min(max(row_of(i), 1) - 1, arg_rows - 1));
  }
  EACH_ITEM {
    if (ranks[i] < before[i]) {
      uint mark = mark_of(ranks[i]);
      atomicOr(WORD_AT(arg_marks, mark / 32), 1u << (mark % 32));
    }
  }
}
