#include "support/generator.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "support/reference.h"

namespace test {
namespace {

template <typename Real>
std::vector<double> special_reals() {
  using Limits = std::numeric_limits<Real>;
  return {0,
          0.5,
          1,
          1.5,
          2.5,
          0.1F,
          127.5,
          128,
          255.5,
          256,
          0x1p31,
          0x1p32,
          0x1p52,
          0x1p63,
          0x1p64,
          Limits::max(),
          Limits::min(),
          Limits::denorm_min(),
          Limits::infinity(),
          Limits::quiet_NaN()};
}

}  // namespace

double Generator::extreme_real(VcType type) {
  const bool is_single = type == VC_FLOAT32;
  const double sign = chance(0.5) ? -1 : 1;
  const double fraction = sign * static_cast<double>(random_()) * 0x1p-64;
  switch (below(5)) {
    case 0:
      return std::copysign(pick(is_single ? special_reals<float>() : special_reals<double>()),
                           sign);
    case 1:
      return std::ldexp(fraction,
                        (is_single ? -150 : -1075) + static_cast<int>(below(is_single ? 54 : 112)));
    case 2:
      return std::ldexp(fraction, static_cast<int>(below(68)));
    case 3:
      return fraction * 4;
    default:
      return is_single ? std::bit_cast<float>(static_cast<std::uint32_t>(random_()))
                       : std::bit_cast<double>(random_());
  }
}

Cell Generator::value(VcType type, Spread spread) {
  if (type == VC_NULL) {
    return {};
  }
  const Int128 small = Int128{below(41)} - (lowest(type) < 0 ? 20 : 0);
  if (is_float(type)) {
    const double real =
        spread == Spread::Small ? static_cast<double>(small) / 4 : extreme_real(type);
    return real_cell(type == VC_FLOAT32 ? static_cast<float>(real) : real);
  }
  if (spread == Spread::Small || chance(0.2)) {
    return integer_cell(wrap(small, type));
  }
  if (chance(0.25)) {
    return integer_cell(wrap(pick<Int128>({lowest(type), highest(type), -1, 0}), type));
  }
  const Int128 magnitude = random_() >> (chance(0.5) ? 0 : below(64));
  return integer_cell(wrap(chance(0.5) ? magnitude : -magnitude, type));
}

Data Generator::column(std::string name,
                       VcType type,
                       std::size_t rows,
                       Spread spread,
                       double null_share) {
  Data data{.name = std::move(name), .type = type};
  const Cell anchor = value(type, Spread::Extreme);
  const Int128 window =
      Int128{1} << std::min(pick<int>({8, 16, 32}), std::max(bits_of(type) / 2, 1));
  const Int128 start = std::min(anchor.integer, highest(type) - window + 1);
  for (std::size_t row = 0; row < rows; ++row) {
    Cell cell = spread == Spread::Constant ? anchor : value(type, spread);
    if (spread == Spread::Offset && !is_float(type)) {
      cell.integer = start + (random_() % window);
    }
    if (chance(null_share)) {
      cell = value(type, Spread::Extreme);
      cell.valid = false;
    }
    data.cells.push_back(cell);
  }
  return data;
}

Data Generator::keys(std::string name, Keys keys, std::size_t rows, std::int64_t spacing) {
  Data data{.name = std::move(name), .type = VC_INT64};
  std::size_t rising = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    rising += chance(0.33) ? 1 : 0;
    const std::vector<std::size_t> choices = {below(20), 7, row, chance(0.9) ? 7 : below(rows),
                                              rising};
    data.cells.push_back(integer_cell(Int128{choices[static_cast<std::size_t>(keys)]} * spacing));
  }
  if (keys == Keys::Distinct) {
    std::ranges::shuffle(data.cells, random_);
  }
  return data;
}

Expr Generator::any_expression(const Frame& frame, int depth) {
  if (depth == 0) {
    return col(frame[below(frame.size())].name);
  }
  const auto inner = [&] { return expression(frame, static_cast<int>(below(depth))); };
  const auto inner_or_literal = [&] {
    return chance(0.6)
               ? inner()
               : lit(literal(pick(kAllTypes), chance(0.7) ? Spread::Small : Spread::Extreme));
  };
  switch (below(10)) {
    case 0:
      return call(pick(kUnary), {inner()});
    case 1:
      return cast(inner(), pick(kAllTypes));
    case 2:
      return call("if_else", {predicate(frame), inner_or_literal(), inner()});
    case 3:
      return call("fill_null", {inner(), inner_or_literal()});
    case 4:
      return call(pick(kComparing), {inner(), inner_or_literal()});
    case 5:
      return call(
          "sub",
          {inner(), aggregate(pick<VcAggregate>({VC_MIN, VC_MAX, VC_COUNT, VC_FIRST}), inner())});
    case 6:
      return call(pick(kArithmetic), {inner_or_literal(), inner()});
    default:
      return call(pick(kArithmetic), {inner(), inner_or_literal()});
  }
}

Expr Generator::expression(const Frame& frame, int depth) {
  while (true) {
    Expr expr = any_expression(frame, depth);
    if (is_well_typed(expr, frame)) {
      return expr;
    }
  }
}

// Compares with a value from the data, so that some rows pass and some do not.
Expr Generator::predicate(const Frame& frame) {
  const Data& data = frame[below(frame.size())];
  const Cell pivot = data.cells.empty() ? Cell{} : pick(data.cells);
  Expr test = call(
      pick<std::string>({"ne", "lt", "le", "gt", "ge"}),
      {col(data.name),
       lit({.type = data.type, .cell = pivot.valid ? pivot : value(data.type, Spread::Small)})});
  return chance(0.6)
             ? test
             : call(pick<std::string>({"and", "or", "or", "xor"}), {test, predicate(frame)});
}

Step Generator::step(const Frame& frame) {
  const std::size_t rows = frame[0].cells.size();
  switch (below(9)) {
    case 0:
    case 1:
      return Filter{predicate(frame)};
    case 2:
      return Slice{.offset = static_cast<std::int64_t>(below((rows / 2) + 1)) -
                             (chance(0.3) ? std::ssize(frame[0].cells) : 0),
                   .length = (rows / 2) + below(rows + 1)};
    case 3: {
      Data indices = column("", pick<VcType>({VC_INT32, VC_UINT64}), below(rows + 40),
                            Spread::Small, rows == 0 ? 1 : 0.1);
      for (Cell& cell : indices.cells) {
        cell.integer = cell.valid ? below(rows) : cell.integer;
      }
      return Gather{indices};
    }
    case 4:
    case 5: {
      Sort sort;
      for (std::size_t keys = 1 + below(2); keys > 0; --keys) {
        sort.keys.push_back(expression(frame, chance(0.2) ? 1 : 0));
        sort.orders.push_back(below(4));
      }
      return sort;
    }
    case 6:
      return RowIndex{"index" + std::to_string(random_())};
    default:
      return WithColumn{.name = chance(0.5) ? frame.back().name : "new",
                        .expr = expression(frame, 3)};
  }
}

Join Generator::join(const Frame& frame) {
  Join join{.kind = static_cast<VcJoinKind>(below(VC_JOIN_CROSS)),
            .order = chance(0.5) ? VC_LEFT_ORDER : VC_RIGHT_ORDER,
            .nulls_equal = chance(0.3)};
  // Some of the left rows, so that keys match, and few enough that equal ones do not multiply far.
  Rows rows(pick<std::size_t>({0, 3, 12}));
  for (auto& row : rows) {
    row = rows_of(frame) == 0 || chance(0.1) ? std::nullopt : std::optional(below(rows_of(frame)));
  }
  join.right = take(frame, rows);
  const std::string suffix = std::to_string(random_());
  for (Data& data : join.right) {
    if (join.left_keys.empty() || chance(0.3)) {
      join.left_keys.push_back(col(data.name));
      join.right_keys.push_back(col(data.name + suffix));
    }
    data.name += suffix;
  }
  if (chance(0.4)) {
    join.condition =
        call(pick<std::string>({"and", "xor"}), {predicate(frame), predicate(join.right)});
  }
  join.right_query = subquery(chance(0.3) ? Query{Filter{predicate(join.right)}} : Query{});
  return join;
}

Step Generator::keyed_step(const Frame& frame) {
  switch (below(8)) {
    case 0:
      return Unique{{pick(frame).name}, static_cast<VcKeep>(1 + below(3)), true};
    case 1:
      return GroupHead{below(3), chance(0.5)};
    case 2:
      return Concat{{frame}};
    case 3:
    case 4: {
      GroupBy step{.keys = {}, .aggregates = {}, .maintain_order = true};
      for (std::size_t count = 1 + below(2); count > 0; --count) {
        step.keys.push_back(expression(frame, chance(0.2) ? 1 : 0));
        const auto kind =
            pick<VcAggregate>({VC_MIN, VC_MAX, VC_COUNT, VC_FIRST, VC_LAST, VC_N_UNIQUE});
        step.aggregates.push_back(aggregate(kind, expression(frame, static_cast<int>(below(3)))));
      }
      return step;
    }
    default:
      return join(frame);
  }
}

}  // namespace test
