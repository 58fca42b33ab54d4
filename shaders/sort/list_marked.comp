// Counts the rows whose prefix is marked, and lists as many as there is room for, in no order.
#include "sort/marks.glsl"

shared uint first_slot;

void main() {
  uint marks[ITEMS];
  EACH_ITEM marks[i] = mark_of(rank_at(min(row_of(i), arg_rows - 1)));
  uint marked = 0;
  EACH_ITEM {
    uint bit = (WORD_AT(arg_marks, marks[i] / 32) >> (marks[i] % 32)) & 1u;
    marked |= row_of(i) < arg_rows ? bit << i : 0;
  }
  uint total;
  uint slot = workgroup_exclusive_sum(bitCount(marked), total);
  if (thread() == 0 && total != 0) {
    first_slot = atomicAdd(WORD_AT(arg_count, 0), total);
  }
  barrier();
  ROLLED for (; marked != 0; marked &= marked - 1, ++slot) {
    if (first_slot + slot < arg_room) {
      store(arg_list, first_slot + slot, 4, uvec4(uint(row_of(findLSB(marked)))));
    }
  }
}
