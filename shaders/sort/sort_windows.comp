// Finishes the sort of rows that are in the order of their prefixes, however many bits are left. A
// group works through its stretch in windows of as many whole prefixes as fit. A window's keys are
// counted into bins of one or two, which puts each near its place, and a network does the rest.
#include "sort/network.glsl"

// A tag is the key's rank within the window. Equal keys that can be told apart have their places
// below that, which keeps the sort stable and says where the rest of each row lies.
#define PLACE_BITS (HAS_PLACES != 0 ? findMSB(TILE_KEYS) : 0)
#define BINS_EACH (ITEMS / 2)
#define BINS (WORKGROUP * BINS_EACH)
// Past these the passes are faster.
#define MOST_IN_BIN 256
#define MOST_WINDOWS 256

uint64_t start;
uint present;  // A bit for each item that is in the window.
uint size;
Rank lowest;

#define EACH_PRESENT EACH_ITEM if ((present & (1u << i)) != 0)

int bit_width(Rank rank) {
  uvec2 halves = unpackUint2x32(uint64_t(rank));
  return halves.y != 0 ? 33 + findMSB(halves.y) : 1 + findMSB(halves.x);
}

// Sets `lowest`, and returns the highest rank above it that the window takes. False if one prefix
// alone has more rows than fit.
bool choose_window(uint64_t end, out Rank span) {
  Rank below_prefix = (Rank(1) << uint(arg_shift)) - 1;
  bool is_last = start + TILE_KEYS >= end;
  lowest = rank_at(start) & ~below_prefix;
  Rank beyond = (rank_at(is_last ? end - 1 : start + TILE_KEYS) & ~below_prefix) - lowest;
  span = Rank(
      min(uint64_t(is_last ? beyond | below_prefix : beyond - 1), uint64_t(~Tag(0) >> PLACE_BITS)));
  return is_last || beyond != 0;
}

// Sets `size`, and leaves the tags in the order of their bins. Returns the most in one bin.
uint stage_by_bins(uvec2 keys[ITEMS], uint loaded, Rank span) {
  uint dropped = max(bit_width(span) - 16, 0);
  uint scale = (BINS << 16) / (uint(span >> dropped) + 1);
  UNROLLED for (uint i = 0; i < BINS_EACH; ++i) {
    stage(i * WORKGROUP + thread(), uvec2(0), 4);
  }
  barrier();
  uint places[ITEMS];  // Each item's bin, and its position there.
  uint fullest = 0;
  present = 0;
  EACH_ITEM {
    Rank offset = rank_of(keys[i]) - lowest;
    tags[i] = Tag(offset) << PLACE_BITS | (HAS_PLACES != 0 ? i * WORKGROUP + thread() : 0);
    if (i * WORKGROUP + thread() < loaded && offset <= span) {
      uint bin = padded(uint(offset >> dropped) * scale >> 16);
      uint position = atomicAdd(scratch[bin], 1);
      fullest = max(fullest, position + 1);
      places[i] = bin << 16 | position;
      present |= 1u << i;
    }
  }
  fullest = ~workgroup_min(~fullest);

  uint counts[BINS_EACH];
  uint sum = 0;
  UNROLLED for (uint i = 0; i < BINS_EACH; ++i) {
    counts[i] = staged(thread() * BINS_EACH + i, 4).x;
    sum += counts[i];
  }
  uint before = workgroup_exclusive_sum(sum, size);
  UNROLLED for (uint i = 0; i < BINS_EACH; ++i) {
    stage(thread() * BINS_EACH + i, uvec2(before), 4);
    before += counts[i];
  }
  barrier();
  EACH_PRESENT places[i] = scratch[places[i] >> 16] + (places[i] & 0xFFFFu);
  barrier();
  EACH_PRESENT stage_tag(places[i], tags[i]);
  return fullest;
}

// The window's rows are its first `size` places, so the same items are present before and after.
void permute(Array column, uint bytes, uint sources[ITEMS]) {
  uvec2 items[ITEMS];
  EACH_PRESENT items[i] = load(column, start + thread() + i * WORKGROUP, bytes).xy;
  barrier();
  EACH_PRESENT stage(i * WORKGROUP + thread(), items[i], bytes);
  barrier();
  EACH_PRESENT store(column, start + thread() + i * WORKGROUP, bytes,
                     uvec4(staged(sources[i], bytes), 0, 0));
}

bool sort_window(uint64_t end) {
  uint loaded = uint(min(end - start, uint64_t(TILE_KEYS)));
  uvec2 keys[ITEMS];
  EACH_ITEM {
    if (i * WORKGROUP + thread() < loaded) {
      keys[i] = load(arg_keys, start + thread() + i * WORKGROUP, KEY_BYTES).xy;
    }
  }
  Rank span;
  if (!choose_window(end, span)) {
    return false;
  }
  barrier();
  uint fullest = stage_by_bins(keys, loaded, span);
  if (fullest > MOST_IN_BIN) {
    return false;
  }
  sort_tags(size, fullest);

  uint sources[ITEMS];
  EACH_PRESENT {
    Tag tag = staged_tag(i * WORKGROUP + thread());
    sources[i] = uint(tag) % TILE_KEYS;
#if !FLOAT_KEYS
    Rank key = ((Rank(tag >> PLACE_BITS) + lowest) ^ Rank(arg_flip)) + Rank(arg_lowest);
    store(arg_keys, start + thread() + i * WORKGROUP, KEY_BYTES,
          uvec4(unpackUint2x32(uint64_t(key)), 0, 0));
#endif
  }
#if FLOAT_KEYS
  permute(arg_keys, KEY_BYTES, sources);
#endif
#if PAYLOAD_BYTES != 0
  permute(arg_payload, PAYLOAD_BYTES, sources);
#endif
  return true;
}

void main() {
  if (group_index() >= arg_stretches) {
    return;
  }
  start = load_u64(arg_starts, group_index());
  uint64_t end = load_u64(arg_starts, group_index() + 1);
  ROLLED for (uint windows = 0; start < end; ++windows) {
    if (windows == MOST_WINDOWS || !sort_window(end)) {
      At32(arg_gave_up).value = 1;
      break;
    }
    start += size;
  }
}
