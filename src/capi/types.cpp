#include "capi/boundary.h"

using vc::Scalar;
using vc::Type;
using vc::capi::to_c;

const char* vc_version() {
  return VC_VERSION;
}

const char* vc_type_name(VcType type) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the names are string literals.
  return type >= 0 && type < vc::kTypeCount ? vc::type_name(static_cast<Type>(type)).data()
                                            : nullptr;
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

VcScalar vc_null() {
  return to_c(Scalar::null(Type::Null));
}

void vc_free_string(char* text) {  // NOLINT(readability-non-const-parameter): as free() has it.
  delete[] text;
}
