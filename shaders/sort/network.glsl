// Sorts a window of 32-bit tags in shared memory, none of which is far from its place.
#ifndef SORT_NETWORK
#define SORT_NETWORK

#include "sort/digits.glsl"

// A word is skipped after every 32, so that threads can read runs of places without meeting in a
// bank. Code adds constants to one padded place, which spares an address for each.
shared uint scratch[TILE_KEYS + TILE_KEYS / 32];

uint padded(uint place) {
  return place + place / 32;
}

void order(inout uint low, inout uint high) {
  uint least = min(low, high);
  high = max(low, high);
  low = least;
}

// Batcher's odd-even merge of the two sorted halves of n tags, from `a` in steps of `s`. Drivers do
// not always unroll the same as loops.
// clang-format off
#define MERGE_2(a, s) order(tags[a], tags[(a) + (s)]);
#define MERGE_4(a, s) MERGE_2(a, 2 * s) MERGE_2(a + s, 2 * s) MERGE_2(a + s, s)
#define MERGE_8(a, s) MERGE_4(a, 2 * s) MERGE_4(a + s, 2 * s) \
  MERGE_2(a + s, s) MERGE_2(a + 3 * s, s) MERGE_2(a + 5 * s, s)
#define MERGE_16(a, s) MERGE_8(a, 2) MERGE_8(a + 1, 2) MERGE_2(1, 1) MERGE_2(3, 1) MERGE_2(5, 1) \
  MERGE_2(7, 1) MERGE_2(9, 1) MERGE_2(11, 1) MERGE_2(13, 1)
#define SORT_2(a) MERGE_2(a, 1)
#define SORT_4(a) SORT_2(a) SORT_2(a + 2) MERGE_4(a, 1)
#define SORT_8(a) SORT_4(a) SORT_4(a + 4) MERGE_8(a, 1)
#if ITEMS == 16
#define SORT_HALVES SORT_8(0) SORT_8(8)
#define MERGE_HALVES MERGE_16(0, 1)
#elif ITEMS == 8
#define SORT_HALVES SORT_4(0) SORT_4(4)
#define MERGE_HALVES MERGE_8(0, 1)
#elif ITEMS == 4
#define SORT_HALVES SORT_2(0) SORT_2(2)
#define MERGE_HALVES MERGE_4(0, 1)
#else
#define SORT_HALVES
#define MERGE_HALVES MERGE_2(0, 1)
#endif
// clang-format on

// Only runs of at most `longest_run` tags are out of order, and places past `size` hold the highest
// tag. Each thread sorts a block of ITEMS. Every other round shifts the blocks by half, and a run
// that touches n half blocks is sorted after n rounds.
void sort_tags(uint size, uint longest_run) {
  const uint half_block = ITEMS / 2;
  uint rounds = (longest_run + ITEMS - 2) / half_block;
  ROLLED for (uint round = 0; round < rounds; ++round) {
    barrier();
    uint first = thread() * ITEMS + round % 2 * half_block;
    if (first < size && first + ITEMS <= TILE_KEYS) {
      uvec2 halves = uvec2(padded(first), padded(first + half_block));
      uint tags[ITEMS];
      EACH_ITEM tags[i] = scratch[halves[i / half_block] + i % half_block];
      if (round == 0) {
        SORT_HALVES
      }
      MERGE_HALVES
      EACH_ITEM scratch[halves[i / half_block] + i % half_block] = tags[i];
    }
  }
  barrier();
}

#endif
