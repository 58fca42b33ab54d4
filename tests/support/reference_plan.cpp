#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/reference.h"

namespace test {
namespace {

bool reads_rows(const Expr& expr) {
  return expr.op == "column" ||
         (expr.op != "aggregate" && std::ranges::any_of(expr.arguments, reads_rows));
}

Frame run_step(const Frame& frame, const Select& step) {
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

Frame run_step(Frame frame, const WithColumn& step) {
  Data data = column_for(step.expr, frame, step.name);
  const auto existing = std::ranges::find(frame, step.name, &Data::name);
  (existing != frame.end() ? *existing : frame.emplace_back()) = std::move(data);
  return frame;
}

Frame run_step(const Frame& frame, const Filter& step) {
  const Data mask = column_for(step.predicate, frame);
  Rows rows;
  for (std::size_t row = 0; row < rows_of(frame); ++row) {
    if (mask.cells[row].valid && mask.cells[row].integer != 0) {
      rows.emplace_back(row);
    }
  }
  return take(frame, rows);
}

Frame run_step(const Frame& frame, const Slice& step) {
  const Int128 first = step.offset + (step.offset < 0 ? Int128{rows_of(frame)} : 0);
  Rows rows;
  for (std::size_t row = 0; row < rows_of(frame); ++row) {
    if (first <= Int128{row} && Int128{row} < first + step.length) {
      rows.emplace_back(row);
    }
  }
  return take(frame, rows);
}

Frame run_step(Frame frame, const RowIndex& step) {
  Data index{.name = step.name, .type = VC_INT64};
  for (std::size_t row = 0; row < rows_of(frame); ++row) {
    index.cells.push_back(integer_cell(row));
  }
  frame.insert(frame.begin(), index);
  return frame;
}

Frame run_step(const Frame& frame, const Gather& step) {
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

Frame run_step(const Frame& frame, const Sort& step) {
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

Frame run_step(Frame frame, const Concat& step) {
  for (const Frame& part : step.parts) {
    for (std::size_t i = 0; i < frame.size(); ++i) {
      std::ranges::copy(part[i].cells, std::back_inserter(frame[i].cells));
    }
  }
  return frame;
}

}  // namespace

std::size_t rows_of(const Frame& frame) {
  return frame[0].cells.size();
}

Data column_for(const Expr& expr, const Frame& frame, std::string name) {
  return {.name = std::move(name),
          .type = type_of(expr, frame),
          .cells = evaluate(expr, frame, std::vector<bool>(rows_of(frame), true))};
}

Frame take(const Frame& frame, const Rows& rows) {
  Frame result;
  for (const Data& data : frame) {
    std::vector<Cell>& taken =
        result.emplace_back(Data{.name = data.name, .type = data.type}).cells;
    for (const auto& row : rows) {
      taken.push_back(row ? data.cells[*row] : Cell{});
    }
  }
  return result;
}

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

int compare_with_nulls(VcType type, const Cell& a, const Cell& b) {
  return a.valid && b.valid ? compare_keys(type, a, b)
                            : static_cast<int>(b.valid) - static_cast<int>(a.valid);
}

Frame reference_run(Frame frame, const Query& query) {
  for (const Step& step : query) {
    frame = std::visit([&](const auto& each) { return run_step(frame, each); }, step);
  }
  return frame;
}

}  // namespace test
