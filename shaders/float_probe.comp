// Runs the device's float operations on sample operands, for the host to compare with its own.
#include "lib/native_float.glsl"

void put(uint operation, uint64_t bits) {
  store_u64(arg_results, gl_GlobalInvocationID.x * OPERATIONS + operation, bits);
}

void main() {
  uint first = gl_GlobalInvocationID.x * 3;
  uvec2 singles = load(arg_operands, first + 2, 8).xy;
  put(ADD_F32, native_add(F32(singles.x), F32(singles.y)).bits);
  put(MUL_F32, native_mul(F32(singles.x), F32(singles.y)).bits);
  put(INT_TO_F32, native_f32(int(singles.x)).bits);
  put(UINT_TO_F32, native_f32(singles.y).bits);
#if HAS_F64
  F64 a = F64(load_u64(arg_operands, first));
  F64 b = F64(load_u64(arg_operands, first + 1));
  put(ADD_F64, native_add(a, b).bits);
  put(MUL_F64, native_mul(a, b).bits);
  put(INT_TO_F64, native_f64(int64_t(a.bits)).bits);
  put(UINT_TO_F64, native_f64(b.bits).bits);
  put(NARROW_F64, native_narrow(a).bits);
  put(DIV_F64, native_div(a, b).bits);
  put(SQRT_F64, native_sqrt(a).bits);
#endif
}
