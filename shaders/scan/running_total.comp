// Running totals of a column, a tile for each workgroup. It runs twice: first it writes each tile's
// total, and once those have been scanned too, each row's. The order of additions is fixed.
#include "lib/float.glsl"
#include "lib/integer.glsl"
#include "lib/subgroup.glsl"

#define EACH_ITEM UNROLLED for (uint i = 0; i < ITEMS; ++i)

shared uint64_t totals[WORKGROUP];

uint64_t add(uint64_t a, uint64_t b) {
#if ADDS_FLOATS
  return fn_add(F64(a), F64(b)).bits;
#else
  return a + b;
#endif
}

// A thread's rows are consecutive. Those past the end are 0.
void load_items(uint64_t first, out uint64_t items[ITEMS]) {
  const uint count = INPUT_BYTES == 0 ? ITEMS : 16 / max(INPUT_BYTES, 1);
  uvec4 loaded = uvec4(0);
  EACH_ITEM {
    if (i % count == 0 && first + i < arg_rows) {
      loaded = load(arg_input, first / count + i / count, INPUT_BYTES == 0 ? ITEMS / 8 : 16);
    }
#if INPUT_BYTES == 0
    uint64_t value = (loaded.x >> i) & 1u;
#elif EXTENDS_SIGN
    uint64_t value =
        uint64_t(wrap_signed(int(element_of(loaded, i % count, INPUT_BYTES).x), 8 * INPUT_BYTES));
#else
    uint64_t value = packUint2x32(element_of(loaded, i % count, INPUT_BYTES)) + arg_input_base;
#endif
    items[i] = first + i < arg_rows ? value : 0;
  }
}

void store_items(uint64_t first, uint64_t items[ITEMS]) {
  const uint count = 16 / OUTPUT_BYTES;
  uvec4 pack = uvec4(0);
  EACH_ITEM {
    uvec2 halves = unpackUint2x32(items[i] - arg_output_base);
    uint offset = i % count * OUTPUT_BYTES;
    pack[offset / 4] |= (halves.x & low_mask(8 * OUTPUT_BYTES)) << (offset % 4 * 8);
    pack[(offset / 4 + 1) % 4] |= OUTPUT_BYTES == 8 ? halves.y : 0;
    if (i % count == count - 1) {
      if (first + i / count * count < arg_rows) {
        store(arg_output, first / count + i / count, 16, pack);
      }
      pack = uvec4(0);
    }
  }
}

void main() {
  uint64_t tile = group_index();
  if (tile * WORKGROUP * ITEMS >= arg_rows) {
    return;
  }
  uint64_t first = (tile * WORKGROUP + thread()) * ITEMS;
  uint64_t items[ITEMS];
  load_items(first, items);
  UNROLLED for (uint i = 1; i < ITEMS; ++i) {
    items[i] = add(items[i - 1], items[i]);
  }
  uint64_t total = items[ITEMS - 1];
  totals[thread()] = total;
  ROLLED for (uint distance = 1; distance < WORKGROUP; distance *= 2) {
    barrier();
    total = thread() >= distance ? add(totals[(thread() - distance) % WORKGROUP], total) : total;
    barrier();
    totals[thread()] = total;
  }
  barrier();
#if WRITES_ROWS
  uint64_t earlier_tiles = load_u64(arg_tile_totals, max(tile, 1) - 1);
  uint64_t before =
      add(tile == 0 ? 0 : earlier_tiles, thread() == 0 ? 0 : totals[(thread() - 1) % WORKGROUP]);
  EACH_ITEM items[i] = add(before, items[i]);
  store_items(first, items);
#else
  if (thread() == WORKGROUP - 1) {
    store_u64(arg_output, tile, total);
  }
#endif
}
