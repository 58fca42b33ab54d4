#include <algorithm>
#include <cmath>
#include <set>

#include "support/reference.h"

namespace test {
namespace {

const std::set<std::string> kComparisons = {"eq", "ne", "lt", "le", "gt", "ge"};
const std::set<std::string> kLogic = {"and", "or", "xor", "not"};

void require(bool holds) {
  if (!holds) {
    throw Refusal(VC_ERROR_TYPE_MISMATCH);
  }
}

bool fits(Int128 value, VcType type) {
  return lowest(type) <= value && value <= highest(type);
}

double rounded(double value, VcType type) {
  return type == VC_FLOAT32 ? static_cast<float>(value) : value;
}

double integer_to_real(Int128 value, VcType type) {
  return type == VC_FLOAT32 ? static_cast<float>(value) : static_cast<double>(value);
}

bool literal_fits(const Literal& literal, VcType type) {
  const Cell& cell = literal.cell;
  if (!is_numeric(literal.type) || !is_numeric(type)) {
    return false;
  }
  if (is_integer(type)) {
    return is_integer(literal.type) && fits(cell.integer, type);
  }
  if (is_integer(literal.type)) {
    return static_cast<Int128>(integer_to_real(cell.integer, type)) == cell.integer;
  }
  const double narrow = rounded(cell.real, type);
  return std::isinf(narrow) == std::isinf(cell.real) && (narrow == 0) == (cell.real == 0);
}

std::optional<VcType> smallest_integer(Int128 low, Int128 high) {
  for (const VcType type :
       {VC_UINT8, VC_INT8, VC_UINT16, VC_INT16, VC_UINT32, VC_INT32, VC_UINT64, VC_INT64}) {
    if (fits(low, type) && fits(high, type)) {
      return type;
    }
  }
  return std::nullopt;
}

// Absent for two integer types that no type holds together.
std::optional<VcType> join(const Expr& left, const Expr& right, const Frame& frame) {
  if (left.op == "literal" && right.op != "literal") {
    return join(right, left, frame);
  }
  const VcType a = type_of(left, frame);
  const VcType b = type_of(right, frame);
  const bool is_number = right.op == "literal" && right.literals[0].cell.valid;
  if (a == b || b == VC_NULL || (is_number && literal_fits(right.literals[0], a))) {
    return a;
  }
  if (a == VC_NULL) {
    return b;
  }
  require(is_numeric(a) && is_numeric(b));
  if (is_integer(a) && is_integer(b)) {
    const Int128 low = is_number ? right.literals[0].cell.integer : lowest(b);
    const Int128 high = is_number ? low : highest(b);
    return smallest_integer(std::min(lowest(a), low), std::max(highest(a), high));
  }
  const auto fits_f32 = [](VcType type) { return type == VC_FLOAT32 || bits_of(type) <= 16; };
  return fits_f32(a) && fits_f32(b) ? VC_FLOAT32 : VC_FLOAT64;
}

// The type that the last two operands, or the only one, are brought to.
VcType operand_type(const Expr& expr, const Frame& frame) {
  const std::vector<Expr>& arguments = expr.arguments;
  if (arguments.size() == 1) {
    return type_of(arguments[0], frame);
  }
  const std::optional<VcType> type = join(arguments[arguments.size() - 2], arguments.back(), frame);
  require(type || kComparisons.contains(expr.op));
  return type.value_or(VC_INT64);
}

Cell widen(Cell cell, VcType from, VcType to) {
  if (is_float(to)) {
    cell.real = is_float(from) ? rounded(cell.real, to) : integer_to_real(cell.integer, to);
  }
  return cell;
}

std::optional<Cell> checked_cast(const Cell& cell, VcType from, VcType to) {
  if (!cell.valid) {
    return Cell{};
  }
  if (to == VC_BOOL) {
    return integer_cell(static_cast<int>(is_float(from) ? cell.real != 0 : cell.integer != 0));
  }
  if (is_float(to)) {
    const Cell result = widen(cell, from, to);
    return is_float(from) && std::isinf(result.real) != std::isinf(cell.real)
               ? std::nullopt
               : std::optional(result);
  }
  if (is_float(from) && !(std::abs(cell.real) < 1e30)) {
    return std::nullopt;
  }
  const Int128 value = is_float(from) ? static_cast<Int128>(cell.real) : cell.integer;
  return fits(value, to) ? std::optional(integer_cell(value)) : std::nullopt;
}

template <typename T>
bool compare(const std::string& op, T a, T b) {
  if (op == "eq" || op == "ne") {
    return (a == b) == (op == "eq");
  }
  if (op == "lt" || op == "le") {
    return op == "lt" ? a < b : a <= b;
  }
  return op == "gt" ? a > b : a >= b;
}

Cell logic(const std::string& op, const Cell& a, const Cell& b) {
  if (op == "not") {
    return a.valid ? integer_cell(1 - a.integer) : Cell{};
  }
  if (op == "xor") {
    return a.valid && b.valid ? integer_cell(a.integer ^ b.integer) : Cell{};
  }
  const int deciding = op == "or" ? 1 : 0;
  if ((a.valid && a.integer == deciding) || (b.valid && b.integer == deciding)) {
    return integer_cell(deciding);
  }
  return a.valid && b.valid ? integer_cell(1 - deciding) : Cell{};
}

template <typename T>
using Results = std::initializer_list<std::pair<std::string_view, T>>;

template <typename T>
T result_of(std::string_view op, const Results<T>& results) {
  for (const auto& [name, result] : results) {
    if (name == op) {
      return result;
    }
  }
  throw std::out_of_range("the reference lacks " + std::string(op));
}

Cell integer_arithmetic(const std::string& op, VcType type, Int128 a, Int128 b) {
  if (b == 0 && (op == "div" || op == "rem" || op == "mod" || op == "floor_div")) {
    return {};
  }
  if (op == "div" || op == "sqrt") {
    const auto real = static_cast<double>(a);
    return real_cell(op == "div" ? real / static_cast<double>(b) : std::sqrt(real));
  }
  const Int128 divisor = b == 0 ? 1 : b;
  const int steps_down = a % divisor != 0 && (a < 0) != (divisor < 0) ? 1 : 0;
  const Results<Int128> results = {
      {"add", a + b},
      {"sub", a - b},
      {"mul", static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b)},
      {"rem", a % divisor},
      {"mod", (a % divisor) + (steps_down * divisor)},
      {"floor_div", (a / divisor) - steps_down},
      {"negate", -a},
      {"abs", a < 0 ? -a : a},
      {"round", a},
      {"round_away", a}};
  return integer_cell(wrap(result_of(op, results), type));
}

// Python's divmod.
std::pair<double, double> floor_divmod(double a, double b) {
  double remainder = std::fmod(a, b);
  if (b == 0) {
    return {a / b, remainder};
  }
  double quotient = (a - remainder) / b;
  if (remainder == 0) {
    remainder = std::copysign(0, b);
  } else if ((remainder < 0) != (b < 0)) {
    remainder += b;
    quotient -= 1;
  }
  if (quotient == 0) {
    return {std::copysign(0, a / b), remainder};
  }
  const double whole = std::floor(quotient);
  return {quotient - whole > 0.5 ? whole + 1 : whole, remainder};
}

template <typename Real>
double real_arithmetic(const Expr& expr, Real a, Real b) {
  if (expr.op.starts_with("round")) {
    const double scale = std::pow(10.0, expr.option);
    const double scaled = a * scale;
    const double whole = expr.op == "round" ? std::nearbyint(scaled) : std::round(scaled);
    return std::abs(scaled) < 0x1p52 ? static_cast<Real>(whole / scale) : a;
  }
  const auto [quotient, modulus] = floor_divmod(a, b);
  const Results<Real> results = {
      {"add", a + b},        {"sub", a - b},           {"mul", a * b},
      {"div", a / b},        {"rem", std::fmod(a, b)}, {"mod", static_cast<Real>(modulus)},
      {"negate", -a},        {"abs", std::abs(a)},     {"floor_div", static_cast<Real>(quotient)},
      {"sqrt", std::sqrt(a)}};
  return result_of(expr.op, results);
}

Cell is_in(const Expr& expr, VcType type, const Cell& value) {
  const auto matches = [&](const Literal& member) {
    if (!member.cell.valid) {
      return false;
    }
    if (is_float(type)) {
      return literal_fits(member, type) &&
             compare_keys(type, value, widen(member.cell, member.type, type)) == 0;
    }
    return is_float(member.type) ? static_cast<long double>(value.integer) == member.cell.real
                                 : value.integer == member.cell.integer;
  };
  return value.valid ? integer_cell(static_cast<int>(std::ranges::any_of(expr.literals, matches)))
                     : Cell{};
}

Expr between_as_comparisons(const Expr& expr) {
  const bool has_left = expr.option == VC_CLOSED_BOTH || expr.option == VC_CLOSED_LEFT;
  const bool has_right = expr.option == VC_CLOSED_BOTH || expr.option == VC_CLOSED_RIGHT;
  return call("and", {call(has_left ? "ge" : "gt", {expr.arguments[0], expr.arguments[1]}),
                      call(has_right ? "le" : "lt", {expr.arguments[0], expr.arguments[2]})});
}

const Data& column_of(const Expr& expr, const Frame& frame) {
  return *std::ranges::find(frame, expr.column, &Data::name);
}

VcType cast_type(VcType from, VcType to) {
  const bool involves_date = from == VC_DATE32 || to == VC_DATE32;
  require(from == to || from == VC_NULL ||
          (involves_date ? is_integer(from) || is_integer(to) : to != VC_NULL));
  return to;
}

VcType function_type(const Expr& expr, const Frame& frame) {
  const std::string& op = expr.op;
  const VcType type = operand_type(expr, frame);
  if (op == "if_else") {
    require(type_of(expr.arguments[0], frame) <= VC_BOOL);
  }
  if (op == "if_else" || op == "fill_null") {
    return type;
  }
  if (kLogic.contains(op)) {
    require(type <= VC_BOOL);
  } else if (!kComparisons.contains(op) && op != "is_null" && op != "is_not_null" &&
             op != "is_in") {
    require(is_numeric(type) || type == VC_NULL);
    if (op != "is_nan") {
      return is_integer(type) && (op == "div" || op == "sqrt") ? VC_FLOAT64 : type;
    }
  }
  return VC_BOOL;
}

Cell evaluate_function(const Expr& expr, VcType type, const Cell& a, const Cell& b) {
  const std::string& op = expr.op;
  if (op == "is_null" || op == "is_not_null") {
    return integer_cell(static_cast<int>(a.valid == (op == "is_not_null")));
  }
  if (op == "fill_null") {
    return a.valid ? a : b;
  }
  if (op == "is_in") {
    return is_in(expr, type, a);
  }
  if (kLogic.contains(op)) {
    return logic(op, a, b);
  }
  if (!a.valid || !b.valid) {
    return {};
  }
  if (op == "is_nan") {
    return integer_cell(static_cast<int>(is_float(type) && std::isnan(a.real)));
  }
  if (kComparisons.contains(op)) {
    return integer_cell(static_cast<int>(is_float(type) ? compare(op, a.real, b.real)
                                                        : compare(op, a.integer, b.integer)));
  }
  if (is_integer(type)) {
    return integer_arithmetic(op, type, a.integer, b.integer);
  }
  return real_cell(type == VC_FLOAT32 ? real_arithmetic(expr, static_cast<float>(a.real),
                                                        static_cast<float>(b.real))
                                      : real_arithmetic(expr, a.real, b.real));
}

std::vector<Cell> evaluate_as(const Expr& expr,
                              VcType type,
                              const Frame& frame,
                              const std::vector<bool>& wanted) {
  std::vector<Cell> cells = evaluate(expr, frame, wanted);
  const VcType own = type_of(expr, frame);
  std::ranges::transform(cells, cells.begin(),
                         [&](const Cell& cell) { return widen(cell, own, type); });
  return cells;
}

std::vector<Cell> evaluate_choice(const Expr& expr,
                                  VcType type,
                                  const Frame& frame,
                                  const std::vector<bool>& wanted) {
  const std::vector<Cell> condition = evaluate(expr.arguments[0], frame, wanted);
  std::vector<Cell> cells(wanted.size());
  for (const bool branch : {true, false}) {
    std::vector<bool> taken(wanted.size());
    for (std::size_t row = 0; row < taken.size(); ++row) {
      taken[row] = wanted[row] && (condition[row].valid && condition[row].integer != 0) == branch;
    }
    const std::vector<Cell> values =
        evaluate_as(expr.arguments[branch ? 1 : 2], type, frame, taken);
    for (std::size_t row = 0; row < taken.size(); ++row) {
      cells[row] = taken[row] ? values[row] : cells[row];
    }
  }
  return cells;
}

}  // namespace

VcType type_of(const Expr& expr, const Frame& frame) {
  if (expr.op == "column") {
    return column_of(expr, frame).type;
  }
  if (expr.op == "literal") {
    return expr.literals[0].type;
  }
  if (expr.op == "is_between") {
    return type_of(between_as_comparisons(expr), frame);
  }
  if (expr.op == "aggregate" || expr.op == "cum_sum") {
    return aggregate_type(expr.op == "cum_sum" ? VC_SUM : expr.option,
                          type_of(expr.arguments[0], frame));
  }
  return expr.op == "cast" ? cast_type(type_of(expr.arguments[0], frame), expr.option)
                           : function_type(expr, frame);
}

bool is_well_typed(const Expr& expr, const Frame& frame) {
  try {
    type_of(expr, frame);
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

std::vector<Cell> evaluate(const Expr& expr, const Frame& frame, const std::vector<bool>& wanted) {
  if (expr.op == "column") {
    return column_of(expr, frame).cells;
  }
  if (expr.op == "is_between") {
    return evaluate(between_as_comparisons(expr), frame, wanted);
  }
  if (expr.op == "cum_sum") {
    return cumulative_sum(column_for(expr.arguments[0], frame));
  }
  std::vector<Cell> cells(wanted.size());
  if (expr.op == "literal" || expr.op == "aggregate") {
    std::ranges::fill(
        cells, expr.op == "literal" ? expr.literals[0].cell : evaluate_aggregate(expr, frame));
    return cells;
  }
  const VcType type = operand_type(expr, frame);
  if (expr.op == "if_else") {
    return evaluate_choice(expr, type, frame, wanted);
  }
  const std::vector<Cell> a = evaluate_as(expr.arguments[0], type, frame, wanted);
  const std::vector<Cell> b =
      expr.arguments.size() == 1 ? a : evaluate_as(expr.arguments[1], type, frame, wanted);
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const std::optional<Cell> cell = expr.op == "cast"
                                         ? checked_cast(a[row], type, expr.option)
                                         : evaluate_function(expr, type, a[row], b[row]);
    if (!cell && expr.strict && wanted[row]) {
      throw Refusal(VC_ERROR_OVERFLOW);
    }
    cells[row] = cell.value_or(Cell{});
  }
  return cells;
}

}  // namespace test
