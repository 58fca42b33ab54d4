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
Row null_displacement;

#define MAY_BE_UNSTABLE (PAYLOAD_BYTES == 0 && FLOAT_KEYS == 0)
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
          row = HAS_NULLS != 0 && place >= valid_size ? null_displacement + place : row;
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

#if HAS_NULLS
// Nulls follow all valid rows of the column. `earlier` counts this thread's digit in earlier tiles.
void place_nulls(Row earlier) {
  Row valid_before = workgroup_sum(WIDE_ROWS != 0 ? uint(earlier) & low_mask(24) : uint(earlier));
#if WIDE_ROWS
  valid_before += Row(workgroup_sum(uint(earlier >> 24))) << 24;
#endif
  null_displacement = Row(arg_valid_rows + tile * TILE_KEYS) - valid_before - valid_size;
}
#endif

// Integers without a payload have no order to keep but that of the earlier passes, and most tiles
// lie within one of their runs. If both ends have one digit, many may, and atomics would queue.
bool may_rank_unstably() {
  if (!MAY_BE_UNSTABLE || size != TILE_KEYS) {
    return false;
  }
  Rank differing = rank_at(tile * TILE_KEYS) ^ rank_at(tile * TILE_KEYS + (size - 1));
  return (differing & Rank(arg_ordered_bits)) == 0 &&
         (uint(differing >> uint(arg_shift)) & uint(arg_digit_mask)) != 0;
}

void main() {
  tile = group_index();
  if (tile * TILE_KEYS >= arg_rows) {
    return;
  }
  size = tile_size(tile);
  load_items(arg_keys, KEY_BYTES);
  uint digit = thread() % DIGITS;
  Row first_output_row =
      Row(load_u64(arg_blocks, (tile >> uint(arg_block_shift)) * DIGITS + digit)) +
      load(arg_counts, tile * DIGITS + digit, 4).x;
#if HAS_NULLS
  load_validity();
  Row earlier = first_output_row - Row(load_u64(arg_blocks, digit));
#endif
  uint digit_start = may_rank_unstably() ? rank_items_unstably() : rank_items();
#if HAS_NULLS
  place_nulls(has_digit() ? earlier : 0);
#endif
  if (has_digit()) {
    displacements[digit] = first_output_row - digit_start;
  }
  write_items(arg_sorted_keys, KEY_BYTES, true);
#if PAYLOAD_BYTES != 0
  load_items(arg_payload, PAYLOAD_BYTES);
  write_items(arg_sorted_payload, PAYLOAD_BYTES, false);
#endif
}
