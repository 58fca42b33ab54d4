// Correctly rounded f64 arithmetic in integers, for whatever the device's own gets wrong or lacks.
#ifndef LIB_SOFT_FLOAT
#define LIB_SOFT_FLOAT

#include "lib/float_bits.glsl"

// The magnitude mantissa * 2^exponent.
struct Scaled {
  uint64_t mantissa;
  int exponent;
};

int highest_bit(uint64_t word) {
  uvec2 halves = unpackUint2x32(word);
  return halves.y != 0 ? 32 + findMSB(halves.y) : findMSB(halves.x);
}

// For a finite x other than 0. The mantissa's highest bit is bit 52.
Scaled scaled(F64 x) {
  uint64_t fraction = x.bits & (F64_MIN_NORMAL - 1);
  if (magnitude(x) >= F64_MIN_NORMAL) {
    return Scaled(fraction | F64_MIN_NORMAL, exponent_of(x) - 52);
  }
  int shift = 52 - highest_bit(fraction);
  return Scaled(fraction << shift, -1074 - shift);
}

// The bits of the nearest float, ties to even. A caller that dropped anything sets the mantissa's
// lowest bit, and keeps it at least two places below the result's last.
uint64_t round_magnitude(Scaled x, int fraction_bits, int bias) {
  int top = highest_bit(x.mantissa);
  int biased = x.exponent + top + bias;
  int dropped = 63 - fraction_bits + max(1 - biased, 0);
  if (x.mantissa == 0 || dropped > 64) {
    return 0ul;
  }
  if (biased > 2 * bias) {
    return uint64_t(2 * bias + 1) << fraction_bits;
  }
  uint64_t aligned = x.mantissa << (63 - top);
  uint64_t kept = (aligned >> 1) >> (dropped - 1);
  uint64_t rest = aligned << (64 - dropped);
  kept += rest > F64_SIGN - (kept & 1ul) ? 1ul : 0ul;
  // The implicit bit, and any carry out of the mantissa, add to the exponent.
  return (uint64_t(max(biased, 1) - 1) << fraction_bits) + kept;
}

F64 round_f64(bool negative, Scaled x) {
  return F64(round_magnitude(x, 52, 1023) | (negative ? F64_SIGN : 0ul));
}

F32 round_f32(bool negative, Scaled x) {
  return F32(uint(round_magnitude(x, 23, 127)) | (negative ? F32_SIGN : 0u));
}

bool is_zero_or_not_finite(F64 x) {
  return magnitude(x) - 1 >= F64_INFINITY - 1;
}

F32 soft_narrow(F64 x) {
  if (is_zero_or_not_finite(x)) {
    uint special = fn_is_nan(x) ? 0x7FC00000u : magnitude(x) == 0 ? 0u : F32_INFINITY;
    return F32(special | (is_negative(x) ? F32_SIGN : 0u));
  }
  return round_f32(is_negative(x), scaled(x));
}

F64 soft_add(F64 a, F64 b) {
  bool swap = magnitude(a) < magnitude(b);
  F64 large = F64(swap ? b.bits : a.bits);
  F64 small = F64(swap ? a.bits : b.bits);
  if ((a.bits ^ b.bits) == F64_SIGN) {
    return F64(magnitude(a) >= F64_INFINITY ? F64_NAN : 0ul);
  }
  if (magnitude(large) >= F64_INFINITY || magnitude(small) == 0) {
    return large;
  }
  Scaled x = scaled(large);
  Scaled y = scaled(small);
  int gap = min(x.exponent - y.exponent, 63);
  uint64_t addend = (y.mantissa << 9) >> gap;
  addend |= (addend << gap) != (y.mantissa << 9) ? 1ul : 0ul;
  uint64_t sum = (x.mantissa << 9) + (is_negative(a) == is_negative(b) ? addend : -addend);
  return round_f64(is_negative(large), Scaled(sum, x.exponent - 9));
}

F64 soft_mul(F64 a, F64 b) {
  uint64_t sign = (a.bits ^ b.bits) & F64_SIGN;
  if (is_zero_or_not_finite(a) || is_zero_or_not_finite(b)) {
    uint64_t larger = max(magnitude(a), magnitude(b));
    bool has_zero = min(magnitude(a), magnitude(b)) == 0;
    return F64(larger < F64_INFINITY ? sign : has_zero ? F64_NAN : larger | sign);
  }
  Scaled x = scaled(a);
  Scaled y = scaled(b);
  u64vec2 p = u64vec2(unpackUint2x32(x.mantissa));
  u64vec2 q = u64vec2(unpackUint2x32(y.mantissa));
  uint64_t low = p.x * q.x;
  uint64_t middle = p.x * q.y + p.y * q.x + (low >> 32);
  // The 106-bit product without its lowest 42 bits.
  uint64_t product = ((p.y * q.y) << 22) + (middle >> 10);
  product |= (uint(middle) & 1023u) != 0 || uint(low) != 0 ? 1ul : 0ul;
  return round_f64(sign != 0, Scaled(product, x.exponent + y.exponent + 42));
}

F64 soft_div(F64 a, F64 b) {
  uint64_t sign = (a.bits ^ b.bits) & F64_SIGN;
  if (is_zero_or_not_finite(a) || is_zero_or_not_finite(b)) {
    if (fn_is_nan(a) || fn_is_nan(b) || magnitude(a) == magnitude(b)) {
      return F64(F64_NAN);
    }
    return F64(sign | (magnitude(a) > magnitude(b) ? F64_INFINITY : 0ul));
  }
  Scaled x = scaled(a);
  Scaled y = scaled(b);
  uint64_t quotient = 0;
  uint64_t remainder = x.mantissa;
  ROLLED for (int bit = 0; bit < 57; ++bit) {
    bool fits = remainder >= y.mantissa;
    quotient = quotient * 2 + (fits ? 1ul : 0ul);
    remainder = (remainder - (fits ? y.mantissa : 0ul)) * 2;
  }
  quotient |= remainder != 0 ? 1ul : 0ul;
  return round_f64(sign != 0, Scaled(quotient, x.exponent - y.exponent - 56));
}

F64 soft_sqrt(F64 a) {
  if (is_zero_or_not_finite(a) || is_negative(a)) {
    return F64(is_negative(a) && magnitude(a) != 0 ? F64_NAN : a.bits);
  }
  Scaled x = scaled(a);
  int odd = x.exponent & 1;
  // Two bits of the radicand a step, from the top of the word: 27 pairs, and then 29 of zeros.
  uint64_t radicand = x.mantissa << (10 + odd);
  uint64_t root = 0;
  uint64_t remainder = 0;
  ROLLED for (int bit = 0; bit < 56; ++bit) {
    remainder = remainder * 4 + (radicand >> 62);
    radicand <<= 2;
    bool fits = remainder > root * 4;
    remainder -= fits ? root * 4 + 1 : 0ul;
    root = root * 2 + (fits ? 1ul : 0ul);
  }
  root |= remainder != 0 ? 1ul : 0ul;
  return round_f64(false, Scaled(root, ((x.exponent - odd) >> 1) - 29));
}

// C's fmod, which is always exact.
F64 soft_rem(F64 a, F64 b) {
  if (magnitude(a) >= F64_INFINITY || fn_is_nan(b) || magnitude(b) == 0) {
    return F64(F64_NAN);
  }
  if (magnitude(a) < magnitude(b)) {
    return a;
  }
  Scaled x = scaled(a);
  Scaled y = scaled(b);
  // Eleven bits are free above a mantissa.
  ROLLED for (int gap = x.exponent - y.exponent; gap >= 0; gap -= 11) {
    x.mantissa = (x.mantissa << min(gap, 11)) % y.mantissa;
  }
  return round_f64(is_negative(a), Scaled(x.mantissa, y.exponent));
}

#endif
