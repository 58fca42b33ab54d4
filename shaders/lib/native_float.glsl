// The only file that uses the device's float hardware. `precise` forbids fusing and reordering.
#ifndef LIB_NATIVE_FLOAT
#define LIB_NATIVE_FLOAT

#include "lib/float_bits.glsl"

// clang-format off
#define DEFINE_NATIVE(Float, real, name, operation)                                                \
  Float name(Float a, Float b) {                                                                   \
    precise real result = native(a) operation native(b);                                           \
    return from_native(result);                                                                    \
  }

float native(F32 x) { return uintBitsToFloat(x.bits); }
F32 from_native(float x) { return F32(floatBitsToUint(x)); }
DEFINE_NATIVE(F32, float, native_add, +)
DEFINE_NATIVE(F32, float, native_mul, *)
#define native_f32(integer) from_native(float(integer))

#if HAS_F64
double native(F64 x) { return uint64BitsToDouble(x.bits); }
F64 from_native(double x) { return F64(doubleBitsToUint64(x)); }
DEFINE_NATIVE(F64, double, native_add, +)
DEFINE_NATIVE(F64, double, native_mul, *)
DEFINE_NATIVE(F64, double, native_div, /)
F64 native_sqrt(F64 x) { return from_native(sqrt(native(x))); }
F32 native_narrow(F64 x) { return from_native(float(native(x))); }
#define native_f64(integer) from_native(double(integer))
#endif
// clang-format on

#endif
