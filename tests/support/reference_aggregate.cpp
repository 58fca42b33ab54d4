#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "support/reference.h"

namespace test {
namespace {

Cell sum_or_mean(VcAggregate kind, VcType type, const std::vector<Cell>& values) {
  Int128 exact = 0;
  long double total = 0;
  long double magnitude = 0;
  for (const Cell& value : values) {
    exact += value.integer;
    total += value.real;
    magnitude += std::isfinite(value.real) ? std::abs(value.real) : 0;
  }
  const double count = kind == VC_MEAN ? static_cast<double>(values.size()) : 1;
  if (is_float(type)) {
    // Whether huge values overflow on the way depends on the order.
    const bool may_overflow = magnitude > std::numeric_limits<double>::max();
    return {.valid = true,
            .real = static_cast<double>(total) / count,
            .tolerance = may_overflow ? INFINITY : static_cast<double>(magnitude * 1e-13 / count)};
  }
  if (kind == VC_MEAN) {
    return real_cell(static_cast<double>(exact) / count);
  }
  if (exact != wrap(exact, aggregate_type(kind, type))) {
    throw Refusal(VC_ERROR_OVERFLOW);
  }
  return integer_cell(exact);
}

Cell extreme(bool is_max, VcType type, const std::vector<Cell>& values) {
  const auto is_below = [&](const Cell& a, const Cell& b) {
    if (!is_float(type)) {
      return a.integer < b.integer;
    }
    return a.real < b.real || (a.real == b.real && std::signbit(a.real) && !std::signbit(b.real));
  };
  Cell best = values[0];
  for (const Cell& value : values) {
    if ((is_float(type) && std::isnan(best.real)) ||
        (is_max ? is_below(best, value) : is_below(value, best))) {
      best = value;
    }
  }
  return best;
}

// Holds every integer exactly.
long double number_of(const Cell& cell, VcType type) {
  return is_float(type) ? cell.real : static_cast<long double>(cell.integer);
}

std::vector<long double> deviations(VcType type, const std::vector<Cell>& values) {
  std::vector<long double> numbers;
  long double sum = 0;
  for (const Cell& value : values) {
    sum += numbers.emplace_back(number_of(value, type) - number_of(values[0], type));
  }
  for (long double& number : numbers) {
    number -= sum / static_cast<long double>(values.size());
  }
  return numbers;
}

long double dot(const std::vector<long double>& a, const std::vector<long double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0L);
}

Cell spread_of(bool takes_root, VcType type, const std::vector<Cell>& values) {
  const std::vector<long double> apart = deviations(type, values);
  const long double variance = dot(apart, apart) / (static_cast<long double>(values.size()) - 1);
  const auto result = static_cast<double>(takes_root ? std::sqrt(variance) : variance);
  return {.valid = values.size() > 1, .real = result, .tolerance = result * 1e-10};
}

Cell correlation(const Data& left, const Data& right) {
  std::array<std::vector<Cell>, 2> values;
  for (std::size_t row = 0; row < left.cells.size(); ++row) {
    if (left.cells[row].valid && right.cells[row].valid) {
      values[0].push_back(left.cells[row]);
      values[1].push_back(right.cells[row]);
    }
  }
  const std::vector<long double> x = deviations(left.type, values[0]);
  const std::vector<long double> y = deviations(right.type, values[1]);
  return {.valid = !x.empty(),
          .real = static_cast<double>(dot(x, y) / std::sqrt(dot(x, x) * dot(y, y))),
          .tolerance = 1e-10};
}

Cell quantile_of(double quantile, VcInterpolation way, VcType type, std::vector<Cell> values) {
  std::ranges::sort(values,
                    [&](const Cell& a, const Cell& b) { return compare_keys(type, a, b) < 0; });
  const double exact = static_cast<double>(values.size() - 1) * quantile;
  const auto at = [&](double position) {
    return static_cast<double>(number_of(values[static_cast<std::size_t>(position)], type)) + 0.0;
  };
  const double low = at(way == VC_NEAREST ? std::round(exact) : std::floor(exact));
  const double high = at(std::ceil(exact));
  if (way <= VC_HIGHER || low == high) {
    return real_cell(way == VC_HIGHER ? high : low);
  }
  const long double share = way == VC_MIDPOINT ? 0.5 : exact - std::floor(exact);
  const auto between = static_cast<double>((low * (1 - share)) + (high * share));
  const double scale = std::isfinite(between) ? std::max(std::abs(low), std::abs(high)) : 0;
  return {.valid = true,
          .real = between,
          .tolerance = (scale * 1e-15) + std::numeric_limits<double>::denorm_min()};
}

Cell count_distinct(const Data& input) {
  const auto is_before = [&](const Cell& a, const Cell& b) {
    return compare_with_nulls(input.type, a, b) < 0;
  };
  return integer_cell(std::set(input.cells.begin(), input.cells.end(), is_before).size());
}

}  // namespace

VcType aggregate_type(VcAggregate kind, VcType input) {
  const bool is_logical = kind == VC_ANY || kind == VC_ALL;
  const bool adds = kind == VC_SUM || kind == VC_MEAN;
  if ((is_logical && input > VC_BOOL) || ((adds || kind >= VC_VAR) && input == VC_DATE32)) {
    throw Refusal(VC_ERROR_TYPE_MISMATCH);
  }
  if (kind >= VC_VAR || (adds && (kind == VC_MEAN || is_float(input)))) {
    return VC_FLOAT64;
  }
  if (adds || kind == VC_COUNT || kind == VC_LEN || kind == VC_N_UNIQUE) {
    return adds && is_unsigned(input) ? VC_UINT64 : VC_INT64;
  }
  return is_logical ? VC_BOOL : input;
}

Cell evaluate_aggregate(const Expr& expr, const Frame& frame) {
  const VcAggregate kind = expr.option;
  const Data input = column_for(expr.arguments[0], frame);
  std::vector<Cell> values;
  std::ranges::copy_if(input.cells, std::back_inserter(values), &Cell::valid);
  if (kind == VC_COUNT || kind == VC_LEN) {
    return integer_cell(kind == VC_COUNT ? values.size() : input.cells.size());
  }
  if (kind == VC_N_UNIQUE) {
    return count_distinct(input);
  }
  if (values.empty()) {
    return {};
  }
  switch (kind) {
    case VC_FIRST:
    case VC_LAST:
      return kind == VC_FIRST ? input.cells.front() : input.cells.back();
    case VC_SUM:
    case VC_MEAN:
      return sum_or_mean(kind, input.type, values);
    case VC_VAR:
    case VC_STD:
      return spread_of(kind == VC_STD, input.type, values);
    case VC_CORR:
      return correlation(input, column_for(expr.arguments[1], frame));
    case VC_MEDIAN:
    case VC_QUANTILE:
      return quantile_of(expr.quantile, expr.interpolation, input.type, values);
    default:
      return extreme(kind == VC_MAX || kind == VC_ANY, input.type, values);
  }
}

std::vector<Cell> cumulative_sum(const Data& input) {
  const VcType type = aggregate_type(VC_SUM, input.type);
  std::vector<Cell> totals;
  Cell total = {.valid = true};
  for (const Cell& cell : input.cells) {
    if (cell.valid) {
      total.integer += is_float(type) ? 0 : cell.integer;
      total.real += cell.real;
      total.tolerance += std::abs(cell.real) * 1e-13;
    }
    if (!is_float(type) && total.integer != wrap(total.integer, type)) {
      throw Refusal(VC_ERROR_OVERFLOW);
    }
    totals.push_back(cell.valid ? total : Cell{});
  }
  return totals;
}

}  // namespace test
