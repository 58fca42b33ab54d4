// Crossing the C ABI: exceptions become statuses, and C values are checked and converted.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "capi/handles.h"
#include "capi/type_table.h"

namespace vc::capi {

// Call in a catch block. Records the message for vc_last_error().
VcStatus status_of_current_exception() noexcept;

template <typename Body>
VcStatus guarded(const Body& body) noexcept {
  try {
    body();
    return VC_OK;
  } catch (...) {
    return status_of_current_exception();
  }
}

template <typename T>
T& required(T* pointer, std::string_view argument) {
  if (pointer == nullptr) {
    fail(ErrorKind::InvalidArgument, "`{}` is null", argument);
  }
  return *pointer;
}

// Runs `make` and stores its result, having checked first that there is somewhere to store it.
template <typename T, typename Make>
VcStatus produce(T* out, const Make& make) noexcept {
  return guarded([&] {
    T& target = required(out, "out");
    target = make();
  });
}

template <typename T>
std::span<T> items(T* first, std::size_t count, std::string_view argument) {
  return count == 0 ? std::span<T>() : std::span<T>(&required(first, argument), count);
}

inline std::string text(const char* string, std::string_view argument) {
  return &required(string, argument);
}

// A struct that carries its size may come from a program built with a newer header.
template <typename Sized>
Sized& sized(Sized* pointer, std::string_view argument) {
  if (required(pointer, argument).size < sizeof(Sized)) {
    fail(ErrorKind::InvalidArgument, "`{}->size` is {} and must be the struct's size, {}", argument,
         pointer->size, sizeof(Sized));
  }
  return *pointer;
}

// An enumerator of the C ABI, which must be below `count`.
std::size_t choice(std::int64_t value, std::size_t count, std::string_view what);

Literal literal_from(const VcScalar& scalar);
VcScalar to_c(const Literal& literal);
Function arithmetic_from(VcArith op);
Function comparison_from(VcComparison op);
Function logic_from(VcLogic op);
KeyOrder order_from(VcOrder order);
// Null stands for the defaults.
std::vector<KeyOrder> orders_from(const VcOrder* orders, std::size_t count);
char* to_c(std::string_view string);
void describe_field(const Schema& schema, std::size_t index, const char** name, VcType* type);
std::vector<ExprPtr> exprs_from(const VcExpr* const* exprs,
                                std::size_t count,
                                std::string_view argument);
std::vector<ExprPtr> columns_from(const char* const* names,
                                  std::size_t count,
                                  std::string_view argument);

// The expressions and plans whose options have a C form.
ExprPtr aggregate_from(VcAggregate aggregate, const ExprPtr& input);
ExprPtr quantile_from(const ExprPtr& input, double quantile, VcInterpolation interpolation);
PlanPtr join_from(const PlanPtr& left,
                  const PlanPtr& right,
                  std::array<std::vector<ExprPtr>, 2> keys,
                  const VcJoinOptions* options);
ExprPtr round_from(ExprPtr input, std::int32_t decimals, VcRounding mode);
ExprPtr is_between_from(const ExprPtr& input, ExprPtr lower, ExprPtr upper, VcClosed closed);
ExprPtr is_in_from(ExprPtr input, const VcScalar* members, std::size_t count);

}  // namespace vc::capi
