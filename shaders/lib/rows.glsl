// How a generated kernel sees its rows.
//
// A subgroup takes a tile of rows at a time. Each thread holds PACKS packs of PACK consecutive
// rows, and neighbouring threads hold neighbouring packs, so that loads are wide and contiguous.
// A value is an array over the thread's ROWS rows. Booleans, validity and liveness are masks of
// one bit a row.
#ifndef LIB_ROWS
#define LIB_ROWS

#include "lib/fixed_point.glsl"
#include "lib/float.glsl"
#include "lib/hash.glsl"
#include "lib/integer.glsl"
#include "lib/status.glsl"
#include "lib/subgroup.glsl"

#define ROWS (PACK * PACKS)
#define TILE_ROWS (LANES * ROWS)
#define EACH_ROW UNROLLED for (uint r = 0; r < ROWS; ++r)
#define EACH_PACK UNROLLED for (uint p = 0; p < PACKS; ++p)
#define EACH_IN_PACK UNROLLED for (uint i = 0; i < PACK; ++i)

// EACH_ROW for generated code. Long kernels have two rows a thread, and are spared the loops, which
// drivers unroll in quadratic time.
#if ROWS == 2
// clang-format off
#define EACH(statement) { const uint r = 0; statement; } { const uint r = 1; statement; }
// clang-format on
#else
#define EACH(statement) EACH_ROW statement
#endif

// The batch is rows [first, end), counted from source row arg_origin, which is a multiple of 32.
#define BATCH_FIRST uint(arg_bounds)
#define BATCH_END uint(arg_bounds >> 32)
#define BATCH_TILES ((BATCH_END + TILE_ROWS - 1) / TILE_ROWS)

// The number of a record in a table.
#if WIDE_SLOTS
#define Slot uint64_t
#else
#define Slot uint
#endif

uint first_pack;  // This thread's, counted from the origin.
uint live;        // The rows that are in the batch and have passed every filter so far.

// Counted from the origin.
uint row_number(uint r) {
  return (first_pack + r / PACK * LANES) * PACK + r % PACK;
}

bool is_set(uint mask, uint r) {
  return (mask & (1u << r)) != 0;
}

uint pack_bits(uint mask, uint p) {
  return (mask >> (p * PACK)) & low_mask(PACK);
}

void enter_tile(uint tile) {
  first_pack = tile * (LANES * PACKS) + lane();
  live = low_mask(ROWS);
  if (tile * TILE_ROWS < BATCH_FIRST || (tile + 1) * TILE_ROWS > BATCH_END) {
    live = 0;
    EACH_PACK {
      int row = int(row_number(p * PACK));
      uint before_first = low_mask(clamp(int(BATCH_FIRST) - row, 0, PACK));
      uint before_end = low_mask(clamp(int(BATCH_END) - row, 0, PACK));
      live |= (before_end & ~before_first) << (p * PACK);
    }
  }
}

uint64_t source_pack(uint p) {
  return arg_origin / PACK + first_pack + uint64_t(p * LANES);
}

// Late loading: a pack with no live row is not read.
void load_rows(Array column, uint width, out uint64_t rows[ROWS]) {
  EACH_PACK {
    uvec4 first_half = uvec4(0);
    uvec4 second_half = uvec4(0);
    if (pack_bits(live, p) != 0) {
      if (PACK * width <= 16) {
        first_half = load(column, source_pack(p), PACK * width);
      } else {
        first_half = load(column, source_pack(p) * 2, 16);
        second_half = load(column, source_pack(p) * 2 + 1, 16);
      }
    }
    EACH_IN_PACK {
      uvec4 loaded = i * width < 16 ? first_half : second_half;
      rows[p * PACK + i] = packUint2x32(element_of(loaded, i % (16 / width), width));
    }
  }
}

uint load_bits(Array bitmap) {
  uint mask = 0;
  EACH_PACK {
    // Written so that all packs share one address and one shift, where they are whole words apart.
    uint apart = p * LANES * PACK;
    uint row = first_pack * PACK + apart % 32;
    uint word = 0;
    if (pack_bits(live, p) != 0) {
      word = load(bitmap, arg_origin / 32 + row / 32 + uint64_t(apart / 32), 4).x;
    }
    mask |= ((word >> (row % 32)) & low_mask(PACK)) << (p * PACK);
  }
  return mask;
}

// Random access. Rows that are not wanted may have any index.
uint64_t fetch(Array column, uint width, bool wanted, uint64_t row) {
  uvec4 element = uvec4(0);
  if (wanted) {
    element = load(column, row, width);
  }
  return packUint2x32(element.xy);
}

bool fetch_bit(Array bitmap, bool wanted, uint64_t row) {
  return is_set(uint(fetch(bitmap, 4, wanted, row / 32)), uint(row) % 32);
}

// Binary search for the last member that is not above the key.
bool in_set(Array sorted_keys, uint count, uint64_t key) {
  uint candidate = 0;
  ROLLED for (uint remaining = count; remaining > 1; remaining -= remaining / 2) {
    uint probe = candidate + remaining / 2;
    candidate = load_u64(sorted_keys, probe) <= key ? probe : candidate;
  }
  return count != 0 && load_u64(sorted_keys, candidate) == key;
}

// Reports the first live row in `failed`, and drops them all so that they can do no harm.
void check_rows(uint check, uint failed) {
  if ((failed & live) != 0) {
    report_failure(check, row_number(findLSB(failed & live)));
  }
  live &= ~failed;
}

#endif
