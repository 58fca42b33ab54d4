// Each eager call against the reference. The plan tests cover the types and sizes behind them.
#include "support/harness.h"

namespace test {
namespace {

class Eager : public BackendTest {
 protected:
  template <typename Function, typename... Args>
  ::testing::AssertionResult gives(const Query& query, Function function, Args... args) {
    return same_data(download(context, make<Column>(function, context.get(), args...)),
                     reference_run(frame, query)[0]);
  }

  template <typename Function, typename... Args>
  ::testing::AssertionResult gives(const Expr& expr, Function function, Args... args) {
    return gives(Query{Select{{expr}}}, function, args...);
  }

  Frame frame = {random.column("a", VC_INT16, 777, Spread::Small, 0.1),
                 random.column("b", VC_INT16, 777, Spread::Small, 0),
                 random.column("p", VC_BOOL, 777, Spread::Small, 0.1),
                 random.column("x", VC_FLOAT32, 777, Spread::Small, 0)};
  Column a = upload(context, frame[0]);
  Column b = upload(context, frame[1]);
  Column p = upload(context, frame[2]);
  Column x = upload(context, frame[3]);
  Literal three = from_scalar(vc_int(3));
};
ON_EVERY_BACKEND(Eager);

VcOperand operand(const Column& column) {
  return vc_column_operand(column.get());
}

VcOperand operand(const Literal& literal) {
  return vc_scalar_operand(to_scalar(literal));
}

TEST_P(Eager, ArithmeticAndComparison) {
  for (VcArith op = VC_ADD; op <= VC_FLOOR_DIV; ++op) {
    EXPECT_TRUE(
        gives(call(kArithmetic[op], {col("a"), col("b")}), vc_arith, op, operand(a), operand(b)));
  }
  for (VcComparison op = VC_EQ; op <= VC_GE; ++op) {
    EXPECT_TRUE(gives(call(kComparing[op], {lit(three), col("a")}), vc_compare, op, operand(three),
                      operand(a)));
  }
  EXPECT_TRUE(gives(call("mul", {col("a"), col("a")}), vc_arith, VC_MUL, operand(a), operand(a)));
  EXPECT_TRUE(
      gives(call("sub", {col("a"), lit(three)}), vc_arith, VC_SUB, operand(a), operand(three)));
}

TEST_P(Eager, BooleansAndNulls) {
  const Literal yes = from_scalar(vc_bool(true));
  EXPECT_TRUE(gives(call("and", {col("p"), lit({})}), vc_logic, VC_AND, operand(p),
                    vc_scalar_operand(vc_null())));
  EXPECT_TRUE(gives(call("or", {col("p"), lit(yes)}), vc_logic, VC_OR, operand(p), operand(yes)));
  EXPECT_TRUE(gives(call("xor", {col("p"), lit(yes)}), vc_logic, VC_XOR, operand(p), operand(yes)));
  EXPECT_TRUE(gives(call("not", {col("p")}), vc_not, p.get()));
  EXPECT_TRUE(gives(call("is_null", {col("a")}), vc_is_null, a.get()));
  EXPECT_TRUE(gives(call("is_not_null", {col("a")}), vc_is_not_null, a.get()));
  EXPECT_TRUE(
      gives(call("fill_null", {col("a"), lit(three)}), vc_fill_null, a.get(), operand(three)));
}

TEST_P(Eager, OtherFunctions) {
  const std::vector operands = {operand(p), operand(a), operand(three)};
  EXPECT_TRUE(gives(call("if_else", {col("p"), col("a"), lit(three)}), vc_call, "if_else",
                    operands.data(), 3));
  EXPECT_TRUE(
      gives(call("round_away", {col("x")}, 1), vc_round, x.get(), 1, VC_HALF_AWAY_FROM_ZERO));
  EXPECT_TRUE(gives(cast(col("a"), VC_UINT8), vc_cast, a.get(), VC_UINT8, false));
  EXPECT_TRUE(gives(call("is_between", {col("a"), col("b"), lit(three)}, VC_CLOSED_LEFT),
                    vc_is_between, a.get(), operand(b), operand(three), VC_CLOSED_LEFT));
  const std::vector members = {vc_uint(3), vc_float(-2)};
  EXPECT_TRUE(gives(
      Expr{.op = "is_in", .arguments = {col("a")}, .literals = {three, from_scalar(members[1])}},
      vc_is_in, a.get(), members.data(), 2));
}

TEST_P(Eager, MovingRows) {
  const Data indices{
      .name = "", .type = VC_UINT16, .cells = {integer_cell(776), Cell{}, integer_cell(0)}};
  const Sort sort{{col("a")}, {VC_DESCENDING | VC_NULLS_FIRST}};
  EXPECT_TRUE(gives(Query{Filter{col("p")}}, vc_filter, a.get(), p.get()));
  EXPECT_TRUE(gives(Query{Slice{.offset = -70, .length = 50}}, vc_slice, a.get(), -70, 50));
  EXPECT_TRUE(gives(Query{Gather{indices}}, vc_gather, a.get(), upload(context, indices).get()));
  EXPECT_TRUE(gives(Query{sort}, vc_sort, a.get(), sort.orders[0]));
  EXPECT_TRUE(gives(Query{RowIndex{"row"}, sort}, vc_argsort, a.get(), sort.orders[0]));
}

TEST_P(Eager, Reduce) {
  for (VcAggregate kind = VC_SUM; kind <= VC_ALL; ++kind) {
    const bool is_logical = kind >= VC_ANY;
    VcScalar scalar{};
    check(vc_reduce(context.get(), is_logical ? p.get() : a.get(), kind, &scalar));
    EXPECT_TRUE(same_data(
        {.name = "", .type = scalar.type, .cells = {from_scalar(scalar).cell}},
        reference_run(frame, {Select{{aggregate(kind, col(is_logical ? "p" : "a"))}}})[0]));
  }
}

}  // namespace
}  // namespace test
