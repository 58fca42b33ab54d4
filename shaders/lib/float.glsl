// Float arithmetic with the same bits on every device. Each operation runs on the hardware where
// the probe found that exact, and in integers elsewhere. The probe's findings are the macros
// F32_ARITHMETIC, F32_DENORMALS, F64_ARITHMETIC, F64_DIVISION and F64_DENORMALS.
#ifndef LIB_FLOAT
#define LIB_FLOAT

#include "lib/integer.glsl"
#include "lib/native_float.glsl"
#include "lib/soft_float.glsl"

// Whether hardware that flushes denormals may have changed a result. A denormal is too small to
// move a sum with anything larger, and larger operands never cancel to a denormal.
bool sum_may_be_flushed(F32 a, F32 b) {
  return F32_DENORMALS == 0 && max(magnitude(a), magnitude(b)) - 1 < 27 * F32_MIN_NORMAL;
}

bool sum_may_be_flushed(F64 a, F64 b) {
  return F64_DENORMALS == 0 && max(magnitude(a), magnitude(b)) - 1 < 56 * F64_MIN_NORMAL;
}

bool product_may_be_flushed(F32 a, F32 b, F32 result) {
  return F32_DENORMALS == 0 &&
         (is_denormal(a) || is_denormal(b) ||
          (magnitude(result) <= F32_MIN_NORMAL && min(magnitude(a), magnitude(b)) != 0));
}

bool product_may_be_flushed(F64 a, F64 b, F64 result) {
  return F64_DENORMALS == 0 &&
         (is_denormal(a) || is_denormal(b) ||
          (magnitude(result) <= F64_MIN_NORMAL && min(magnitude(a), magnitude(b)) != 0));
}

F64 fn_add(F64 a, F64 b) {
#if F64_ARITHMETIC
  if (!sum_may_be_flushed(a, b)) {
    return native_add(a, b);
  }
#endif
  return soft_add(a, b);
}

F64 fn_mul(F64 a, F64 b) {
#if F64_ARITHMETIC
  F64 result = native_mul(a, b);
  if (!product_may_be_flushed(a, b, result)) {
    return result;
  }
#endif
  return soft_mul(a, b);
}

F64 fn_div(F64 a, F64 b) {
#if F64_DIVISION
  F64 result = native_div(a, b);
  if (!product_may_be_flushed(a, b, result)) {
    return result;
  }
#endif
  return soft_div(a, b);
}

F64 fn_sqrt(F64 a) {
#if F64_DIVISION
  if (F64_DENORMALS != 0 || !is_denormal(a)) {
    return native_sqrt(a);
  }
#endif
  return soft_sqrt(a);
}

F64 fn_sub(F64 a, F64 b) {
  return fn_add(a, fn_negate(b));
}

F64 fn_rem(F64 a, F64 b) {
  return soft_rem(a, b);
}

bool rounds_past_remainder(F64 remainder, F64 divisor) {
  return magnitude(remainder) != 0 && is_negative(remainder) != is_negative(divisor);
}

F64 fn_mod(F64 a, F64 b) {
  F64 remainder = fn_rem(a, b);
  if (rounds_past_remainder(remainder, b)) {
    return fn_add(remainder, b);
  }
  return F64(magnitude(remainder) | (b.bits & F64_SIGN));
}

// Taking the remainder away first keeps the quotient consistent with mod: 1 // 0.1 is 9.
F64 fn_floor_div(F64 a, F64 b) {
  F64 remainder = F64(magnitude(b) == 0 ? 0ul : fn_rem(a, b).bits);
  F64 quotient = fn_div(fn_sub(a, remainder), b);
  if (rounds_past_remainder(remainder, b)) {
    quotient = fn_sub(quotient, F64(F64_ONE));
  }
  if (magnitude(quotient) == 0) {
    return F64((a.bits ^ b.bits) & F64_SIGN);
  }
  return round_to_integer(quotient, is_negative(quotient));
}

F64 fn_round(F64 a) {
  return round_to_integer(a, (truncated(a) & 1ul) != 0);
}

F64 fn_round_away(F64 a) {
  return round_to_integer(a, true);
}

F32 to_f32(F64 x) {
#if F64_ARITHMETIC
  if (exponent_of(x) >= -126 || magnitude(x) == 0) {
    return native_narrow(x);
  }
#endif
  return soft_narrow(x);
}

// An f64 has more than twice the digits of an f32, so rounding twice gives the same result as once.
F32 fn_add(F32 a, F32 b) {
  if (F32_ARITHMETIC != 0 && !sum_may_be_flushed(a, b)) {
    return native_add(a, b);
  }
  return to_f32(fn_add(to_f64(a), to_f64(b)));
}

F32 fn_mul(F32 a, F32 b) {
  F32 result = native_mul(a, b);
  if (F32_ARITHMETIC != 0 && !product_may_be_flushed(a, b, result)) {
    return result;
  }
  return to_f32(fn_mul(to_f64(a), to_f64(b)));
}

F32 fn_sub(F32 a, F32 b) {
  return fn_add(a, fn_negate(b));
}

// clang-format off
#define UNARY_THROUGH_F64(name) F32 name(F32 a) { return to_f32(name(to_f64(a))); }
#define BINARY_THROUGH_F64(name) F32 name(F32 a, F32 b) { return to_f32(name(to_f64(a), to_f64(b))); }
UNARY_THROUGH_F64(fn_sqrt)
UNARY_THROUGH_F64(fn_round)
UNARY_THROUGH_F64(fn_round_away)
BINARY_THROUGH_F64(fn_div)
BINARY_THROUGH_F64(fn_rem)
BINARY_THROUGH_F64(fn_mod)
BINARY_THROUGH_F64(fn_floor_div)

#if F64_ARITHMETIC
#define INTEGER_TO_F64(x) native_f64(x)
#else
#define INTEGER_TO_F64(x) round_f64(is_negative(x), unsigned_part(x))
#endif

#define DEFINE_INTEGER_TO_FLOAT(Integer, HAS_NATIVE_F32)                                           \
  Scaled unsigned_part(Integer x) {                                                                \
    return Scaled(is_negative(x) ? -uint64_t(x) : uint64_t(x), 0);                                 \
  }                                                                                                \
  F64 to_f64(Integer x) { return INTEGER_TO_F64(x); }                                              \
  F32 to_f32(Integer x) {                                                                          \
    if (HAS_NATIVE_F32 != 0) { return native_f32(x); }                                             \
    return round_f32(is_negative(x), unsigned_part(x));                                            \
  }
DEFINE_INTEGER_TO_FLOAT(int, F32_ARITHMETIC)
DEFINE_INTEGER_TO_FLOAT(uint, F32_ARITHMETIC)
// Drivers convert 64-bit integers by halves or through f64, and may round twice.
DEFINE_INTEGER_TO_FLOAT(int64_t, 0)
DEFINE_INTEGER_TO_FLOAT(uint64_t, 0)
// clang-format on

#endif
