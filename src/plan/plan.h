// Logical plans: immutable trees of nodes. Building a node checks it against its input.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/table.h"
#include "ops/key_packing.h"
#include "plan/expr.h"

namespace vc {

class Flow;
class TableStream;
struct Typed;
struct Plan;
using PlanPtr = std::shared_ptr<const Plan>;

struct Scan {
  std::vector<Column> columns;
  std::uint64_t rows = 0;
  std::shared_ptr<TableStream> stream{};  // If the rows are still to come. See plan/stream/.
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
  std::optional<std::uint64_t> limit{};  // No later row is used.
};

// The schema has the keys, and then the aggregates.
struct GroupBy {
  std::vector<ExprPtr> keys;
  std::vector<ExprPtr> aggregates;
  bool maintains_order = false;
};

// Which of the rows with equal keys `unique` keeps.
enum class Keep : std::uint8_t { Any, First, Last, None };

struct Unique {
  std::vector<ExprPtr> keys;  // Columns.
  Keep keep = Keep::Any;
  bool maintains_order = false;
};

// The first rows of each group.
struct GroupHead {
  std::vector<ExprPtr> keys;
  std::uint64_t rows = 0;
  bool maintains_order = false;
};

enum class JoinKind : std::uint8_t { Inner, Left, Right, Full, Semi, Anti, Cross };
enum class Side : std::uint8_t { Left, Right };

constexpr Side opposite(Side side) {
  return side == Side::Left ? Side::Right : Side::Left;
}

// The names of the two inputs differ, and the schema has both, unless only the left rows come out.
struct Join {
  JoinKind kind = JoinKind::Inner;
  std::array<std::vector<ExprPtr>, 2> keys;  // Of each side.
  ExprPtr condition;                         // On a pair of rows, or null.
  bool nulls_equal = false;
  std::optional<Side> order;  // The side whose order the result keeps.

  [[nodiscard]] const std::vector<ExprPtr>& keys_of(Side side) const {
    return keys.at(static_cast<std::size_t>(side));
  }
  [[nodiscard]] bool only_filters() const {
    return kind == JoinKind::Semi || kind == JoinKind::Anti;
  }
  // Whether a row of that side can come out although it has no partner.
  [[nodiscard]] bool keeps_unmatched(Side side) const {
    return kind == JoinKind::Full ||
           (side == Side::Left ? kind == JoinKind::Left || kind == JoinKind::Anti
                               : kind == JoinKind::Right);
  }
};

// Drops rows that a step above would drop. It exists only while that step runs.
struct KeyFilter {
  std::vector<ExprPtr> keys;
  // It gives nothing if it would not pay.
  std::function<std::optional<ValueId>(Flow& flow, std::span<const Typed> keys)> may_stay;
  std::string_view reason;  // For explain, after the keys.
};

struct Concat {};

// Its input runs once, for all the steps that have this node as theirs.
struct Shared {};

struct Plan {
  using Node = std::variant<Scan,
                            Project,
                            Filter,
                            Slice,
                            RowIndex,
                            Gather,
                            Sort,
                            GroupBy,
                            Unique,
                            GroupHead,
                            Join,
                            KeyFilter,
                            Concat,
                            Shared>;

  Node node;
  std::vector<PlanPtr> inputs;
  Schema schema;

  // Derived from the whole tree by make_plan().
  std::uint32_t depth = 1;
  std::uint32_t size = 1;
  double estimated_rows = 0;
  bool drops_rows = false;  // Whether it has a step that keeps only some.
  bool is_costly = false;   // Whether it has a sort, a group-by or a join.
  bool has_shared_part = false;
  bool has_stream = false;

  template <typename... Kinds>
  [[nodiscard]] bool is() const {
    return (std::holds_alternative<Kinds>(node) || ...);
  }
  [[nodiscard]] const Plan& input() const { return *inputs[0]; }
  [[nodiscard]] const PlanPtr& input(Side side) const {
    return inputs[static_cast<std::size_t>(side)];
  }
};

// Fills in the derived members, and checks nothing.
PlanPtr make_plan(Plan::Node node, std::vector<PlanPtr> inputs, Schema schema);
// The same, but refuses a plan past the limits of size.
PlanPtr checked_plan(Plan::Node node, std::vector<PlanPtr> inputs, Schema schema);

PlanPtr scan_plan(const Table& table);
PlanPtr stream_plan(const std::shared_ptr<TableStream>& stream);
PlanPtr select_plan(const PlanPtr& input, std::vector<ExprPtr> exprs);
PlanPtr with_columns_plan(const PlanPtr& input, const std::vector<ExprPtr>& exprs);
PlanPtr filter_plan(const PlanPtr& input, ExprPtr predicate);
PlanPtr slice_plan(const PlanPtr& input, std::int64_t offset, std::uint64_t length);
PlanPtr row_index_plan(const PlanPtr& input, std::string name);
PlanPtr gather_plan(const PlanPtr& input, const Column& indices, const DataType& type);
PlanPtr sort_plan(const PlanPtr& input, std::vector<ExprPtr> keys, std::vector<KeyOrder> orders);
PlanPtr group_by_plan(const PlanPtr& input, GroupBy group_by);
// The keys come first, as they do after a group-by.
PlanPtr group_head_plan(const PlanPtr& input, GroupHead head);
// Without keys, all columns are.
PlanPtr unique_plan(const PlanPtr& input, Unique unique);
PlanPtr concat_plan(std::vector<PlanPtr> inputs);

// Fails unless the expression gives booleans over the schema. The result knows if it can fail.
ExprPtr checked_condition(const Schema& schema, const ExprPtr& condition, std::string_view user);

}  // namespace vc
