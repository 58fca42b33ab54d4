// Step 1 of a pass: a group takes a block of tiles, and notes for each tile how many keys of the
// block's earlier ones have each digit. For each digit it then reports the block's keys with that
// digit, and with smaller ones. Null keys have no digit.
#include "sort/digits.glsl"

#define KEYS_A_LOAD min(16 / KEY_BYTES, ITEMS & -ITEMS)
#define LOADS (ITEMS / KEYS_A_LOAD)

shared uint counts[DIGITS];

void count_tile(uint64_t tile) {
  uint size = tile_size(tile);
  uvec4 loaded[LOADS];
  uint valid[LOADS];
  UNROLLED for (uint l = 0; l < LOADS; ++l) {
    uint index = l * WORKGROUP + thread();
    // Within the branch, each of these loads would be waited for in turn.
    valid[l] = validity_from(tile * TILE_KEYS + min(index * KEYS_A_LOAD, size - 1));
    if (index * KEYS_A_LOAD < size) {
      loaded[l] = load(arg_keys, tile * (TILE_KEYS / KEYS_A_LOAD) + index, KEYS_A_LOAD * KEY_BYTES);
    }
  }
  barrier();
  if (has_digit()) {
    store(arg_counts, tile * DIGITS + thread(), 4, uvec4(counts[thread()]));
  }
  barrier();
  UNROLLED for (uint l = 0; l < LOADS; ++l) {
    UNROLLED for (uint i = 0; i < KEYS_A_LOAD; ++i) {
      if ((l * WORKGROUP + thread()) * KEYS_A_LOAD + i < size && (valid[l] & (1u << i)) != 0) {
        atomicAdd(counts[digit_of(element_of(loaded[l], i, KEY_BYTES))], 1);
      }
    }
  }
}

void main() {
  uint64_t first = uint64_t(group_index()) << uint(arg_block_shift);
  uint64_t end = min(first + (1u << uint(arg_block_shift)), (arg_rows + TILE_KEYS - 1) / TILE_KEYS);
  if (first >= end) {
    return;
  }
  if (has_digit()) {
    counts[thread()] = 0;
  }
  ROLLED for (uint64_t tile = first; tile < end; ++tile) {
    count_tile(tile);
  }
  barrier();
  uint total = has_digit() ? counts[thread() % DIGITS] : 0;
  uint block_keys;
  uint smaller = workgroup_exclusive_sum(total, block_keys);
  if (has_digit()) {
    store(arg_blocks, uint64_t(group_index()) * DIGITS + thread(), 8, uvec4(total, smaller, 0, 0));
  }
}
