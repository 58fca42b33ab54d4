// Sorts a few thousand rows in one short dispatch: a row's place is the number of rows that belong
// before it. A group takes GROUP_ROWS rows, and its threads share the comparisons.
#include "sort/digits.glsl"

#define SHARERS (WORKGROUP / GROUP_ROWS)

shared Rank others[TILE_KEYS];
shared uint places[GROUP_ROWS];

void main() {
  uint rows = uint(arg_rows);
  uint row = group_index() * GROUP_ROWS + thread() % GROUP_ROWS;
  Rank own = rank_at(min(row, rows - 1));
  if (thread() < GROUP_ROWS) {
    places[thread()] = 0;
  }
  uint before = 0;
  ROLLED for (uint first = 0; first < rows; first += TILE_KEYS) {
    barrier();
    EACH_ITEM {
      uint other = i * WORKGROUP + thread();
      others[other] = rank_at(min(first + other, rows - 1));
    }
    barrier();
    uint size = min(rows - first, TILE_KEYS);
    for (uint other = thread() / GROUP_ROWS; other < size; other += SHARERS) {
      before += uint(first + other < row ? others[other] <= own : others[other] < own);
    }
  }
  atomicAdd(places[thread() % GROUP_ROWS], before);
  barrier();
  if (thread() < GROUP_ROWS && row < rows) {
    store(arg_sorted_keys, places[thread()], KEY_BYTES, load(arg_keys, row, KEY_BYTES));
#if PAYLOAD_BYTES != 0
    store(arg_sorted_payload, places[thread()], PAYLOAD_BYTES,
          load(arg_payload, row, PAYLOAD_BYTES));
#endif
  }
}
