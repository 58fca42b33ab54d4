// Sorts a tile by one digit in shared memory, keeping the order of equal digits.
#ifndef SORT_TILE
#define SORT_TILE

#include "sort/staging.glsl"

// A team's keys are consecutive, and it takes them 32 at a time.
uint place_of(uint item) {
  return (thread() / TEAM * ITEMS + item) * TEAM + thread() % TEAM;
}

void load_items(Array column, uint bytes) {
  if (size == TILE_KEYS) {
    // One address and constant offsets take fewer registers than an address for each.
    uint64_t first = tile_start() + place_of(0);
    EACH_ITEM items[i] = load(column, first + i * TEAM, bytes).xy;
  } else {
    EACH_ITEM items[i] = load(column, tile_start() + min(place_of(i), size - 1), bytes).xy;
  }
}

// Slots past the end of the keys sort last.
uint counter_of(uint item) {
  return thread() / TEAM * DIGITS + (place_of(item) < size ? digit_of(items[item]) : DIGITS - 1);
}

void rank_within_teams() {
  UNROLLED for (uint team = 0; team < TEAMS; ++team) {
    scratch[team * DIGITS + thread()] = 0;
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
    ranks[i] = (seen + earlier_peers) | (counter << 16);
  }
  barrier();
}

// Sets `ranks` to the items' places in the sorted tile. Returns where this thread's digit starts.
uint rank_items() {
  rank_within_teams();
  uint counts[TEAMS];
  uint total = 0;
  UNROLLED for (uint team = 0; team < TEAMS; ++team) {
    counts[team] = scratch[team * DIGITS + thread()];
    total += counts[team];
  }
  uint tile_total;
  uint digit_start = workgroup_exclusive_sum(total, tile_total);
  uint place = digit_start;
  UNROLLED for (uint team = 0; team < TEAMS; ++team) {
    scratch[team * DIGITS + thread()] = place;
    place += counts[team];
  }
  barrier();
  EACH_ITEM ranks[i] = (ranks[i] & 0xFFFFu) + scratch[ranks[i] >> 16];
  return digit_start;
}

void stage_items(uint bytes) {
  barrier();
  EACH_ITEM stage(ranks[i], items[i], bytes);
  barrier();
}

#endif
