// Hashing, and the form in which tables hold words. See ops/hash.h.
#ifndef LIB_HASH
#define LIB_HASH

#include "lib/base.glsl"

uint64_t fn_mix(uint64_t word) {
  word *= FIRST_MIXER;
  word = (word ^ (word >> 32)) * SECOND_MIXER;
  return word ^ (word >> 32);
}

// One of `count` places, by the hash's highest bits.
uint64_t home_of(uint64_t hash, uint64_t count) {
  uvec2 h = unpackUint2x32(ZERO_HASH != 0 ? 0ul : hash);
  uvec2 n = unpackUint2x32(count);
  return uint64_t(h.y) * n.y + (uint64_t(h.y) * n.x >> 32) + (uint64_t(h.x) * n.y >> 32);
}

// A word as one or two 32-bit pieces, of which none is 0: its digits in base 2^32 - 1, plus one.
uvec2 to_pieces(uint64_t word, uint bytes) {
  uvec2 halves = unpackUint2x32(word);
  if (bytes < 8) {
    return uvec2(halves.x + 1, 0);
  }
  uint sum = halves.x + halves.y;
  uint carry = uint(sum < halves.x || sum == ~0u);
  return uvec2(sum + carry + 1, halves.y + carry + 1);
}

uint64_t from_pieces(uvec2 pieces, uint bytes) {
  return bytes < 8 ? uint64_t(pieces.x - 1) : packUint2x32(pieces) - (1ul << 32) - pieces.y;
}

#endif
