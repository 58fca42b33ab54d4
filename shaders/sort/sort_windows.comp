// Finishes the sort of rows that are in the order of their prefixes, however many bits are left. A
// group works through its stretch in windows of as many whole prefixes as fit. A window's keys are
// counted into bins of one or two, which puts each near its place, and a network does the rest.
#include "sort/network.glsl"

// A tag is as much as fits of the key's rank within the window, above its place. That keeps the
// sort stable, and says where the rest of the row lies. Without a payload, integers that fit need
// none.
#define HAS_PLACES (KEY_BYTES == 8 || FLOAT_KEYS != 0 || PAYLOAD_BYTES != 0)
#define PLACE_BITS (HAS_PLACES ? findMSB(TILE_KEYS) : 0)
#define BINS_EACH (ITEMS / 2)
#define BINS (WORKGROUP * BINS_EACH)
// Past this the passes are faster.
#define MOST_IN_BIN 256

// Item i of this thread is place i * WORKGROUP + thread().
#define PADDED_ITEM(i) (padded(thread()) + (i) * (WORKGROUP + WORKGROUP / 32))
#define IS_BELOW(i, count) (int((i) * WORKGROUP) < int((count) - thread()))

uint64_t start;
uint size;
Rank lowest;
Rank span;     // The highest rank above the lowest that the window takes.
uint dropped;  // The bits of a rank that its tag lacks.

int bit_width(Rank rank) {
  uvec2 halves = unpackUint2x32(uint64_t(rank));
  return halves.y != 0 ? 33 + findMSB(halves.y) : 1 + findMSB(halves.x);
}

// False if one prefix alone has more rows than fit.
bool choose_window(uint64_t end) {
  Rank below_prefix = (Rank(1) << uint(arg_shift)) - 1;
  bool is_last = start + TILE_KEYS >= end;
  lowest = rank_at(start) & ~below_prefix;
  Rank beyond = (rank_at(is_last ? end - 1 : start + TILE_KEYS) & ~below_prefix) - lowest;
  span = is_last ? beyond | below_prefix : beyond - 1;
  dropped = max(bit_width(span) + PLACE_BITS - 32, 0);
  return is_last || beyond != 0;
}

// Sets `size`, and leaves the tags in the order of their bins. Returns the most in one bin. The
// window is the first of the loaded places, and the others keep theirs, with the highest tag.
uint stage_by_bins(uvec2 keys[ITEMS], uint loaded) {
  uint coarse = max(bit_width(span >> dropped) - 16, 0);
  uint scale = (BINS << 16) / ((uint(span >> dropped) >> coarse) + 1);
  UNROLLED for (uint i = 0; i < BINS_EACH; ++i) {
    scratch[PADDED_ITEM(i)] = 0;
  }
  barrier();
  uint tags[ITEMS];
  uint places[ITEMS];  // Each item's bin, and its position there.
  uint fullest = 0;
  EACH_ITEM {
    Rank offset = rank_of(keys[i]) - lowest;
    bool is_inside = IS_BELOW(i, loaded) && offset <= span;
    uint leading = uint(offset >> dropped);
    uint bin = padded((leading >> coarse) * scale >> 16);
    uint position = 0;
    if (is_inside) {
      position = atomicAdd(scratch[bin], 1);
    }
    fullest = max(fullest, position);
    places[i] = is_inside ? (bin << 16) + position : 0;
    tags[i] =
        is_inside ? (leading << PLACE_BITS) + (HAS_PLACES ? i * WORKGROUP + thread() : 0) : ~0u;
  }
  fullest = ~workgroup_min(~fullest) + 1;

  uint counts[BINS_EACH];
  uint sum = 0;
  uint first_bin = padded(thread() * BINS_EACH);
  UNROLLED for (uint i = 0; i < BINS_EACH; ++i) {
    counts[i] = scratch[first_bin + i];
    sum += counts[i];
  }
  uint before = workgroup_exclusive_sum(sum, size);
  UNROLLED for (uint i = 0; i < BINS_EACH; ++i) {
    scratch[first_bin + i] = before;
    before += counts[i];
  }
  barrier();
  EACH_ITEM {
    uint place = padded(scratch[places[i] >> 16] + (places[i] & 0xFFFFu));
    places[i] = IS_BELOW(i, size) ? place : PADDED_ITEM(i);
  }
  barrier();
  EACH_ITEM scratch[places[i]] = tags[i];
  return fullest;
}

bool is_tied(uint tag, uint place) {
  return place < size && (scratch[padded(min(place, TILE_KEYS - 1))] ^ tag) < TILE_KEYS;
}

// Where a tag belongs among those that only its dropped bits tell it from.
uint place_among_ties(uint tag, uint place) {
  Rank own = rank_at(start + tag % TILE_KEYS);
  uint result = place;
  ROLLED for (uint other = place - 1; is_tied(tag, other); --other) {
    result -= uint(rank_at(start + scratch[padded(other)] % TILE_KEYS) > own);
  }
  ROLLED for (uint other = place + 1; is_tied(tag, other); ++other) {
    result += uint(rank_at(start + scratch[padded(other)] % TILE_KEYS) < own);
  }
  return result;
}

// A window has about one tie. Each thread looks for them in a block, and mends them one by one.
void order_ties() {
  uint first = thread() * ITEMS;
  uint tags[ITEMS];
  EACH_ITEM tags[i] = scratch[padded(first) + i];
  uint tied = uint(is_tied(tags[0], first - 1)) | uint(is_tied(tags[ITEMS - 1], first + ITEMS))
                                                      << (ITEMS - 1);
  UNROLLED for (uint i = 1; i < ITEMS; ++i) {
    tied |= (tags[i - 1] ^ tags[i]) < TILE_KEYS ? 3u << (i - 1) : 0;
  }
  tied &= low_mask(max(int(size - first), 0));
  uint places[ITEMS];
  EACH_ITEM places[i] = 0;
  ROLLED for (uint rest = tied; rest != 0; rest &= rest - 1) {
    uint item = findLSB(rest);
    uint place = place_among_ties(scratch[padded(first) + item], first + item);
    EACH_ITEM places[i] = i == item ? place : places[i];
  }
  barrier();
  if (tied != 0) {
    EACH_ITEM if ((tied & (1u << i)) != 0) scratch[padded(places[i])] = tags[i];
  }
  barrier();
}

void load_window(Array column, uint bytes, uint count, out uvec2 items[ITEMS]) {
  uint64_t first = start + thread();
  EACH_ITEM items[i] = uvec2(0);
  EACH_ITEM if (IS_BELOW(i, count)) items[i] = load(column, first + i * WORKGROUP, bytes).xy;
}

void store_window(Array column, uint bytes, uvec2 items[ITEMS]) {
  uint64_t first = start + thread();
  EACH_ITEM if (IS_BELOW(i, size))
      store(column, first + i * WORKGROUP, bytes, uvec4(items[i], 0, 0));
}

void permute(Array column, uint bytes, uint tags[ITEMS]) {
  uvec2 items[ITEMS];
  load_window(column, bytes, size, items);
  UNROLLED for (uint word = 0; word < 2; ++word) {
    if (4 * word < bytes) {
      barrier();
      EACH_ITEM scratch[PADDED_ITEM(i)] = items[i][word];
      barrier();
      EACH_ITEM items[i][word] = scratch[padded(tags[i] % TILE_KEYS)];
    }
  }
  store_window(column, bytes, items);
}

bool sort_window(uint64_t end) {
  uint loaded = uint(min(end - start, uint64_t(TILE_KEYS)));
  uvec2 keys[ITEMS];
  load_window(arg_keys, KEY_BYTES, loaded, keys);
  if (!choose_window(end)) {
    return false;
  }
  barrier();
  uint fullest = stage_by_bins(keys, loaded);
  if (fullest > MOST_IN_BIN) {
    return false;
  }
  sort_tags(size, fullest);
  if (HAS_PLACES && dropped != 0) {
    order_ties();
  }

  uint tags[ITEMS];
  EACH_ITEM tags[i] = scratch[PADDED_ITEM(i)];
  if (KEY_BYTES == 8 || FLOAT_KEYS != 0 || (HAS_PLACES && dropped != 0)) {
    permute(arg_keys, KEY_BYTES, tags);
  } else {
    EACH_ITEM keys[i].x =
        (((tags[i] >> PLACE_BITS) + uint(lowest)) ^ uint(arg_flip)) + uint(arg_lowest);
    store_window(arg_keys, KEY_BYTES, keys);
  }
#if PAYLOAD_BYTES != 0
  permute(arg_payload, PAYLOAD_BYTES, tags);
#endif
  return true;
}

void main() {
  if (group_index() >= arg_stretches) {
    return;
  }
  start = load_u64(arg_starts, group_index());
  uint64_t end = load_u64(arg_starts, group_index() + 1);
  ROLLED for (; start < end; start += size) {
    if (!sort_window(end)) {
      At32(arg_gave_up).value = 1;
      break;
    }
  }
}
