// All passes in one dispatch, for keys that fit one tile. arg_shift is that of the last pass.
#include "sort/tile.glsl"

void move_to_ranks(inout uvec2 column[ITEMS], uint bytes) {
  items = column;
  stage_items(bytes, 0);
  EACH_ITEM column[i] = staged(place_of(i), bytes).xy;
}

void store_items(Array target, uvec2 column[ITEMS], uint bytes) {
  EACH_ITEM {
    if (place_of(i) < size) {
      store(target, place_of(i), bytes, uvec4(column[i], 0, 0));
    }
  }
}

void main() {
  size = tile_size(0);
#if PAYLOAD_BYTES != 0
  load_items(arg_payload, PAYLOAD_BYTES);
  uvec2 payload[ITEMS] = items;
#endif
  load_items(arg_keys, KEY_BYTES);
  uvec2 keys[ITEMS] = items;
  ROLLED for (shift = 0; shift <= arg_shift; shift += 8) {
    items = keys;
    rank_items();
    move_to_ranks(keys, KEY_BYTES);
#if PAYLOAD_BYTES != 0
    move_to_ranks(payload, PAYLOAD_BYTES);
#endif
    barrier();
  }
  store_items(arg_sorted_keys, keys, KEY_BYTES);
#if PAYLOAD_BYTES != 0
  store_items(arg_sorted_payload, payload, PAYLOAD_BYTES);
#endif
}
