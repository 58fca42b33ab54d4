// Step 3 of a pass: sorts each tile by digit, and writes each digit's run to its place. The payload
// then takes the same route. The ends of a run share sectors of memory with other tiles' runs and
// are slow to write, so tiles are long, even if they must go through shared memory in rounds.
#include "sort/tile.glsl"

#if WIDE_ROWS
#define Row uint64_t
#else
#define Row uint
#endif

// For each digit, the output row minus the place in the sorted tile.
shared Row displacements[DIGITS];

#define AT_ONCE min(ITEMS / rounds(ELEMENT_BYTES), 4)
#if PAYLOAD_BYTES != 0
// The digits of the sorted tile, up to four in a word.
shared uint sorted_digits[TILE_KEYS / AT_ONCE];
#endif

void write_items(Array target, uint bytes, bool are_keys) {
  UNROLLED for (uint round = 0; round < 2; ++round) {
    if (round < rounds(bytes)) {
      stage_items(bytes, round);
      // Unrolled whole, the loop would hold every address at once.
      const uint steps = ITEMS / rounds(bytes) / AT_ONCE;
      ROLLED for (uint step = round * steps; step < (round + 1) * steps; ++step) {
        uint digits = 0;
#if PAYLOAD_BYTES != 0
        digits = are_keys ? 0 : sorted_digits[step * WORKGROUP + thread()];
#endif
        UNROLLED for (uint i = 0; i < AT_ONCE; ++i) {
          uint place = (step * AT_ONCE + i) * WORKGROUP + thread();
          uvec4 item = staged(place - round * places(bytes), bytes);
          uint digit = are_keys ? digit_of(item.xy) : (digits >> (8 * i)) % DIGITS;
          digits |= digit << (8 * i);
          Row row = displacements[digit] + place;
          if (place < size) {
            store(target, row, bytes, item);
          }
        }
#if PAYLOAD_BYTES != 0
        if (are_keys) {
          sorted_digits[step * WORKGROUP + thread()] = digits;
        }
#endif
      }
    }
  }
}

void main() {
  tile = group_index();
  if (tile * TILE_KEYS >= arg_rows) {
    return;
  }
  shift = uint(arg_shift);
  size = tile_size(tile);
  load_items(arg_keys, KEY_BYTES);
  uint digit = thread() % DIGITS;
  Row first_output_row =
      Row(load_u64(arg_blocks, (tile >> uint(arg_block_shift)) * DIGITS + digit)) +
      load(arg_counts, tile * DIGITS + digit, 4).x;
  uint digit_start = rank_items();
  if (has_digit()) {
    displacements[digit] = first_output_row - digit_start;
  }
  write_items(arg_sorted_keys, KEY_BYTES, true);
#if PAYLOAD_BYTES != 0
  load_items(arg_payload, PAYLOAD_BYTES);
  write_items(arg_sorted_payload, PAYLOAD_BYTES, false);
#endif
}
