// Sorts a window of tags in shared memory, none of which is far from its place.
#ifndef SORT_NETWORK
#define SORT_NETWORK

#include "sort/digits.glsl"

#if TAG_BYTES == 8
#define Tag uint64_t
#else
#define Tag uint
#endif

// A word is skipped after every 32, so that threads can read runs of places without meeting in a
// bank.
#define PADDED_PLACES (TILE_KEYS + TILE_KEYS / 32)
shared uint scratch[PADDED_PLACES * (max(TAG_BYTES, ELEMENT_BYTES) == 8 ? 2 : 1)];

uint padded(uint place) {
  return place + place / 32;
}

void stage(uint place, uvec2 item, uint bytes) {
  scratch[padded(place)] = item.x;
  if (bytes == 8) {
    scratch[PADDED_PLACES + padded(place)] = item.y;
  }
}

uvec2 staged(uint place, uint bytes) {
  return uvec2(scratch[padded(place)], bytes == 8 ? scratch[PADDED_PLACES + padded(place)] : 0);
}

void stage_tag(uint place, Tag tag) {
  stage(place, unpackUint2x32(uint64_t(tag)), TAG_BYTES);
}

Tag staged_tag(uint place) {
  return Tag(packUint2x32(staged(place, TAG_BYTES)));
}

Tag tags[ITEMS];

// Batcher's odd-even merges of this thread's sorted runs of 2^level tags.
void merge_runs(uint level) {
  UNROLLED for (uint stage = 0; stage < findMSB(ITEMS); ++stage) {
    EACH_ITEM {
      uint gap = (1u << level) >> stage;
      uint partner = min(i + gap, ITEMS - 1);
      if (gap != 0 && ((i & gap) == 0) == (stage == 0) && (i ^ (i + gap)) >> (level + 1) == 0) {
        Tag low = min(tags[i], tags[partner]);
        tags[partner] = max(tags[i], tags[partner]);
        tags[i] = low;
      }
    }
  }
}

// Each thread sorts ITEMS places from `first`, or only merges their halves.
void order_block(uint first, uint size, bool halves_are_sorted) {
  barrier();
  if (first < size && first + ITEMS <= TILE_KEYS) {
    EACH_ITEM tags[i] = staged_tag(first + i);
    UNROLLED for (uint level = 0; level < findMSB(ITEMS); ++level) {
      if (!halves_are_sorted || level + 1 == findMSB(ITEMS)) {
        merge_runs(level);
      }
    }
    EACH_ITEM stage_tag(first + i, tags[i]);
  }
}

// Only runs of at most `longest_run` tags are out of order. Every other round shifts the threads by
// half a block, and a run that touches n half blocks is sorted after n rounds.
void sort_tags(uint size, uint longest_run) {
  if (thread() < ITEMS && size + thread() < TILE_KEYS) {
    stage_tag(size + thread(), ~Tag(0));
  }
  order_block(thread() * ITEMS, size, false);
  uint rounds = (longest_run + ITEMS - 2) / (ITEMS / 2);
  ROLLED for (uint round = 1; round < rounds; ++round) {
    order_block(thread() * ITEMS + round % 2 * (ITEMS / 2), size, true);
  }
  barrier();
}

#endif
