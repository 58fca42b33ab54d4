// Step 1 of a pass: how many keys of each tile have each digit.
#include "sort/digits.glsl"

#define KEYS_A_LOAD min(16 / KEY_BYTES, ITEMS)
#define LOADS (ITEMS / KEYS_A_LOAD)

shared uint counts[DIGITS];

void main() {
  if (tile_start() >= arg_rows) {
    return;
  }
  shift = uint(arg_shift);
  uint size = tile_size();
  uvec4 loaded[LOADS];
  UNROLLED for (uint l = 0; l < LOADS; ++l) {
    uint index = l * WORKGROUP + thread();
    if (index * KEYS_A_LOAD < size) {
      loaded[l] = load(arg_keys, tile_start() / KEYS_A_LOAD + index, KEYS_A_LOAD * KEY_BYTES);
    }
  }
  counts[thread()] = 0;
  barrier();
  UNROLLED for (uint l = 0; l < LOADS; ++l) {
    UNROLLED for (uint i = 0; i < KEYS_A_LOAD; ++i) {
      if ((l * WORKGROUP + thread()) * KEYS_A_LOAD + i < size) {
        atomicAdd(counts[digit_of(element_of(loaded[l], i, KEY_BYTES))], 1);
      }
    }
  }
  barrier();
  store(arg_counts, uint64_t(group_index()) * DIGITS + thread(), 4, uvec4(counts[thread()]));
}
