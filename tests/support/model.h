// Data and queries as plain values, which both the reference and the library can run.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "vulkan_columnar/vulkan_columnar.h"

namespace test {

__extension__ using Int128 = __int128;

struct Cell {
  bool valid = false;
  Int128 integer = 0;    // Integers, dates and booleans. Under a null, garbage to be uploaded.
  double real = 0;       // Floats.
  double tolerance = 0;  // Only a float sum has any, because its order is free.
};

inline Cell integer_cell(Int128 value) {
  return {.valid = true, .integer = value};
}
inline Cell real_cell(double value) {
  return {.valid = true, .real = value};
}

struct Data {
  std::string name;
  VcType type = VC_NULL;
  std::vector<Cell> cells;
};
using Frame = std::vector<Data>;

struct Literal {
  VcType type = VC_NULL;
  Cell cell;
};

struct Expr {
  // "column", "literal", "cast", "is_in", "is_between", "aggregate", "cum_sum", or a function's
  // name.
  std::string op;
  std::vector<Expr> arguments{};
  std::string column{};
  std::vector<Literal> literals{};
  int option = 0;  // The target type, the decimals, the closed ends or the aggregate.
  bool strict = false;
  double quantile = 0.5;
  VcInterpolation interpolation = VC_LINEAR;
};

inline Expr col(std::string name) {
  return {.op = "column", .column = std::move(name)};
}
inline Expr lit(Literal value) {
  return {.op = "literal", .literals = {value}};
}
inline Expr call(std::string function, std::vector<Expr> arguments, int option = 0) {
  return {.op = std::move(function), .arguments = std::move(arguments), .option = option};
}
inline Expr cast(Expr input, VcType type, bool strict = false) {
  return {.op = "cast", .arguments = {std::move(input)}, .option = type, .strict = strict};
}
inline Expr aggregate(VcAggregate kind, Expr input) {
  return call("aggregate", {std::move(input)}, kind);
}
inline Expr quantile(Expr input, double share, VcInterpolation interpolation) {
  return {.op = "aggregate",
          .arguments = {std::move(input)},
          .option = VC_QUANTILE,
          .quantile = share,
          .interpolation = interpolation};
}
inline Expr integer(Int128 value) {
  return lit({.type = VC_INT64, .cell = integer_cell(value)});
}

// Output i of a Select is named "c<i>". A select of aggregates gives one row.
struct Select {
  std::vector<Expr> exprs;
};
struct WithColumn {
  std::string name;
  Expr expr;
};
struct Filter {
  Expr predicate;
};
struct Slice {
  std::int64_t offset;
  std::uint64_t length;
};
struct RowIndex {
  std::string name;
};
struct Gather {
  Data indices;
};
struct Sort {
  std::vector<Expr> keys;
  std::vector<VcOrder> orders;
};
struct Concat {
  std::vector<Frame> parts;
};
// Key i is named "k<i>", and aggregate i "c<i>".
struct GroupBy {
  std::vector<Expr> keys;
  std::vector<Expr> aggregates;
  bool maintain_order = false;
};
struct Unique {
  std::vector<std::string> names;
  VcKeep keep;
  bool maintain_order;
};
// By the first column.
struct GroupHead {
  std::uint64_t rows;
  bool maintain_order;
};
struct Subquery;
// The two sides' names differ, and all keys are kept.
struct Join {
  Frame right{};
  std::vector<Expr> left_keys{};
  std::vector<Expr> right_keys{};
  VcJoinKind kind = VC_JOIN_INNER;
  VcJoinOrder order = VC_ANY_ORDER;
  bool nulls_equal = false;
  std::optional<Expr> condition{};
  std::shared_ptr<const Subquery> right_query{};
};
using Step = std::variant<Select,
                          WithColumn,
                          Filter,
                          Slice,
                          RowIndex,
                          Gather,
                          Sort,
                          Concat,
                          GroupBy,
                          Unique,
                          GroupHead,
                          Join>;
using Query = std::vector<Step>;

struct Subquery {
  Query steps;
};
inline std::shared_ptr<const Subquery> subquery(Query steps) {
  return std::make_shared<const Subquery>(Subquery{std::move(steps)});
}
inline Query right_steps(const Join& join) {
  return join.right_query ? join.right_query->steps : Query{};
}

// Thrown by the reference and by the library's wrapper alike.
struct Refusal : std::runtime_error {
  explicit Refusal(VcStatus code, const std::string& message = "refused by the reference")
      : std::runtime_error(message), status(code) {}
  VcStatus status;
};

inline const std::vector<VcType> kNumericTypes = {VC_INT8,    VC_INT16,  VC_INT32,  VC_INT64,
                                                  VC_UINT8,   VC_UINT16, VC_UINT32, VC_UINT64,
                                                  VC_FLOAT32, VC_FLOAT64};
inline const std::vector<VcType> kAllTypes = {
    VC_NULL,   VC_BOOL,   VC_INT8,   VC_INT16,   VC_INT32,   VC_INT64, VC_UINT8,
    VC_UINT16, VC_UINT32, VC_UINT64, VC_FLOAT32, VC_FLOAT64, VC_DATE32};

inline bool is_float(VcType type) {
  return type == VC_FLOAT32 || type == VC_FLOAT64;
}
inline bool is_unsigned(VcType type) {
  return type >= VC_UINT8 && type <= VC_UINT64;
}
inline bool is_integer(VcType type) {
  return type >= VC_INT8 && type <= VC_UINT64;
}
inline bool is_numeric(VcType type) {
  return is_integer(type) || is_float(type);
}
inline int bits_of(VcType type) {
  if (is_integer(type)) {
    return 8 << ((type - VC_INT8) % 4);
  }
  if (type == VC_FLOAT64) {
    return 64;
  }
  return type <= VC_BOOL ? 1 : 32;
}
inline Int128 lowest(VcType type) {
  return is_unsigned(type) || type <= VC_BOOL ? 0 : -(Int128{1} << (bits_of(type) - 1));
}
inline Int128 highest(VcType type) {
  return lowest(type) + (Int128{1} << bits_of(type)) - 1;
}
inline Int128 wrap(Int128 value, VcType type) {
  return ((value - lowest(type)) & (highest(type) - lowest(type))) + lowest(type);
}

inline std::uint64_t to_bits(const Cell& cell, VcType type) {
  if (type == VC_FLOAT32) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(cell.real));
  }
  return type == VC_FLOAT64 ? std::bit_cast<std::uint64_t>(cell.real)
                            : static_cast<std::uint64_t>(cell.integer);
}

inline Cell from_bits(std::uint64_t bits, VcType type) {
  if (type == VC_FLOAT32) {
    return real_cell(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  }
  return type == VC_FLOAT64 ? real_cell(std::bit_cast<double>(bits))
                            : integer_cell(wrap(bits, type));
}

}  // namespace test
