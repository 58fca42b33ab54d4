#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "support/reference.h"

namespace test {
namespace {

using Rows = std::vector<std::optional<std::size_t>>;

std::size_t rows_of(const Frame& frame) {
  return frame[0].cells.size();
}

Data column_for(const Expr& expr, const Frame& frame, std::string name = "") {
  return {.name = std::move(name),
          .type = type_of(expr, frame),
          .cells = evaluate(expr, frame, std::vector<bool>(rows_of(frame), true))};
}

Frame take(Frame frame, const Rows& rows) {
  for (Data& data : frame) {
    std::vector<Cell> taken;
    for (const auto& row : rows) {
      taken.push_back(row ? data.cells[*row] : Cell{});
    }
    data.cells = std::move(taken);
  }
  return frame;
}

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

bool reads_rows(const Expr& expr) {
  return expr.op == "column" ||
         (expr.op != "aggregate" && std::ranges::any_of(expr.arguments, reads_rows));
}

Frame apply(const Frame& frame, const Select& step) {
  const std::vector<bool> rows(std::ranges::any_of(step.exprs, reads_rows) ? rows_of(frame) : 1,
                               true);
  Frame result;
  for (const Expr& expr : step.exprs) {
    result.push_back({.name = "c" + std::to_string(result.size()),
                      .type = type_of(expr, frame),
                      .cells = evaluate(expr, frame, rows)});
  }
  return result;
}

Frame apply(Frame frame, const WithColumn& step) {
  Data data = column_for(step.expr, frame, step.name);
  const auto existing = std::ranges::find(frame, step.name, &Data::name);
  (existing != frame.end() ? *existing : frame.emplace_back()) = std::move(data);
  return frame;
}

Frame apply(const Frame& frame, const Filter& step) {
  const Data mask = column_for(step.predicate, frame);
  Rows rows;
  for (std::size_t row = 0; row < rows_of(frame); ++row) {
    if (mask.cells[row].valid && mask.cells[row].integer != 0) {
      rows.emplace_back(row);
    }
  }
  return take(frame, rows);
}

Frame apply(const Frame& frame, const Slice& step) {
  const Int128 first = step.offset + (step.offset < 0 ? Int128{rows_of(frame)} : 0);
  Rows rows;
  for (std::size_t row = 0; row < rows_of(frame); ++row) {
    if (first <= Int128{row} && Int128{row} < first + step.length) {
      rows.emplace_back(row);
    }
  }
  return take(frame, rows);
}

Frame apply(Frame frame, const RowIndex& step) {
  Data index{.name = step.name, .type = VC_INT64};
  for (std::size_t row = 0; row < rows_of(frame); ++row) {
    index.cells.push_back(integer_cell(row));
  }
  frame.insert(frame.begin(), index);
  return frame;
}

Frame apply(const Frame& frame, const Gather& step) {
  Rows rows;
  for (const Cell& index : step.indices.cells) {
    if (index.valid && (index.integer < 0 || index.integer >= Int128{rows_of(frame)})) {
      throw Refusal(VC_ERROR_INDEX_OUT_OF_RANGE);
    }
    rows.push_back(index.valid ? std::optional(static_cast<std::size_t>(index.integer))
                               : std::nullopt);
  }
  return take(frame, rows);
}

Frame apply(const Frame& frame, const Sort& step) {
  Frame keys;
  for (const Expr& key : step.keys) {
    keys.push_back(column_for(key, frame));
  }
  std::vector<std::size_t> order(rows_of(frame));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t left, std::size_t right) {
    for (std::size_t k = 0; k < keys.size(); ++k) {
      const Cell& a = keys[k].cells[left];
      const Cell& b = keys[k].cells[right];
      if (a.valid != b.valid) {
        return a.valid == ((step.orders[k] & VC_NULLS_FIRST) == 0);
      }
      if (const int sign = a.valid ? compare_keys(keys[k].type, a, b) : 0; sign != 0) {
        return (sign > 0) == ((step.orders[k] & VC_DESCENDING) != 0);
      }
    }
    return false;
  });
  return take(frame, {order.begin(), order.end()});
}

}  // namespace

int compare_keys(VcType type, const Cell& a, const Cell& b) {
  const auto sign = [](auto x, auto y) {
    return static_cast<int>(x > y) - static_cast<int>(x < y);
  };
  if (!is_float(type)) {
    return sign(a.integer, b.integer);
  }
  return std::isnan(a.real) || std::isnan(b.real) ? sign(std::isnan(a.real), std::isnan(b.real))
                                                  : sign(a.real, b.real);
}

VcType aggregate_type(VcAggregate kind, VcType input) {
  const bool is_logical = kind == VC_ANY || kind == VC_ALL;
  const bool adds = kind == VC_SUM || kind == VC_MEAN;
  if ((is_logical && input > VC_BOOL) || (adds && input == VC_DATE32)) {
    throw Refusal(VC_ERROR_TYPE_MISMATCH);
  }
  if (adds && (kind == VC_MEAN || is_float(input))) {
    return VC_FLOAT64;
  }
  if (adds || kind == VC_COUNT || kind == VC_LEN) {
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
  if (values.empty()) {
    return {};
  }
  if (kind == VC_FIRST || kind == VC_LAST) {
    return kind == VC_FIRST ? input.cells.front() : input.cells.back();
  }
  if (kind == VC_SUM || kind == VC_MEAN) {
    return sum_or_mean(kind, input.type, values);
  }
  return extreme(kind == VC_MAX || kind == VC_ANY, input.type, values);
}

Frame reference_run(Frame frame, const Query& query) {
  for (const Step& step : query) {
    frame = std::visit([&](const auto& each) { return test::apply(frame, each); }, step);
  }
  return frame;
}

}  // namespace test
