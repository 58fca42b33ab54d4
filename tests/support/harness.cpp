#include "support/harness.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <sstream>

namespace test {
namespace {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

constexpr std::size_t kMostExplainedRows = 2000;

std::string to_string(const Cell& cell, VcType type) {
  std::ostringstream out;
  if (!cell.valid) {
    out << "null";
  } else if (is_float(type)) {
    out << std::hexfloat << cell.real;
  } else {
    out << (cell.integer < 0 ? "-" : "")
        << static_cast<std::uint64_t>(cell.integer < 0 ? -cell.integer : cell.integer);
  }
  return out.str();
}

bool is_same(const Cell& actual, const Cell& expected, VcType type) {
  if (!actual.valid || !expected.valid) {
    return actual.valid == expected.valid;
  }
  if (!is_float(type)) {
    return actual.integer == expected.integer;
  }
  return std::bit_cast<std::uint64_t>(actual.real) == std::bit_cast<std::uint64_t>(expected.real) ||
         (std::isnan(actual.real) && std::isnan(expected.real)) || std::isinf(expected.tolerance) ||
         (expected.tolerance != 0 && std::abs(actual.real - expected.real) <= expected.tolerance);
}

AssertionResult same_frame(const Frame& actual, const Frame& expected) {
  if (!std::ranges::equal(actual, expected, {}, &Data::name, &Data::name)) {
    return AssertionFailure() << "the columns' names differ";
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (AssertionResult result = same_data(actual[i], expected[i]); !result) {
      return result;
    }
  }
  return AssertionSuccess();
}

Frame sorted(const Frame& frame, std::size_t columns) {
  Sort sort;
  for (std::size_t i = 0; i < std::min(columns, frame.size()); ++i) {
    sort.keys.push_back(col(frame[i].name));
    sort.orders.push_back(VC_ASCENDING);
  }
  return columns == 0 ? frame : reference_run(frame, {sort});
}

}  // namespace

void on_every_target(const std::function<void()>& test) {
  for (std::size_t i = 0; vc_vector_target_name(i) != nullptr; ++i) {
    SCOPED_TRACE(vc_vector_target_name(i));
    check(vc_vector_set_target(vc_vector_target_name(i)));
    test();
  }
  check(vc_vector_set_target(vc_vector_target_name(0)));
}

AssertionResult same_data(const Data& actual, const Data& expected) {
  if (actual.type != expected.type || actual.cells.size() != expected.cells.size()) {
    return AssertionFailure() << "'" << expected.name << "' is " << actual.cells.size() << " "
                              << vc_type_name(actual.type) << " and should be "
                              << expected.cells.size() << " " << vc_type_name(expected.type);
  }
  for (std::size_t row = 0; row < actual.cells.size(); ++row) {
    if (!is_same(actual.cells[row], expected.cells[row], actual.type)) {
      return AssertionFailure() << "row " << row << " of '" << expected.name << "' is "
                                << to_string(actual.cells[row], actual.type) << " and should be "
                                << to_string(expected.cells[row], actual.type);
    }
  }
  return AssertionSuccess();
}

AssertionResult is_refused(VcStatus status,
                           std::string_view cause,
                           const std::function<void()>& action) {
  try {
    action();
  } catch (const Refusal& refusal) {
    if (refusal.status == status &&
        std::string_view(refusal.what()).find(cause) != std::string_view::npos) {
      return AssertionSuccess();
    }
    return AssertionFailure() << "refused with status " << refusal.status << ": " << refusal.what();
  }
  return AssertionFailure() << "not refused, where status " << status << " was expected";
}

AssertionResult BackendTest::agrees(const Frame& frame, const Query& query, std::size_t sorted_by) {
  Frame expected;
  try {
    expected = sorted(reference_run(frame, query), sorted_by);
  } catch (const Refusal& refusal) {
    return is_refused(refusal.status, "", [&] { library_run(context, frame, query); });
  }
  AssertionResult result = AssertionSuccess();
  const auto compare = [&] {
    if (!result) {
      return;
    }
    result = same_frame(sorted(library_run(context, frame, query), sorted_by), expected);
    if (!result) {
      result << " with " << vc_vector_target() << "\n" << explain(context, frame, query);
    }
  };
  GetParam().is_cpu() && GetParam().options.tuning == nullptr ? on_every_target(compare)
                                                              : compare();
  // Describing a plan takes a path of its own, on columns that have no storage.
  if (rows_of(frame) <= kMostExplainedRows) {
    EXPECT_EQ(explain(context, frame, query, VC_EXPLAIN_CODE).substr(0, 3), "on ");
  }
  return result;
}

void BackendTest::expect_agreement(const Frame& frame, const std::vector<Expr>& exprs) {
  Select well_typed;
  for (const Expr& expr : exprs) {
    if (is_well_typed(expr, frame)) {
      well_typed.exprs.push_back(expr);
    } else {
      EXPECT_TRUE(agrees(frame, {Select{{expr}}})) << expr.op;
    }
  }
  EXPECT_TRUE(agrees(frame, {well_typed}));
}

}  // namespace test
