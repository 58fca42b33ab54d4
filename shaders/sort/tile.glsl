// Sorts a tile by one digit in shared memory, keeping the order of equal digits.
#ifndef SORT_TILE
#define SORT_TILE

#include "sort/digits.glsl"

// There is room for STAGED_WORDS words of the tile, which is at least half of it.
#define rounds(bytes) (TILE_KEYS * ((bytes) == 8 ? 2 : 1) > STAGED_WORDS ? 2 : 1)
#define places(bytes) (TILE_KEYS / rounds(bytes))

// First a counter for each team and digit, then the tile itself.
shared uint scratch[max(TEAMS * DIGITS, STAGED_WORDS)];

uint64_t tile = 0;
uint size;
uvec2 items[ITEMS];
uint
    ranks[ITEMS / 2];  // Where each item goes, two to a word: registers decide how many groups fit.

// A team's keys are consecutive, and it takes them 32 at a time.
uint place_of(uint item) {
  return (thread() / TEAM * ITEMS + item) * TEAM + thread() % TEAM;
}

bool is_present(uint item) {
  return int(item * TEAM) < int(size - place_of(0));
}

// One address and constant offsets take fewer registers than an address for each.
void load_items(Array column, uint bytes) {
  uint64_t first = tile * TILE_KEYS + place_of(0);
  EACH_ITEM items[i] = uvec2(0);
  EACH_ITEM if (is_present(i)) items[i] = load(column, first + i * TEAM, bytes).xy;
}

// Slots past the end of the keys sort last.
uint counter_of(uint item) {
  return thread() / TEAM * DIGITS + (is_present(item) ? digit_of(items[item]) : DIGITS - 1);
}

// Gives each item's counter, above how many of the team's earlier items share it.
void rank_within_teams(out uint counted[ITEMS]) {
  UNROLLED for (uint i = 0; i < DIGITS / TEAM; ++i) {
    scratch[i * WORKGROUP + thread()] = 0;
  }
  barrier();
  EACH_ITEM {
    uint counter = counter_of(i);
    uint peers = team_match(counter % DIGITS);
    uint earlier_peers = bitCount(peers & low_mask(thread() % TEAM));
    uint seen = scratch[counter];
    team_barrier();
    if (earlier_peers == 0) {
      scratch[counter] = seen + bitCount(peers);
    }
    team_barrier();
    counted[i] = (seen + earlier_peers) | (counter << 16);
  }
  barrier();
}

// Sets `ranks` to the items' places in the sorted tile. Returns where this thread's digit starts.
uint rank_items() {
  uint counted[ITEMS];
  rank_within_teams(counted);
  uint total = 0;
  if (has_digit()) {
    UNROLLED for (uint team = 0; team < TEAMS; ++team) {
      total += scratch[team * DIGITS + thread()];
    }
  }
  uint tile_total;
  uint digit_start = workgroup_exclusive_sum(total, tile_total);
  if (has_digit()) {
    uint place = digit_start;
    UNROLLED for (uint team = 0; team < TEAMS; ++team) {
      uint count = scratch[team * DIGITS + thread()];
      scratch[team * DIGITS + thread()] = place;
      place += count;
    }
  }
  barrier();
  EACH_ITEM {
    uint place = (counted[i] & 0xFFFFu) + scratch[counted[i] >> 16];
    ranks[i / 2] = i % 2 == 0 ? place : ranks[i / 2] + (place << 16);
  }
  return digit_start;
}

// Puts the items of this round in their places, counted from the round's first.
void stage_items(uint bytes, uint round) {
  barrier();
  EACH_ITEM {
    uint place = ((ranks[i / 2] >> (i % 2 * 16)) & 0xFFFFu) - round * places(bytes);
    if (rounds(bytes) == 1 || place < places(bytes)) {
      scratch[place] = items[i].x;
      if (bytes == 8) {
        scratch[places(8) + place] = items[i].y;
      }
    }
  }
  barrier();
}

uvec4 staged(uint place, uint bytes) {
  return uvec4(scratch[place], bytes == 8 ? scratch[places(8) + place] : 0, 0, 0);
}

#endif
