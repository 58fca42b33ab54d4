// Floats as fixed-point digits and back. ops/function.h says what each does.
#ifndef LIB_FIXED_POINT
#define LIB_FIXED_POINT

#include "lib/integer.glsl"
#include "lib/soft_float.glsl"

// The magnitude, with the exponent as a position.
Scaled positioned(F64 x) {
  int stored_exponent = exponent_of(x) + 1023;
  return Scaled((x.bits & (F64_MIN_NORMAL - 1)) | (stored_exponent != 0 ? F64_MIN_NORMAL : 0ul),
                max(stored_exponent, 1) - 1);
}

uint fn_last_bit(F64 x) {
  Scaled parts = positioned(x);
  return parts.mantissa == 0 ? 2098
                             : parts.exponent + highest_bit(parts.mantissa & -parts.mantissa);
}

int64_t fn_digit(F64 x, int64_t position, int64_t bits) {
  Scaled parts = positioned(x);
  int shift = int(position) - parts.exponent;
  uint64_t moved =
      shift >= 0 ? parts.mantissa >> min(shift, 63) : parts.mantissa << min(-shift, 63);
  int64_t digit = int64_t(moved & ((1ul << int(bits)) - 1));
  return is_negative(x) ? -digit : digit;
}

F64 fn_from_digit(int64_t digit, int64_t position) {
  return round_f64(is_negative(digit), Scaled(uint64_t(fn_abs(digit)), int(position) - 1074));
}

#endif
