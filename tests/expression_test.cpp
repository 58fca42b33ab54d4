#include <algorithm>
#include <cmath>

#include "support/harness.h"

namespace test {
namespace {

using Expressions = BackendTest;
ON_EVERY_BACKEND(Expressions);

constexpr std::size_t kRows = 1500;

Literal integer(Int128 value) {
  return {.type = value > highest(VC_INT64) ? VC_UINT64 : VC_INT64, .cell = integer_cell(value)};
}

Literal real(double value) {
  return {.type = VC_FLOAT64, .cell = real_cell(value)};
}

Frame every_type(Generator& random, Spread spread) {
  Frame frame;
  for (const VcType type : kAllTypes) {
    frame.push_back(random.column(vc_type_name(type), type, kRows, spread, 0.1));
  }
  return frame;
}

// Column with column, and a scalar on either side.
std::vector<Expr> in_all_forms(const std::vector<std::string>& functions,
                               Generator& random,
                               VcType type) {
  std::vector<Expr> exprs;
  for (const std::string& function : functions) {
    exprs.push_back(call(function, {col("a"), col("b")}));
    exprs.push_back(call(function, {col("a"), lit(random.literal(type, Spread::Small))}));
    exprs.push_back(call(function, {lit(random.literal(type, Spread::Extreme)), col("b")}));
  }
  return exprs;
}

Frame pair_of(Generator& random, VcType type, Spread spread, std::size_t rows = kRows) {
  return {random.column("a", type, rows, spread, 0.1), random.column("b", type, rows, spread, 0)};
}

TEST_P(Expressions, IntegerArithmetic) {
  for (const VcType type : kNumericTypes) {
    if (is_integer(type)) {
      expect_agreement(pair_of(random, type, Spread::Extreme),
                       in_all_forms(kArithmetic, random, type));
    }
  }
}

TEST_P(Expressions, FloatArithmeticHasTheSameBitsAsTheHost) {
  for (const VcType type : {VC_FLOAT32, VC_FLOAT64}) {
    const Frame frame = pair_of(random, type, Spread::Extreme, 20'000);
    for (const std::string& function : kArithmetic) {
      expect_agreement(frame, in_all_forms({function}, random, type));
    }
  }
}

TEST_P(Expressions, NarrowOperandsComputeAtTheLogicalWidth) {
  for (const VcType type : {VC_UINT16, VC_INT32, VC_UINT32, VC_INT64, VC_UINT64}) {
    for (const Spread spread : {Spread::Small, Spread::Offset}) {
      std::vector<Expr> exprs = {call("negate", {col("a")}), call("abs", {col("a")})};
      for (const std::string& function : kArithmetic) {
        exprs.push_back(call(function, {col("a"), col("b")}));
      }
      expect_agreement(pair_of(random, type, spread), exprs);
    }
  }
}

TEST_P(Expressions, Comparisons) {
  for (const VcType type : kAllTypes) {
    Frame frame = pair_of(random, type, Spread::Extreme);
    std::copy_n(frame[0].cells.begin(), kRows / 4, frame[1].cells.begin());
    std::vector<Expr> exprs = in_all_forms(kComparing, random, type);
    for (const VcClosed closed :
         {VC_CLOSED_BOTH, VC_CLOSED_LEFT, VC_CLOSED_RIGHT, VC_CLOSED_NONE}) {
      exprs.push_back(call("is_between",
                           {col("a"), col("b"), lit(random.literal(type, Spread::Small))}, closed));
    }
    expect_agreement(frame, exprs);
  }
}

TEST_P(Expressions, UnaryFunctionsAndChoices) {
  for (const VcType type : kAllTypes) {
    Frame frame = pair_of(random, type, Spread::Extreme);
    frame.push_back(random.column("p", VC_BOOL, kRows, Spread::Small, 0.2));
    const Expr scalar = lit(random.literal(type, Spread::Extreme));
    std::vector<Expr> exprs = {call("fill_null", {col("a"), col("b")}),
                               call("fill_null", {col("a"), scalar}),
                               call("if_else", {col("p"), col("a"), col("b")}),
                               call("if_else", {col("p"), scalar, lit({})}),
                               call("round", {col("a")}, 2),
                               call("round_away", {col("a")}, 1)};
    for (const std::string& function : kUnary) {
      exprs.push_back(call(function, {col("a")}));
    }
    expect_agreement(frame, exprs);
  }
}

TEST_P(Expressions, LogicIsKleenes) {
  const Frame frame = {random.column("a", VC_BOOL, kRows, Spread::Small, 0.3),
                       random.column("b", VC_BOOL, kRows, Spread::Small, 0.3),
                       random.column("n", VC_INT8, kRows, Spread::Small, 0)};
  std::vector<Expr> exprs = in_all_forms({"and", "or", "xor"}, random, VC_BOOL);
  exprs.insert(exprs.end(), {call("not", {col("a")}), call("and", {col("a"), lit({})}),
                             call("or", {lit({}), col("b")}), call("and", {col("a"), col("n")}),
                             call("if_else", {col("n"), col("a"), col("b")})});
  expect_agreement(frame, exprs);
}

TEST_P(Expressions, EveryPairOfTypes) {
  const Frame frame = every_type(random, Spread::Extreme);
  std::vector<Expr> exprs;
  for (std::size_t left = 0; left < frame.size(); ++left) {
    for (std::size_t right = 0; right < left; ++right) {
      exprs.push_back(call("sub", {col(frame[left].name), col(frame[right].name)}));
      exprs.push_back(call("lt", {col(frame[left].name), col(frame[right].name)}));
    }
  }
  exprs.push_back(call("le", {col("int64"), col("uint64")}));
  expect_agreement(frame, exprs);
}

TEST_P(Expressions, LiteralsWidenWhereTheyDoNotFit) {
  const Frame frame = every_type(random, Spread::Extreme);
  std::vector<Expr> exprs;
  for (const char* name : {"uint8", "int8", "uint32", "uint64", "int64", "float32"}) {
    for (const Literal& literal : {integer(-1), integer(300), integer(16'777'217),
                                   integer(highest(VC_UINT64)), real(0.1), real(1e300)}) {
      exprs.push_back(call("add", {col(name), lit(literal)}));
      exprs.push_back(call("ge", {lit(literal), col(name)}));
    }
  }
  expect_agreement(frame, exprs);
}

TEST_P(Expressions, EveryCast) {
  const Frame frame = every_type(random, Spread::Extreme);
  std::vector<Expr> exprs;
  for (const Data& source : frame) {
    for (const VcType target : kAllTypes) {
      exprs.push_back(cast(col(source.name), target));
    }
  }
  expect_agreement(frame, exprs);
}

TEST_P(Expressions, IsInOverFewValues) {
  Expr expr = call("is_in", {col("a")});
  for (const std::int64_t member : {-1000, -7, -1, 0, 3, 4, 11}) {
    expr.literals.push_back(from_scalar(vc_int(member)));
  }
  for (const VcType type : {VC_INT8, VC_UINT64}) {
    expect_agreement({random.column("a", type, 5000, Spread::Small, 0.1)}, {expr});
  }
}

TEST_P(Expressions, IsIn) {
  const Frame frame = every_type(random, Spread::Extreme);
  std::vector<Expr> exprs;
  for (const Data& data : frame) {
    Expr expr = call("is_in", {col(data.name)});
    for (std::size_t i = data.type == VC_BOOL ? 1 : random.below(400); i > 0; --i) {
      expr.literals.push_back({.type = data.type, .cell = random.pick(data.cells)});
    }
    if (is_numeric(data.type)) {
      expr.literals.insert(expr.literals.end(),
                           {real(2), real(2.5), real(-0.0), real(-NAN), integer(-1), integer(256)});
    }
    exprs.push_back(expr);
  }
  exprs.push_back(call("is_in", {col("int32")}));
  expect_agreement(frame, exprs);
}

TEST_P(Expressions, StrictCastFailsOnlyForRowsThatCount) {
  Frame frame = {random.column("x", VC_INT64, 40'000, Spread::Small, 0.1)};
  const Expr narrowed = cast(col("x"), VC_INT8, true);
  const Expr fits = call("lt", {col("x"), lit(integer(100))});
  EXPECT_TRUE(agrees(frame, {Select{{narrowed}}}));

  frame[0].cells[39'999] = integer_cell(300);
  frame[0].cells[35'001] = integer_cell(200);
  for (const Query& query :
       {Query{Select{{narrowed}}}, Query{Select{{aggregate(VC_SUM, narrowed)}}},
        Query{Filter{call("gt", {narrowed, lit(integer(0))})}},
        Query{Select{{call("if_else", {fits, lit(integer(0)), narrowed})}}}}) {
    EXPECT_TRUE(is_refused(VC_ERROR_OVERFLOW, "the value 200 of 'x' to int8",
                           [&] { library_run(context, frame, query); }));
  }
  EXPECT_TRUE(agrees(frame, {Filter{fits}, Select{{narrowed}}}));
  EXPECT_TRUE(agrees(frame, {Slice{.offset = 0, .length = 35'001}, Select{{narrowed}}}));
  EXPECT_TRUE(agrees(frame, {Select{{call("if_else", {fits, narrowed, lit(integer(0))})}}}));
  EXPECT_TRUE(agrees(
      frame,
      {Sort{{col("x")}, {VC_ASCENDING}},
       Filter{call("lt", {call("add", {col("x"), aggregate(VC_MIN, col("x"))}), lit(integer(80))})},
       Filter{call("gt", {narrowed, lit(integer(0))})}}));
}

}  // namespace
}  // namespace test
