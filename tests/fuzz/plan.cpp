// Any calls to the plan builder are taken or refused. A plan that runs gives the same rows when it
// is not rewritten, has other strategies, and reads a stream.
#include <array>

#include "fuzz.h"

using namespace test;

namespace {

constexpr std::array kTypeNames = {
    "bool",   "int8",   "uint64",        "float32",        "date32",
    "string", "int64",  "decimal(9, 2)", "decimal(38, 0)", "timestamp[ms, tz=Asia/Tokyo]",
    "binary", "uint16", "duration[s]",   "null",           "float64"};
constexpr std::array kColumnNames = {"a", "b", "c", "s", "x", "y"};
constexpr std::array kUnary = {"negate",  "abs",       "sqrt", "round",   "is_nan", "not",
                               "is_null", "len_chars", "year", "weekday", "hour"};
constexpr std::array kBinary = {"add",       "sub",       "mul",      "div",     "rem", "mod",
                                "floor_div", "eq",        "lt",       "ge",      "and", "or",
                                "xor",       "fill_null", "contains", "truncate"};
constexpr std::array kTernary = {"if_else", "slice", "like"};

Table rows_for(const Context& context) {
  const auto numbers = [&](VcType type, std::initializer_list<Int128> values) {
    Data data{.name = "", .type = type};
    for (const Int128 value : values) {
      data.cells.push_back(
          {.valid = value != 7, .integer = value, .real = static_cast<double>(value) / 4});
    }
    return upload(context, data);
  };
  const std::array owned = {numbers(VC_INT8, {1, -128, 7, 1, 0, 127}),
                            numbers(VC_INT64, {highest(VC_INT64), 1, 1, 7, -3, 0}),
                            numbers(VC_FLOAT64, {0, 2, 7, -6, 2, 400}),
                            string_column(context, {"", "12", "ab", "ab", "naïve and long", "-1"})};
  const std::array<const VcColumn*, 4> columns = {owned[0].get(), owned[1].get(), owned[2].get(),
                                                  owned[3].get()};
  return make<Table>(vc_create_table, context.get(), kColumnNames.data(), columns.data(),
                     columns.size());
}

class Builder {
 public:
  Builder(const std::uint8_t* data, std::size_t size) : input_(data, size) {}

  // A step that is refused is left out.
  Plan build(const Plan& scan) {
    std::vector<Plan> plans = {scan};
    for (int steps = 0; steps < 8 && input_.remaining_bytes() != 0; ++steps) {
      const Plan other = plans[number(0, std::ssize(plans) - 1)];
      succeeds([&] { plans.push_back(step(plans.back().get(), other.get())); });
    }
    return plans.back();
  }

 private:
  int number(int least, std::int64_t most) {
    return input_.ConsumeIntegralInRange(least, static_cast<int>(most));
  }

  VcType type() {
    VcType named = VC_NULL;
    check(vc_type_named(input_.PickValueInArray(kTypeNames), &named));
    return named;
  }

  VcScalar scalar() {
    const VcType named = type();
    const std::string_view text = input_.PickValueInArray({"", "ab", "1", "%", "1mo", "2h"});
    const std::int64_t integer =
        input_.ConsumeBool() ? input_.ConsumeIntegral<std::int64_t>() : number(-2, 5);
    return input_.PickValueInArray(
        {vc_int(integer), vc_uint(integer), vc_float(static_cast<double>(integer) / 2),
         vc_bool(integer != 0), vc_null(), vc_units(named > VC_BINARY ? named : VC_INT64, integer),
         vc_string(text.data(), text.size())});
  }

  const VcExpr* expr(int depth = 3) { return kept_.emplace_back(new_expr(depth)).get(); }

  ExprHandle new_expr(int depth) {
    const int kind = number(0, depth == 0 ? 2 : 13);
    if (kind <= 2) {
      return kind == 2 ? make<ExprHandle>(vc_expr_literal, scalar())
                       : make<ExprHandle>(vc_expr_column, input_.PickValueInArray(kColumnNames));
    }
    const VcExpr* first = expr(depth - 1);
    switch (kind) {
      case 3:
        return make<ExprHandle>(vc_expr_call, input_.PickValueInArray(kUnary), &first, 1);
      case 4:
        return make<ExprHandle>(vc_expr_call, input_.PickValueInArray(kTernary),
                                std::array{first, expr(depth - 1), expr(depth - 1)}.data(), 3);
      case 5:
        return make<ExprHandle>(vc_expr_cast, first, type(), input_.ConsumeBool());
      case 6:
        return make<ExprHandle>(vc_expr_is_in, first, std::array{scalar(), scalar()}.data(), 2);
      case 7:
        return make<ExprHandle>(vc_expr_aggregate, number(0, VC_CORR), first);
      case 8:
        return make<ExprHandle>(vc_expr_cum_sum, first);
      case 9:
        return make<ExprHandle>(vc_expr_round, first, number(-1, 40), number(0, 2));
      case 10:
        return make<ExprHandle>(vc_expr_quotient, first, expr(depth - 1), number(0, 39),
                                number(0, 2));
      case 11:
        return make<ExprHandle>(vc_expr_wrap, first, type());
      default:
        return make<ExprHandle>(vc_expr_call, input_.PickValueInArray(kBinary),
                                std::array{first, expr(depth - 1)}.data(), 2);
    }
  }

  std::vector<const VcExpr*> exprs(std::size_t count) {
    std::vector<const VcExpr*> list(count);
    for (const VcExpr*& each : list) {
      each = expr();
      if (input_.ConsumeBool()) {
        each = kept_
                   .emplace_back(
                       make<ExprHandle>(vc_expr_alias, each, input_.PickValueInArray(kColumnNames)))
                   .get();
      }
    }
    return list;
  }

  // Each promises the order of its rows.
  Plan step(const VcPlan* plan, const VcPlan* other) {
    const std::size_t count = number(1, 3) % 3;
    switch (number(0, 10)) {
      case 0:
        return make<Plan>(vc_plan_select, plan, exprs(count).data(), count);
      case 1:
        return make<Plan>(vc_plan_with_columns, plan, exprs(count).data(), count);
      case 2:
        return make<Plan>(vc_plan_filter, plan, expr());
      case 3:
        return make<Plan>(vc_plan_slice, plan, number(-8, 8), number(-1, 8));
      case 4:
        return make<Plan>(vc_plan_with_row_index, plan, "y");
      case 5:
        return make<Plan>(vc_plan_sort, plan, exprs(count).data(),
                          std::vector<VcOrder>(count, number(0, 4)).data(), count);
      case 6:
        return make<Plan>(vc_plan_concat, std::array{plan, other}.data(), 2);
      case 7:
        return make<Plan>(vc_plan_group_by, plan, exprs(count).data(), count, exprs(1).data(), 1,
                          true);
      case 8:
        return make<Plan>(vc_plan_group_head, plan, exprs(count).data(), count, number(0, 2),
                          input_.ConsumeBool());
      case 9:
        return make<Plan>(vc_plan_unique, plan, kColumnNames.data(), count, number(1, 4), true);
      default:
        const VcJoinOptions options{.size = sizeof(options),
                                    .kind = number(0, VC_JOIN_CROSS),
                                    .order = number(VC_LEFT_ORDER, VC_RIGHT_ORDER),
                                    .coalesce = number(0, 2),
                                    .nulls_equal = input_.ConsumeBool(),
                                    .condition = input_.ConsumeBool() ? expr() : nullptr};
        return make<Plan>(vc_plan_join, plan, other, exprs(count).data(), exprs(count).data(),
                          count, &options);
    }
  }

  FuzzedDataProvider input_;
  std::vector<ExprHandle> kept_;
};

// The rows, and the columns that are integers or booleans. Floats may be summed in another order.
std::vector<Int128> run(const Context& context, const Plan& plan) {
  const auto table = make<Table>(vc_plan_collect, context.get(), plan.get());
  std::uint64_t rows = 0;
  std::size_t columns = 0;
  check(vc_table_shape(table.get(), &rows, &columns));
  std::vector<Int128> seen = {rows};
  for (std::size_t i = 0; i < columns; ++i) {
    const char* name = nullptr;
    VcType type = VC_NULL;
    check(vc_table_field(table.get(), i, &name, &type));
    if (is_integer(type) || type == VC_BOOL) {
      for (const Cell& cell :
           download(context, make<Column>(vc_table_column, table.get(), name)).cells) {
        seen.push_back(cell.valid ? cell.integer : Int128{1} << 64);
      }
    }
  }
  return seen;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Context usual = fuzzing_context("");
  static const Context odd =
      fuzzing_context("optimize=0,few_strings=0,group_strategy=4,join_strategy=2,stream_bytes=1");
  static const Table usual_rows = rows_for(usual);
  static const Table odd_rows = rows_for(odd);
  ArrowArrayStream stream{};
  check(vc_export_arrow_stream(odd.get(), odd_rows.get(), &stream));
  const Plan streamed =
      Builder(data, size).build(make<Plan>(vc_plan_scan_arrow, odd.get(), &stream));
  const Plan plan = Builder(data, size).build(make<Plan>(vc_plan_scan, usual_rows.get()));
  succeeds([&] {
    char* text = nullptr;
    check(vc_plan_explain(usual.get(), plan.get(), VC_EXPLAIN_CODE, &text));
    vc_free_string(text);
  });
  succeeds([&] { require(run(usual, plan) == run(odd, streamed), "the results differ"); });
  return 0;
}
