// Integer functions, for each of the four register types. None is undefined for any input, because
// every slot is computed, those under nulls too.
#ifndef LIB_INTEGER
#define LIB_INTEGER

#include "lib/base.glsl"

// clang-format off
bool is_negative(int a) { return a < 0; }
bool is_negative(uint a) { return false; }
// Lavapipe 22 takes `a < 0` to be false if `a` was widened from 32 bits.
bool is_negative(int64_t a) { return unpackInt2x32(a).y < 0; }
bool is_negative(uint64_t a) { return false; }

#define DEFINE_INTEGER(T, IS_SIGNED)                                                               \
  T fn_add(T a, T b) { return a + b; }                                                             \
  T fn_sub(T a, T b) { return a - b; }                                                             \
  T fn_mul(T a, T b) { return a * b; }                                                             \
  T fn_negate(T a) { return T(0) - a; }                                                            \
  T fn_abs(T a) { return is_negative(a) ? T(0) - a : a; }                                          \
  bool fn_eq(T a, T b) { return a == b; }                                                          \
  bool fn_ne(T a, T b) { return a != b; }                                                          \
  bool fn_lt(T a, T b) { return a < b; }                                                           \
  bool fn_le(T a, T b) { return a <= b; }                                                          \
  bool fn_gt(T a, T b) { return a > b; }                                                           \
  bool fn_ge(T a, T b) { return a >= b; }                                                          \
  /* Dividing by 0, or MIN by -1, is undefined. So is % on negative operands. */                   \
  T quotient(T a, T b) {                                                                           \
    bool negates = IS_SIGNED && b == T(-1);                                                        \
    T result = a / (negates || b == 0 ? T(1) : b);                                                 \
    return negates ? T(0) - a : result;                                                            \
  }                                                                                                \
  T fn_rem(T a, T b) { return a - b * quotient(a, b); }                                            \
  T fn_floor_div(T a, T b) {                                                                       \
    T remainder = fn_rem(a, b);                                                                    \
    return quotient(a, b) - T(remainder != 0 && is_negative(remainder) != is_negative(b));         \
  }                                                                                                \
  T fn_mod(T a, T b) { return a - b * fn_floor_div(a, b); }

DEFINE_INTEGER(int, true)
DEFINE_INTEGER(uint, false)
DEFINE_INTEGER(int64_t, true)
DEFINE_INTEGER(uint64_t, false)
// clang-format on

int fn_compare_mixed(uint64_t a, int64_t b) {
  return is_negative(b) || a > uint64_t(b) ? 1 : a == uint64_t(b) ? 0 : -1;
}

int64_t fn_shift_right(int64_t a, int64_t bits) {
  return a >> int(bits);
}

uint64_t fn_shift_right(uint64_t a, uint64_t bits) {
  return a >> int(bits);
}

// Wrapping at the width of an 8- or 16-bit type.
int wrap_signed(int value, int bits) {
  return bitfieldExtract(value, 0, bits);
}

int wrap_unsigned(int value, int bits) {
  return value & int(low_mask(bits));
}

#endif
