// Step 4 of a pass: sorts each tile by digit, and writes each digit's run to its place. The payload
// then takes the same route.
#include "sort/tile.glsl"

// For each digit, the output row minus the place in the sorted tile.
shared uint64_t displacements[DIGITS];

void main() {
  if (tile_start() >= arg_rows) {
    return;
  }
  shift = uint(arg_shift);
  size = tile_size();
  load_items(arg_keys, KEY_BYTES);
  uint64_t tile = group_index();
  uint64_t first_output_row = load_u64(arg_blocks, tile / BLOCK_TILES * DIGITS + thread()) +
                              load(arg_counts, tile * DIGITS + thread(), 4).x;
  displacements[thread()] = first_output_row - rank_items();
  stage_items(KEY_BYTES);
#if PAYLOAD_BYTES != 0
  load_items(arg_payload, PAYLOAD_BYTES);
#endif

  uint digits[ITEMS];
  EACH_ITEM {
    uint place = i * WORKGROUP + thread();
    uvec4 key = staged(place, KEY_BYTES);
    digits[i] = digit_of(key.xy);
    if (place < size) {
      store(arg_sorted_keys, displacements[digits[i]] + place, KEY_BYTES, key);
    }
  }
#if PAYLOAD_BYTES != 0
  stage_items(PAYLOAD_BYTES);
  EACH_ITEM {
    uint place = i * WORKGROUP + thread();
    if (place < size) {
      store(arg_sorted_payload, displacements[digits[i]] + place, PAYLOAD_BYTES,
            staged(place, PAYLOAD_BYTES));
    }
  }
#endif
}
