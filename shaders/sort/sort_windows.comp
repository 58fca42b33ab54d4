// Finishes the sort of each window where it lies, however many bits are left. The keys fall into as
// many bins as the tile has places, so most are nearly alone. A key's place is its bin's start,
// plus the keys of that bin that come before it.
#include "sort/staging.glsl"

#define PLACE_BITS findMSB(TILE_KEYS)
// A key is compared with all those of its bin.
#define MOST_IN_BIN 1024
#define PAIRS_EACH (ITEMS / 2)
#define EACH_PRESENT EACH_ITEM if (i * WORKGROUP + thread() < size)

// Two bins to a word: first their counts, then their ends.
shared uint bins[TILE_KEYS / 2];

uint64_t start;
Rank lowest;
uint bin_shift;

uint bin_of(uvec2 key) {
  return uint((rank_of(key) - lowest) >> bin_shift);
}

uint half_for(uint bin, uint word) {
  return (word >> (bin % 2 * 16)) & 0xFFFFu;
}

uint end_of(uint bin) {
  return half_for(bin, bins[bin / 2]);
}

uint start_of(uint bin) {
  return bin == 0 ? 0 : end_of(bin - 1);
}

// What orders a key within its bin. The place breaks ties, which keeps the sort stable.
Rank tag_of(uint item) {
  return ((rank_of(items[item]) - lowest) & ((Rank(1) << bin_shift) - 1)) << PLACE_BITS |
         (item * WORKGROUP + thread());
}

void load_window(Array column, uint bytes) {
  uint64_t first = start + thread();
  EACH_PRESENT items[i] = load(column, first + i * WORKGROUP, bytes).xy;
}

void store_window(Array column, uint bytes) {
  barrier();
  EACH_PRESENT stage(ranks[i], items[i], bytes);
  barrier();
  uint64_t first = start + thread();
  EACH_PRESENT store(column, first + i * WORKGROUP, bytes, staged(i * WORKGROUP + thread(), bytes));
}

void choose_bins() {
  Rank below_prefix = (Rank(1) << uint(arg_shift)) - 1;
  lowest = rank_at(start) & ~below_prefix;
  uvec2 span = unpackUint2x32(uint64_t((rank_at(start + size - 1) | below_prefix) - lowest));
  bin_shift = max((span.y != 0 ? 33 + findMSB(span.y) : 1 + findMSB(span.x)) - PLACE_BITS, 0);
}

// Leaves each item's position within its bin in `ranks`. Returns whether all bins are small enough.
bool fill_bins() {
  UNROLLED for (uint i = 0; i < PAIRS_EACH; ++i) {
    bins[i * WORKGROUP + thread()] = 0;
  }
  barrier();
  bool overflows = false;
  EACH_PRESENT {
    uint bin = bin_of(items[i]);
    ranks[i] = half_for(bin, atomicAdd(bins[bin / 2], 1u << (bin % 2 * 16)));
    overflows = overflows || ranks[i] >= MOST_IN_BIN;
  }
  barrier();
  uint ends[PAIRS_EACH];
  uint sum = 0;
  UNROLLED for (uint i = 0; i < PAIRS_EACH; ++i) {
    // The multiplication adds the low half to the high one.
    ends[i] = (bins[thread() * PAIRS_EACH + i] + sum) * 0x10001u;
    sum = ends[i] >> 16;
  }
  uint total;
  uint before = workgroup_exclusive_sum(sum + (overflows ? 0x10000u : 0), total);
  UNROLLED for (uint i = 0; i < PAIRS_EACH; ++i) {
    bins[thread() * PAIRS_EACH + i] = ends[i] + before * 0x10001u;
  }
  barrier();
  return total == size;
}

Rank staged_tag(uint place) {
  return Rank(packUint2x32(staged(place, KEY_BYTES).xy));
}

void rank_within_bins() {
  EACH_PRESENT {
    uint bin = bin_of(items[i]);
    uint first = start_of(bin);
    uint end = end_of(bin);
    stage(first + ranks[i], unpackUint2x32(uint64_t(tag_of(i))), KEY_BYTES);
    ranks[i] = first | (end << 16);
  }
  barrier();
  EACH_PRESENT {
    uint first = ranks[i] & 0xFFFFu;
    uint end = ranks[i] >> 16;
    Rank tag = tag_of(i);
    ranks[i] = first;
    ROLLED for (uint place = first; place < end; ++place) {
      ranks[i] += uint(staged_tag(place) < tag);
    }
  }
}

void main() {
  if (group_index() >= arg_windows) {
    return;
  }
  start = load_u64(arg_starts, group_index());
  size = uint(load_u64(arg_starts, group_index() + 1) - start);
  bool fits = size <= TILE_KEYS;
  if (fits && size > 1) {
    load_window(arg_keys, KEY_BYTES);
    choose_bins();
    fits = fill_bins();
    if (fits) {
      rank_within_bins();
      store_window(arg_keys, KEY_BYTES);
#if PAYLOAD_BYTES != 0
      load_window(arg_payload, PAYLOAD_BYTES);
      store_window(arg_payload, PAYLOAD_BYTES);
#endif
    }
  }
  if (!fits) {
    At32(arg_gave_up).value = 1;
  }
}
