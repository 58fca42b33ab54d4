// Step 4 of a pass: sorts each tile by digit, and writes each digit's run to its place. The payload
// then takes the same route.
#include "sort/tile.glsl"

#if WIDE_ROWS
#define Row uint64_t
#else
#define Row uint
#endif

// For each digit, the output row minus the place in the sorted tile.
shared Row displacements[DIGITS];

#define AT_ONCE min(ITEMS, 4)
#if PAYLOAD_BYTES != 0
// The digits of the sorted tile, four to a word.
shared uint sorted_digits[TILE_KEYS / AT_ONCE];
#endif

void main() {
  if (tile_start() >= arg_rows) {
    return;
  }
  shift = uint(arg_shift);
  size = tile_size();
  load_items(arg_keys, KEY_BYTES);
  uint64_t tile = group_index();
  Row first_output_row = Row(load_u64(arg_blocks, tile / BLOCK_TILES * DIGITS + thread())) +
                         load(arg_counts, tile * DIGITS + thread(), 4).x;
  displacements[thread()] = first_output_row - rank_items();
  stage_items(KEY_BYTES);

  // Unrolled whole, the loop would hold every address at once.
  ROLLED for (uint four = 0; four < ITEMS / AT_ONCE; ++four) {
    uint digits = 0;
    UNROLLED for (uint i = 0; i < AT_ONCE; ++i) {
      uint place = (four * AT_ONCE + i) * WORKGROUP + thread();
      uvec4 key = staged(place, KEY_BYTES);
      uint digit = digit_of(key.xy);
      digits |= digit << (8 * i);
      Row row = displacements[digit] + place;
      if (place < size) {
        store(arg_sorted_keys, row, KEY_BYTES, key);
      }
    }
#if PAYLOAD_BYTES != 0
    sorted_digits[four * WORKGROUP + thread()] = digits;
#endif
  }
#if PAYLOAD_BYTES != 0
  load_items(arg_payload, PAYLOAD_BYTES);
  stage_items(PAYLOAD_BYTES);
  ROLLED for (uint four = 0; four < ITEMS / AT_ONCE; ++four) {
    uint digits = sorted_digits[four * WORKGROUP + thread()];
    UNROLLED for (uint i = 0; i < AT_ONCE; ++i) {
      uint place = (four * AT_ONCE + i) * WORKGROUP + thread();
      Row row = displacements[(digits >> (8 * i)) % DIGITS] + place;
      uvec4 value = staged(place, PAYLOAD_BYTES);
      if (place < size) {
        store(arg_sorted_payload, row, PAYLOAD_BYTES, value);
      }
    }
  }
#endif
}
