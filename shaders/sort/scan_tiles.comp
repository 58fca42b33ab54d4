// Step 2 of a pass: within each block of tiles, turns each digit's counts into the count in earlier
// tiles. For each digit the block then reports its keys with that digit, and with smaller ones.
#include "lib/workgroup.glsl"

// Loads that are in flight together.
#define AT_ONCE 16

void main() {
  uint64_t first = uint64_t(group_index()) * BLOCK_TILES;
  if (first >= arg_tiles) {
    return;
  }
  uint total = 0;
  for (uint64_t tile = first; tile < min(first + BLOCK_TILES, arg_tiles); tile += AT_ONCE) {
    uint counts[AT_ONCE];
    UNROLLED for (uint i = 0; i < AT_ONCE; ++i) {
      counts[i] = load(arg_counts, min(tile + i, arg_tiles - 1) * WORKGROUP + thread(), 4).x;
    }
    UNROLLED for (uint i = 0; i < AT_ONCE; ++i) {
      if (tile + i < arg_tiles) {
        store(arg_counts, (tile + i) * WORKGROUP + thread(), 4, uvec4(total));
        total += counts[i];
      }
    }
  }
  uint block_keys;
  uint smaller = workgroup_exclusive_sum(total, block_keys);
  store(arg_blocks, uint64_t(group_index()) * WORKGROUP + thread(), 8, uvec4(total, smaller, 0, 0));
}
