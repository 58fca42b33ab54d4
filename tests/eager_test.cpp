// Each eager call against the reference. The plan tests cover the types and sizes behind them.
#include <array>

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

// These are plans of the steps that other tests cover, so one setting of each back end does.
using EagerKeys = Eager;
ON_BACKENDS(EagerKeys, kPlainBackends);

TEST_P(EagerKeys, Order) {
  const std::array<const VcColumn*, 2> both = {a.get(), b.get()};
  const std::array<VcOrder, 2> orders = {VC_NULLS_FIRST, VC_DESCENDING};
  const VcColumn* payload = x.get();
  EXPECT_TRUE(gives(Query{Sort{{col("a"), col("b")}, {orders[0], orders[1]}}, Select{{col("x")}}},
                    vc_sort_by, &payload, 1, both.data(), orders.data(), 2));
  EXPECT_TRUE(gives(Query{Sort{{col("a")}, {VC_DESCENDING}}, Slice{.offset = 0, .length = 9}},
                    vc_top_k, a.get(), 9, VC_DESCENDING));
  EXPECT_TRUE(gives(Query{Unique{{"a"}, VC_KEEP_FIRST, true}}, vc_unique, a.get(), true));
  EXPECT_TRUE(gives(call("cum_sum", {col("a")}), vc_cum_sum, a.get()));
  EXPECT_TRUE(gives(Query{Select{{col("a")}}, Concat{{{frame[1]}}}}, vc_concat, both.data(), 2));
  EXPECT_TRUE(gives(Query{GroupHead{2, false}}, vc_gather, a.get(),
                    make<Column>(vc_group_head, context.get(), both.data(), 1, 2).get()));
}

TEST_P(EagerKeys, GroupByAndAggregate) {
  const std::vector<VcAggregation> aggregations = {
      {.aggregate = VC_LEN},
      {.aggregate = VC_SUM, .column = b.get()},
      {.aggregate = VC_QUANTILE, .column = b.get(), .quantile = 0.2, .interpolation = VC_HIGHER},
      {.aggregate = VC_CORR, .column = b.get(), .other = a.get()}};
  const std::vector<Expr> exprs = {aggregate(VC_LEN, col("b")), aggregate(VC_SUM, col("b")),
                                   quantile(col("b"), 0.2, VC_HIGHER),
                                   call("aggregate", {col("b"), col("a")}, VC_CORR)};
  const VcColumn* key = p.get();
  auto result = make<std::shared_ptr<VcGroupByResult>>(vc_groupby, context.get(), &key, 1,
                                                       aggregations.data(), 4, true);
  const Frame expected = reference_run(frame, {GroupBy{{col("p")}, exprs, true}});
  for (std::size_t i = 0; i < exprs.size(); ++i) {
    EXPECT_TRUE(same_data(download(context, make<Column>(vc_groupby_aggregate, result.get(), i)),
                          expected[i + 1]));
  }
  EXPECT_TRUE(is_refused(VC_ERROR_INDEX_OUT_OF_RANGE, "no key 1 among 1",
                         [&] { make<Column>(vc_groupby_key, result.get(), 1); }));
  const auto keys = make<Column>(vc_groupby_key, result.get(), 0);
  result = nullptr;
  EXPECT_TRUE(same_data(download(context, keys), expected[0]));

  VcScalar scalar{};
  check(vc_aggregate(context.get(), aggregations[2], &scalar));
  EXPECT_EQ(scalar.value.f, reference_run(frame, {Select{{exprs[2]}}})[0].cells[0].real);
}

TEST_P(EagerKeys, Joins) {
  const Frame left = {frame[0]};
  const Frame right = {random.column("r", VC_INT64, 30, Spread::Small, 0.1)};
  const std::array tables = {upload(context, left), upload(context, right)};
  const std::array names = {"a", "r"};
  const VcJoinSide left_side{.table = tables[0].get(), .keys = names.data(), .key_count = 1};
  const VcJoinSide right_side{.table = tables[1].get(), .keys = &names[1], .key_count = 1};
  Join join{.right = right,
            .left_keys = {col("a")},
            .right_keys = {col("r")},
            .right_query = subquery({RowIndex{"j"}})};
  const auto expect_rows = [&](const auto& function, auto... arguments) {
    std::array<VcColumn*, 2> outs{};
    check(function(context.get(), arguments..., outs.data(), &outs[1]));
    const Frame rows = {download(context, Column(outs[0], vc_release_column)),
                        download(context, Column(outs[1], vc_release_column))};
    const Query in_order = {Sort{{col("i"), col("j")}, {0, 0}}, Select{{col("i"), col("j")}}};
    const Frame actual = reference_run(
        {{"i", rows[0].type, rows[0].cells}, {"j", rows[1].type, rows[1].cells}}, in_order);
    const Frame expected = reference_run(reference_run(left, {RowIndex{"i"}, join}), in_order);
    EXPECT_TRUE(same_data(actual[0], expected[0]));
    EXPECT_TRUE(same_data(actual[1], expected[1]));
  };
  const Column other = upload(context, right[0]);
  const std::array<const VcColumn*, 2> keys = {a.get(), other.get()};
  expect_rows(vc_inner_join, keys.data(), &keys[1], 1);
  VcJoinOptions options{.size = sizeof(options), .kind = join.kind = VC_JOIN_FULL};
  expect_rows(vc_join_rows, left_side, right_side, &options);

  options.kind = join.kind = VC_JOIN_ANTI;
  EXPECT_TRUE(same_data(
      download(context, make<Table>(vc_join, context.get(), left_side, right_side, &options))[0],
      reference_run(left, {join})[0]));
}

}  // namespace
}  // namespace test
