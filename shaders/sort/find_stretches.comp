// Cuts rows that are in the order of their prefixes, the bits from arg_shift up, into stretches of
// whole prefixes. Stretch w starts with the first new prefix from row w * arg_step on. The search
// stops after a tile, because the stretch before then has a prefix that is too long anyway.
#include "sort/digits.glsl"

void main() {
  uint64_t stretch = uint64_t(group_index()) * WORKGROUP + thread();
  if (stretch > arg_stretches) {
    return;
  }
  uint64_t low = min(stretch * arg_step, arg_rows);
  uint64_t high = stretch == 0 ? 0 : min(low + TILE_KEYS + 1, arg_rows);
  Rank before = rank_at(max(low, 1) - 1) >> uint(arg_shift);
  while (low < high) {
    uint64_t middle = (low + high) / 2;
    if (rank_at(middle) >> uint(arg_shift) == before) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  store_u64(arg_starts, stretch, low);
}
