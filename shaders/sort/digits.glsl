// One pass of a least-significant-digit radix sort orders the rows by up to 8 bits of their keys.
// Keys move as they are stored, so a sorted float keeps the sign of its zero and its NaN payload.
#ifndef SORT_DIGITS
#define SORT_DIGITS

#include "lib/float_bits.glsl"
#include "lib/workgroup.glsl"

#define DIGITS 256
#define TILE_KEYS (WORKGROUP * ITEMS)
#define EACH_ITEM UNROLLED for (uint i = 0; i < ITEMS; ++i)
#define ELEMENT_BYTES max(KEY_BYTES, PAYLOAD_BYTES)

// The first threads also stand for one digit each.
bool has_digit() {
  return WORKGROUP == DIGITS || thread() < DIGITS;
}

#if KEY_BYTES == 8
#define Rank uint64_t
#else
#define Rank uint
#endif

// An unsigned number that rises in the order wanted.
Rank rank_of(uvec2 stored) {
#if KEY_BYTES == 8 && FLOAT_KEYS
  Rank rank = fn_order_key(fn_canonical(F64(packUint2x32(stored))));
#elif KEY_BYTES == 8
  Rank rank = packUint2x32(stored) - arg_lowest;
#elif FLOAT_KEYS
  Rank rank = fn_order_key(fn_canonical(F32(stored.x)));
#else
  // A short signed key is loaded without its sign, and so wraps at its own width.
  Rank rank = (stored.x - uint(arg_lowest)) & low_mask(8 * KEY_BYTES);
#endif
  return rank ^ Rank(arg_flip);
}

Rank rank_at(uint64_t row) {
  return rank_of(load(arg_keys, row, KEY_BYTES).xy);
}

#ifdef arg_digit_mask
uint digit_of(uvec2 stored) {
  return uint(rank_of(stored) >> uint(arg_shift)) & uint(arg_digit_mask);
}
#endif

// Whether the keys from this row up to the next multiple of 32 are valid, a bit each.
uint validity_from(uint64_t row) {
#if HAS_NULLS
  return load(arg_validity, row / 32, 4).x >> (uint(row) % 32);
#else
  return ~0u;
#endif
}

// For a tile that starts within the keys.
uint tile_size(uint64_t tile) {
  return uint(min(arg_rows - tile * TILE_KEYS, uint64_t(TILE_KEYS)));
}

#endif
