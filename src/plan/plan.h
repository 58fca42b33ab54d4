// Logical plans: immutable chains of nodes. Building a node checks it against its input.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "core/table.h"
#include "ops/keys.h"
#include "plan/expr.h"

namespace vc {

struct Plan;
using PlanPtr = std::shared_ptr<const Plan>;

struct Scan {
  std::vector<Column> columns;
  std::uint64_t rows = 0;
};

// One expression for each field of the schema.
struct Project {
  std::vector<ExprPtr> exprs;
  bool is_one_row = false;  // A select of nothing but aggregates and literals.
};

struct Filter {
  ExprPtr predicate;
};

struct Slice {
  std::int64_t offset = 0;  // Negative counts from the end.
  std::uint64_t length = 0;
};

// Numbers the rows in a new first column.
struct RowIndex {};

struct Gather {
  Column indices;
};

struct Sort {
  std::vector<ExprPtr> keys;
  std::vector<KeyOrder> orders;
};

struct Plan {
  using Node = std::variant<Scan, Project, Filter, Slice, RowIndex, Gather, Sort>;

  Node node;
  PlanPtr input;  // Null for a scan.
  Schema schema;
  std::uint32_t depth = 1;
};

PlanPtr scan_plan(const Table& table);
PlanPtr select_plan(const PlanPtr& input, std::vector<ExprPtr> exprs);
PlanPtr with_columns_plan(const PlanPtr& input, const std::vector<ExprPtr>& exprs);
PlanPtr filter_plan(const PlanPtr& input, ExprPtr predicate);
PlanPtr slice_plan(const PlanPtr& input, std::int64_t offset, std::uint64_t length);
PlanPtr row_index_plan(const PlanPtr& input, std::string name);
PlanPtr gather_plan(const PlanPtr& input, const Column& indices);
PlanPtr sort_plan(const PlanPtr& input, std::vector<ExprPtr> keys, std::vector<KeyOrder> orders);

}  // namespace vc
