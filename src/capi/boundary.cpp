#include "capi/boundary.h"

#include <algorithm>
#include <array>
#include <utility>

#include "plan/formulas.h"
#include "plan/join_plan.h"

namespace vc::capi {
namespace {

static_assert(static_cast<int>(ErrorKind::Interrupted) + 1 == VC_ERROR_INTERRUPTED);
static_assert(static_cast<int>(Aggregate::NUnique) == VC_N_UNIQUE);
static_assert(static_cast<int>(Interpolation::Linear) == VC_LINEAR);
static_assert(static_cast<int>(Rounding::TowardZero) == VC_TOWARD_ZERO);
static_assert(static_cast<int>(Keep::None) == VC_KEEP_NONE);
static_assert(static_cast<int>(JoinKind::Cross) == VC_JOIN_CROSS);

// Of fixed size, so that running out of memory can be reported too.
thread_local std::array<char, 4096> last_error{};
thread_local std::string last_text;

VcStatus record(ErrorKind kind, std::string_view message) {
  std::size_t length = std::min(message.size(), last_error.size() - 1);
  // Do not cut a UTF-8 sequence in two.
  while (length < message.size() && length > 0 && (message[length] & 0xC0) == 0x80) {
    --length;
  }
  *std::copy_n(message.begin(), length, last_error.begin()) = '\0';
  return static_cast<VcStatus>(kind) + 1;
}

// A C enumeration of functions lists them from `first` to `last` in the order of Function.
Function function_from(std::int32_t op, Function first, Function last, std::string_view what) {
  const auto start = static_cast<std::size_t>(first);
  return static_cast<Function>(start +
                               choice(op, static_cast<std::size_t>(last) - start + 1, what));
}

}  // namespace

VcStatus status_of_current_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return record(error.kind(), error.what());
  } catch (const std::bad_alloc&) {
    return record(ErrorKind::OutOfMemory, "out of host memory");
  } catch (const std::exception& error) {
    return record(ErrorKind::Internal, error.what());
  } catch (...) {
    return record(ErrorKind::Internal, "an unknown exception");
  }
}

std::size_t choice(std::int64_t value, std::size_t count, std::string_view what) {
  if (value < 0 || std::cmp_greater_equal(value, count)) {
    fail(ErrorKind::InvalidArgument, "{} is not a valid {}", value, what);
  }
  return static_cast<std::size_t>(value);
}

Literal literal_from(const VcScalar& scalar) {
  const DataType& type = type_from(scalar.type);
  if (!scalar.is_valid || type == Type::Null) {
    return Literal::null(type);
  }
  if (type.is_float()) {
    return Scalar::of_real(type.primitive, scalar.value.f);
  }
  if (type.is_text()) {
    const std::span<const char> bytes =
        items(scalar.value.s.data, scalar.value.s.size, "value.s.data");
    return Literal::of_text(type.kind, {bytes.begin(), bytes.end()});
  }
  Int128 value = is_unsigned(type.primitive) ? Int128{scalar.value.u} : Int128{scalar.value.i};
  value = type.is_decimal() ? (Int128{scalar.value.d.high} << 64) + scalar.value.d.low : value;
  if (!type.range().contains(value)) {
    fail(ErrorKind::Overflow, "the scalar {} does not fit its type, {}", value, type);
  }
  return Literal::of_units(type, value);
}

VcScalar to_c(const Literal& literal) {
  VcScalar result{.type = to_c(literal.type), .is_valid = literal.scalar.valid, .value = {}};
  if (literal.type.is_float()) {
    result.value.f = literal.scalar.real;
  } else if (literal.type.is_text() && literal.scalar.valid) {
    last_text = literal.text;
    result.value.s = {.data = last_text.c_str(), .size = last_text.size()};
  } else if (literal.type.is_decimal()) {
    result.value.d = {.low = literal.scalar.bits(),
                      .high = static_cast<std::int64_t>(literal.scalar.integer >> 64)};
  } else {
    result.value.u = literal.scalar.bits();
  }
  return result;
}

Function arithmetic_from(VcArith op) {
  return function_from(op, Function::Add, Function::FloorDivide, "VcArith");
}

Function comparison_from(VcComparison op) {
  return function_from(op, Function::Equal, Function::GreaterEqual, "VcComparison");
}

Function logic_from(VcLogic op) {
  return function_from(op, Function::And, Function::Xor, "VcLogic");
}

KeyOrder order_from(VcOrder order) {
  choice(order, (VC_DESCENDING | VC_NULLS_FIRST) + 1, "VcOrder");
  return {.descending = (order & VC_DESCENDING) != 0, .nulls_last = (order & VC_NULLS_FIRST) == 0};
}

std::vector<KeyOrder> orders_from(const VcOrder* orders, std::size_t count) {
  std::vector<KeyOrder> result(count);
  for (std::size_t i = 0; orders != nullptr && i < count; ++i) {
    result[i] = order_from(orders[i]);
  }
  return result;
}

char* to_c(std::string_view string) {
  auto* copy = new char[string.size() + 1];
  *std::ranges::copy(string, copy).out = '\0';
  return copy;
}

void describe_field(const Schema& schema, std::size_t index, const char** name, VcType* type) {
  required(name, "name");
  required(type, "type");
  if (index >= schema.fields.size()) {
    fail(ErrorKind::IndexOutOfRange, "there is no column {} among {}", index, schema.fields.size());
  }
  *name = schema.fields[index].name.c_str();
  *type = to_c(schema.fields[index].type);
}

std::vector<ExprPtr> exprs_from(const VcExpr* const* exprs,
                                std::size_t count,
                                std::string_view argument) {
  std::vector<ExprPtr> result;
  for (const VcExpr* expr : items(exprs, count, argument)) {
    result.push_back(live(expr, argument).expr);
  }
  return result;
}

std::vector<ExprPtr> columns_from(const char* const* names,
                                  std::size_t count,
                                  std::string_view argument) {
  std::vector<ExprPtr> result;
  for (const char* name : items(names, count, argument)) {
    result.push_back(column_expr(text(name, argument)));
  }
  return result;
}

ExprPtr aggregate_from(VcAggregate aggregate, const ExprPtr& input) {
  if (choice(aggregate, VC_CORR + 1, "VcAggregate") <= VC_N_UNIQUE) {
    return aggregate_expr(static_cast<Aggregate>(aggregate), input);
  }
  if (aggregate > VC_MEDIAN) {
    fail(ErrorKind::InvalidArgument,
         "a quantile or a correlation needs more arguments: use vc_expr_quantile, vc_expr_corr or "
         "a VcAggregation");
  }
  required(input.get(), "input");
  if (aggregate == VC_MEDIAN) {
    return median_expr(input);
  }
  return aggregate == VC_VAR ? variance_expr(input, 1) : standard_deviation_expr(input, 1);
}

ExprPtr quantile_from(const ExprPtr& input, double quantile, VcInterpolation interpolation) {
  return quantile_expr(
      input, quantile,
      static_cast<Interpolation>(choice(interpolation, VC_LINEAR + 1, "VcInterpolation")));
}

PlanPtr join_from(const PlanPtr& left,
                  const PlanPtr& right,
                  std::array<std::vector<ExprPtr>, 2> keys,
                  const VcJoinOptions* options) {
  const VcJoinOptions given = options != nullptr ? sized(options, "options") : VcJoinOptions{};
  Join join{.kind = static_cast<JoinKind>(choice(given.kind, VC_JOIN_CROSS + 1, "VcJoinKind")),
            .keys = std::move(keys),
            .condition = given.condition != nullptr
                             ? live(given.condition, "options->condition").expr
                             : nullptr,
            .nulls_equal = given.nulls_equal,
            .order = {}};
  if (choice(given.order, VC_RIGHT_ORDER + 1, "VcJoinOrder") != VC_ANY_ORDER) {
    join.order = given.order == VC_LEFT_ORDER ? Side::Left : Side::Right;
  }
  JoinNaming naming;
  if (choice(given.coalesce, VC_KEEP_BOTH_KEYS + 1, "VcCoalesce") != VC_COALESCE_UNLESS_FULL) {
    naming.coalesces = given.coalesce == VC_COALESCE;
  }
  naming.suffix = given.suffix != nullptr ? given.suffix : naming.suffix;
  return join_plan(left, right, std::move(join), naming);
}

ExprPtr round_from(ExprPtr input, std::int32_t decimals, VcRounding mode) {
  return round_expr(
      std::move(input), decimals,
      choice(mode, VC_HALF_AWAY_FROM_ZERO + 1, "VcRounding") == VC_HALF_AWAY_FROM_ZERO);
}

ExprPtr is_between_from(const ExprPtr& input, ExprPtr lower, ExprPtr upper, VcClosed closed) {
  choice(closed, VC_CLOSED_NONE + 1, "VcClosed");
  return is_between_expr(input, std::move(lower), std::move(upper),
                         closed == VC_CLOSED_BOTH || closed == VC_CLOSED_LEFT,
                         closed == VC_CLOSED_BOTH || closed == VC_CLOSED_RIGHT);
}

ExprPtr is_in_from(ExprPtr input, const VcScalar* members, std::size_t count) {
  std::vector<Literal> literals;
  for (const VcScalar& member : items(members, count, "members")) {
    literals.push_back(literal_from(member));
  }
  return is_in_expr(std::move(input), std::move(literals));
}

}  // namespace vc::capi

const char* vc_last_error() {
  return vc::capi::last_error.data();
}
