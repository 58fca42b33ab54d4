// A set of prefixes, the bits of a rank from arg_shift up. It may seem to hold a few more.
#ifndef SORT_MARKS
#define SORT_MARKS

#include "lib/hash.glsl"
#include "sort/digits.glsl"

uint64_t row_of(uint item) {
  return uint64_t(group_index()) * TILE_KEYS + (item * WORKGROUP + thread());
}

// Neighbouring prefixes have neighbouring bits, so that sorted rows read few lines of the set.
uint mark_of(Rank rank) {
  uint64_t prefix = rank >> uint(arg_shift);
  return uint(prefix + fn_mix(prefix >> 14)) & uint(arg_mark_mask);
}

#endif
