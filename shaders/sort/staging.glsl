// A tile's rows in the threads' registers, and their way through shared memory to a new order.
#ifndef SORT_STAGING
#define SORT_STAGING

#include "sort/digits.glsl"

#define EACH_ITEM UNROLLED for (uint i = 0; i < ITEMS; ++i)
#define ELEMENT_WORDS (max(KEY_BYTES, PAYLOAD_BYTES) == 8 ? 2 : 1)

// First a counter for each team and digit, then the tile itself.
shared uint scratch[max(TEAMS * DIGITS, TILE_KEYS* ELEMENT_WORDS)];

uint size;
uvec2 items[ITEMS];
uint ranks[ITEMS];  // Where each item goes.

void stage(uint place, uvec2 item, uint bytes) {
  scratch[place] = item.x;
  if (bytes == 8) {
    scratch[TILE_KEYS + place] = item.y;
  }
}

uvec4 staged(uint place, uint bytes) {
  return uvec4(scratch[place], bytes == 8 ? scratch[TILE_KEYS + place] : 0, 0, 0);
}

#endif
