#include "capi/boundary.h"

using vc::Scalar;
using vc::Type;
using vc::capi::to_c;

const char* vc_version() {
  return VC_VERSION;
}

VcScalar vc_int(int64_t value) {
  return to_c(Scalar::of_integer(Type::Int64, value));
}

VcScalar vc_uint(uint64_t value) {
  return to_c(Scalar::of_integer(Type::UInt64, value));
}

VcScalar vc_float(double value) {
  return to_c(Scalar::of_real(Type::Float64, value));
}

VcScalar vc_bool(bool value) {
  return to_c(Scalar::of_bool(value));
}

VcScalar vc_date(int32_t days) {
  return to_c(Scalar::of_integer(Type::Date, days));
}

VcScalar vc_string(const char* data, size_t size) {
  return {.type = VC_STRING, .is_valid = true, .value = {.s = {.data = data, .size = size}}};
}

VcScalar vc_units(VcType type, int64_t units) {
  return {.type = type,
          .is_valid = true,
          .value = {.d = {.low = static_cast<uint64_t>(units), .high = units < 0 ? -1 : 0}}};
}

VcScalar vc_null() {
  return to_c(Scalar::null(Type::Null));
}

void vc_free_string(char* text) {  // NOLINT(readability-non-const-parameter): as free() has it.
  delete[] text;
}
