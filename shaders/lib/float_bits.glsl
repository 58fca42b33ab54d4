// Floats as bits: everything that needs no rounding, and so no float hardware.
#ifndef LIB_FLOAT_BITS
#define LIB_FLOAT_BITS

#include "lib/base.glsl"

struct F32 {
  uint bits;
};

struct F64 {
  uint64_t bits;
};

const uint F32_SIGN = 0x80000000u;
const uint F32_INFINITY = 0x7F800000u;
const uint F32_MIN_NORMAL = 0x00800000u;
const uint64_t F64_SIGN = 0x8000000000000000ul;
const uint64_t F64_INFINITY = 0x7FF0000000000000ul;
const uint64_t F64_MIN_NORMAL = 0x0010000000000000ul;
const uint64_t F64_ONE = 0x3FF0000000000000ul;
const uint64_t F64_NAN = 0x7FF8000000000000ul;

// clang-format off
#define DEFINE_FLOAT_BITS(Float, Bits, SignedBits, SIGN, INFINITY, MIN_NORMAL)                     \
  Bits magnitude(Float x) { return x.bits & ~SIGN; }                                               \
  bool is_negative(Float x) { return SignedBits(x.bits) < 0; }                                     \
  bool is_denormal(Float x) { return magnitude(x) - 1u < MIN_NORMAL - 1u; }                        \
  bool fn_is_nan(Float x) { return magnitude(x) > INFINITY; }                                      \
  Float fn_negate(Float x) { return Float(x.bits ^ SIGN); }                                        \
  Float fn_abs(Float x) { return Float(magnitude(x)); }                                            \
  Float fn_canonical(Float x) {                                                                    \
    return Float(fn_is_nan(x) ? ~SIGN : magnitude(x) == 0 ? Bits(0) : x.bits);                     \
  }                                                                                                \
  Bits fn_order_key(Float x) { return is_negative(x) ? ~x.bits : x.bits | SIGN; }                  \
  Float fn_from_order_key(Bits key) { return Float(SignedBits(key) < 0 ? key ^ SIGN : ~key); }     \
  /* Rises from 0 at -infinity to twice INFINITY at infinity. Zeros agree, and NaNs lie above. */  \
  Bits ordinal(Float x) { return is_negative(x) ? INFINITY + SIGN - x.bits : INFINITY + x.bits; }  \
  bool is_number(Float x) { return ordinal(x) <= 2u * INFINITY; }                                  \
  bool fn_eq(Float a, Float b) { return ordinal(a) == ordinal(b) && is_number(b); }                \
  bool fn_lt(Float a, Float b) { return ordinal(a) < ordinal(b) && is_number(b); }                 \
  bool fn_le(Float a, Float b) { return ordinal(a) <= ordinal(b) && is_number(b); }                \
  bool fn_ne(Float a, Float b) { return !fn_eq(a, b); }                                            \
  bool fn_gt(Float a, Float b) { return fn_lt(b, a); }                                             \
  bool fn_ge(Float a, Float b) { return fn_le(b, a); }

DEFINE_FLOAT_BITS(F32, uint, int, F32_SIGN, F32_INFINITY, F32_MIN_NORMAL)
DEFINE_FLOAT_BITS(F64, uint64_t, int64_t, F64_SIGN, F64_INFINITY, F64_MIN_NORMAL)
// clang-format on

int exponent_of(F64 x) {
  return int(magnitude(x) >> 52) - 1023;
}

F64 to_f64(F32 x) {
  uint64_t bits = uint64_t(magnitude(x)) << 29;
  if (magnitude(x) >= F32_INFINITY) {
    bits |= F64_INFINITY;
  } else if (magnitude(x) >= F32_MIN_NORMAL) {
    bits += uint64_t(1023 - 127) << 52;
  } else if (magnitude(x) != 0) {
    // Shifting the leading bit to the implicit position also adds one to the exponent.
    int shift = 23 - findMSB(magnitude(x));
    bits = (bits << shift) + (uint64_t(1023 - 127 - shift) << 52);
  }
  return F64(bits | (uint64_t(x.bits & F32_SIGN) << 32));
}

// The integer part in two's complement, if it fits 64 bits.
uint64_t truncated(F64 x) {
  int exponent = exponent_of(x);
  uint64_t whole =
      exponent < 0 ? 0ul : ((x.bits << 11) | F64_SIGN) >> (63 - clamp(exponent, 0, 63));
  return is_negative(x) ? -whole : whole;
}

uint64_t truncated(F32 x) {
  return truncated(to_f64(x));
}

F64 round_to_integer(F64 x, bool tie_goes_away_from_zero) {
  int exponent = exponent_of(x);
  if (exponent >= 52) {
    return x;
  }
  if (exponent < 0) {
    uint64_t one_half = F64_ONE - F64_MIN_NORMAL;
    bool is_one = magnitude(x) > one_half || (magnitude(x) == one_half && tie_goes_away_from_zero);
    return F64((x.bits & F64_SIGN) | (is_one ? F64_ONE : 0ul));
  }
  uint64_t unit = 1ul << (52 - exponent);
  return F64((x.bits + unit / 2 - (tie_goes_away_from_zero ? 0ul : 1ul)) & ~(unit - 1));
}

#endif
