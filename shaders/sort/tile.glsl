// Sorts a tile by one digit in shared memory, keeping the order of equal digits. Null keys go last.
#ifndef SORT_TILE
#define SORT_TILE

#include "sort/digits.glsl"
#include "sort/team.glsl"

// There is room for STAGED_WORDS words of the tile, which is at least half of it.
#define rounds(bytes) (TILE_KEYS * ((bytes) == 8 ? 2 : 1) > STAGED_WORDS ? 2 : 1)
#define places(bytes) (TILE_KEYS / rounds(bytes))

// First a counter for each team and digit, and one for each team's nulls. Then the tile itself.
#define NULL_COUNTERS (TEAMS * DIGITS)
shared uint scratch[max(NULL_COUNTERS + TEAMS * HAS_NULLS, STAGED_WORDS)];
#if HAS_NULLS
shared uint tile_validity[TILE_KEYS / 32];
#endif

uint64_t tile;
uint size;
uint valid_size;  // The places before the nulls.
uvec2 items[ITEMS];
// Where each item goes, two to a word: registers decide how many groups fit.
uint ranks[ITEMS / 2];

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

#if HAS_NULLS
// A word for each item of each team. Slots past the end of the keys count as nulls.
void load_validity() {
  if (thread() < TILE_KEYS / 32) {
    uint present = low_mask(max(int(size - 32 * thread()), 0));
    tile_validity[thread()] =
        validity_from(tile * TILE_KEYS + (present != 0 ? 32 * thread() : 0)) & present;
  }
}

uint team_validity(uint item) {
  return tile_validity[thread() / TEAM * ITEMS + item];
}

bool is_valid(uint item) {
  return (team_validity(item) & (1u << (thread() % TEAM))) != 0;
}
#endif

// Slots past the end of the keys sort last.
uint counter_of(uint item) {
  return thread() / TEAM * DIGITS + (is_present(item) ? digit_of(items[item]) : DIGITS - 1);
}

// Gives each item's counter, above how many of the team's earlier items share it.
void rank_within_teams(out uint counted[ITEMS]) {
  UNROLLED for (uint i = 0; i < DIGITS / TEAM; ++i) {
    scratch[i * WORKGROUP + thread()] = 0;
  }
#if HAS_NULLS
  if (thread() < TEAMS) {
    scratch[NULL_COUNTERS + thread()] = 0;
  }
#endif
  barrier();
  EACH_ITEM {
    uint counter = counter_of(i);
    uint peers = team_match(counter % DIGITS);
#if HAS_NULLS
    counter = is_valid(i) ? counter : NULL_COUNTERS + thread() / TEAM;
    peers = is_valid(i) ? peers & team_validity(i) : ~team_validity(i);
#endif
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

void set_ranks(uint counted[ITEMS]) {
  barrier();
  EACH_ITEM {
    uint place = (counted[i] & 0xFFFFu) + scratch[counted[i] >> 16];
    ranks[i / 2] = i % 2 == 0 ? place : ranks[i / 2] + (place << 16);
  }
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
  uint digit_start = workgroup_exclusive_sum(total, valid_size);
  if (has_digit()) {
    uint place = digit_start;
    UNROLLED for (uint team = 0; team < TEAMS; ++team) {
      uint count = scratch[team * DIGITS + thread()];
      scratch[team * DIGITS + thread()] = place;
      place += count;
    }
  }
  if (HAS_NULLS != 0 && thread() == WORKGROUP - 1) {
    uint place = valid_size;
    UNROLLED for (uint team = 0; team < TEAMS * HAS_NULLS; ++team) {
      uint count = scratch[NULL_COUNTERS + team];
      scratch[NULL_COUNTERS + team] = place;
      place += count;
    }
  }
  set_ranks(counted);
  return digit_start;
}

// The same for a whole tile, in a fraction of the work, but equal digits come in any order.
uint rank_items_unstably() {
  if (has_digit()) {
    scratch[thread()] = 0;
  }
  if (HAS_NULLS != 0 && thread() == 0) {
    scratch[DIGITS] = 0;
  }
  barrier();
  uint counted[ITEMS];
  EACH_ITEM {
    uint counter = digit_of(items[i]);
#if HAS_NULLS
    counter = is_valid(i) ? counter : DIGITS;
#endif
    counted[i] = atomicAdd(scratch[counter], 1) | (counter << 16);
  }
  barrier();
  uint digit_start = workgroup_exclusive_sum(has_digit() ? scratch[thread()] : 0, valid_size);
  if (HAS_NULLS != 0 && thread() == 0) {
    scratch[DIGITS] = valid_size;
  }
  if (has_digit()) {
    scratch[thread()] = digit_start;
  }
  set_ranks(counted);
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
