#include "support/library.h"

#include <algorithm>
#include <cstring>

namespace test {
namespace {

// Exactly as long as needed, so that ASan sees any overrun.
class Packed {
 public:
  Packed(std::size_t rows, int bits) : bits_(bits), bytes_(((rows * bits) + 7) / 8) {}

  std::uint8_t* data() { return bytes_.data(); }

  void set(std::size_t row, std::uint64_t value) {
    if (bits_ == 1) {
      bytes_[row / 8] |= (value & 1) << (row % 8);
    } else {
      std::memcpy(&bytes_[row * bits_ / 8], &value, bits_ / 8);
    }
  }

  [[nodiscard]] std::uint64_t get(std::size_t row) const {
    std::uint64_t value = 0;
    std::memcpy(&value, &bytes_[row * bits_ / 8], (bits_ + 7) / 8);
    return bits_ == 1 ? (value >> (row % 8)) & 1 : value;
  }

 private:
  std::size_t bits_;
  std::vector<std::uint8_t> bytes_;
};

ExprHandle build_expr(const Expr& expr);

struct ExprList {
  explicit ExprList(const std::vector<Expr>& exprs) {
    for (const Expr& expr : exprs) {
      add(build_expr(expr));
    }
  }
  void add(const ExprHandle& handle) {
    owners.push_back(handle);
    raw.push_back(handle.get());
  }

  std::vector<ExprHandle> owners;
  std::vector<const VcExpr*> raw;
};

ExprHandle build_expr(const Expr& expr) {
  const ExprList arguments(expr.arguments);
  const std::vector<const VcExpr*>& in = arguments.raw;
  std::vector<VcScalar> scalars;
  scalars.reserve(expr.literals.size());
  for (const Literal& literal : expr.literals) {
    scalars.push_back(to_scalar(literal));
  }
  if (expr.op == "column") {
    return make<ExprHandle>(vc_expr_column, expr.column.c_str());
  }
  if (expr.op == "literal") {
    return make<ExprHandle>(vc_expr_literal, scalars[0]);
  }
  if (expr.op == "cast") {
    return make<ExprHandle>(vc_expr_cast, in[0], expr.option, expr.strict);
  }
  if (expr.op == "is_in") {
    return make<ExprHandle>(vc_expr_is_in, in[0], scalars.data(), scalars.size());
  }
  if (expr.op == "is_between") {
    return make<ExprHandle>(vc_expr_is_between, in[0], in[1], in[2], expr.option);
  }
  if (expr.op == "cum_sum") {
    return make<ExprHandle>(vc_expr_cum_sum, in[0]);
  }
  if (expr.op == "aggregate" && expr.option == VC_QUANTILE) {
    return make<ExprHandle>(vc_expr_quantile, in[0], expr.quantile, expr.interpolation);
  }
  if (expr.op == "aggregate" && expr.option == VC_CORR) {
    return make<ExprHandle>(vc_expr_corr, in[0], in[1]);
  }
  if (expr.op == "aggregate") {
    return make<ExprHandle>(vc_expr_aggregate, expr.option, in[0]);
  }
  if (expr.option != 0) {
    return make<ExprHandle>(vc_expr_round, in[0], expr.option,
                            expr.op == "round" ? VC_HALF_TO_EVEN : VC_HALF_AWAY_FROM_ZERO);
  }
  return make<ExprHandle>(vc_expr_call, expr.op.c_str(), in.data(), in.size());
}

ExprHandle named(const Expr& expr, const std::string& name) {
  return make<ExprHandle>(vc_expr_alias, build_expr(expr).get(), name.c_str());
}

ExprList numbered(const std::vector<Expr>& exprs, const std::string& prefix) {
  ExprList list({});
  for (const Expr& expr : exprs) {
    list.add(named(expr, prefix + std::to_string(list.raw.size())));
  }
  return list;
}

struct StepBuilder {
  const Context& context;
  const VcPlan* input;

  Plan operator()(const Select& step) const {
    const ExprList exprs = numbered(step.exprs, "c");
    return make<Plan>(vc_plan_select, input, exprs.raw.data(), exprs.raw.size());
  }
  Plan operator()(const WithColumn& step) const {
    ExprList exprs({});
    exprs.add(named(step.expr, step.name));
    return make<Plan>(vc_plan_with_columns, input, exprs.raw.data(), 1);
  }
  Plan operator()(const Filter& step) const {
    return make<Plan>(vc_plan_filter, input, build_expr(step.predicate).get());
  }
  Plan operator()(const Slice& step) const {
    return make<Plan>(vc_plan_slice, input, step.offset, step.length);
  }
  Plan operator()(const RowIndex& step) const {
    return make<Plan>(vc_plan_with_row_index, input, step.name.c_str());
  }
  Plan operator()(const Gather& step) const {
    return make<Plan>(vc_plan_gather, input, upload(context, step.indices).get());
  }
  Plan operator()(const Sort& step) const {
    return make<Plan>(vc_plan_sort, input, ExprList(step.keys).raw.data(), step.orders.data(),
                      step.keys.size());
  }
  Plan operator()(const Concat& step) const {
    std::vector<Plan> owners;
    std::vector<const VcPlan*> plans = {input};
    for (const Frame& part : step.parts) {
      plans.push_back(owners.emplace_back(build_plan(context, upload(context, part), {})).get());
    }
    return make<Plan>(vc_plan_concat, plans.data(), plans.size());
  }
  Plan operator()(const GroupBy& step) const {
    return make<Plan>(vc_plan_group_by, input, numbered(step.keys, "k").raw.data(),
                      step.keys.size(), numbered(step.aggregates, "c").raw.data(),
                      step.aggregates.size(), step.maintain_order);
  }
  Plan operator()(const Unique& step) const {
    std::vector<const char*> names(step.names.size());
    std::ranges::transform(step.names, names.begin(), &std::string::c_str);
    return make<Plan>(vc_plan_unique, input, names.data(), names.size(), step.keep,
                      step.maintain_order);
  }
  Plan operator()(const GroupHead& step) const {
    const char* name = nullptr;
    VcType type = VC_NULL;
    check(vc_plan_field(input, 0, &name, &type));
    return make<Plan>(vc_plan_group_head, input, ExprList({col(name)}).raw.data(), 1, step.rows,
                      step.maintain_order);
  }
  Plan operator()(const Join& step) const {
    const ExprHandle condition = step.condition ? build_expr(*step.condition) : nullptr;
    const VcJoinOptions options{.size = sizeof(options),
                                .kind = step.kind,
                                .order = step.order,
                                .coalesce = VC_KEEP_BOTH_KEYS,
                                .nulls_equal = step.nulls_equal,
                                .condition = condition.get()};
    return make<Plan>(vc_plan_join, input,
                      build_plan(context, upload(context, step.right), right_steps(step)).get(),
                      ExprList(step.left_keys).raw.data(), ExprList(step.right_keys).raw.data(),
                      step.left_keys.size(), &options);
  }
};

}  // namespace

void check(VcStatus status) {
  if (status != VC_OK) {
    throw Refusal(status, vc_last_error());
  }
}

void release(VcContext* handle) {
  vc_release_context(handle);
}
void release(VcColumn* handle) {
  vc_release_column(handle);
}
void release(VcTable* handle) {
  vc_release_table(handle);
}
void release(VcExpr* handle) {
  vc_release_expr(handle);
}
void release(VcPlan* handle) {
  vc_release_plan(handle);
}

void release(VcGroupByResult* handle) {
  vc_release_groupby(handle);
}

Context open_context(VcContextOptions options) {
  options.size = sizeof(options);
  return make<Context>(vc_create_context, &options);
}

VcContextInfo info_of(const Context& context) {
  VcContextInfo info{.size = sizeof(info)};
  check(vc_context_info(context.get(), &info));
  return info;
}

VcColumnInfo info_of(const Column& column) {
  VcColumnInfo info{.size = sizeof(info)};
  check(vc_column_info(column.get(), &info));
  return info;
}

VcScalar to_scalar(const Literal& literal) {
  VcScalar scalar{.type = literal.type, .is_valid = literal.cell.valid};
  scalar.value.u = to_bits(literal.cell, is_float(literal.type) ? VC_FLOAT64 : literal.type);
  return scalar;
}

Literal from_scalar(const VcScalar& scalar) {
  Cell cell = from_bits(scalar.value.u, is_float(scalar.type) ? VC_FLOAT64 : scalar.type);
  cell.valid = scalar.is_valid;
  return {.type = scalar.type, .cell = cell};
}

Column upload(const Context& context, const Data& data) {
  const std::size_t rows = data.cells.size();
  Packed values(rows, bits_of(data.type));
  Packed validity(rows, 1);
  for (std::size_t row = 0; row < rows; ++row) {
    values.set(row, to_bits(data.cells[row], data.type));
    validity.set(row, data.cells[row].valid ? 1 : 0);
  }
  return make<Column>(vc_create_column, context.get(), data.type, rows, values.data(),
                      validity.data());
}

Table upload(const Context& context, const Frame& frame) {
  std::vector<Column> owners;
  std::vector<const VcColumn*> columns;
  std::vector<const char*> names;
  for (const Data& data : frame) {
    columns.push_back(owners.emplace_back(upload(context, data)).get());
    names.push_back(data.name.c_str());
  }
  return make<Table>(vc_create_table, context.get(), names.data(), columns.data(), columns.size());
}

Data download(const Context& context, const Column& column) {
  const VcColumnInfo info = info_of(column);
  Packed values(info.rows, bits_of(info.type));
  Packed validity(info.rows, 1);
  check(vc_read_column(context.get(), column.get(), info.rows, values.data(), validity.data()));
  Data data{.name = "", .type = info.type};
  for (std::size_t row = 0; row < info.rows; ++row) {
    data.cells.push_back(validity.get(row) != 0 ? from_bits(values.get(row), info.type) : Cell{});
  }
  return data;
}

Frame download(const Context& context, const Table& table) {
  std::uint64_t rows = 0;
  std::size_t columns = 0;
  check(vc_table_shape(table.get(), &rows, &columns));
  Frame frame;
  for (std::size_t i = 0; i < columns; ++i) {
    const char* name = nullptr;
    VcType type = VC_NULL;
    check(vc_table_field(table.get(), i, &name, &type));
    frame.push_back(download(context, make<Column>(vc_table_column, table.get(), name)));
    frame.back().name = name;
    if (frame.back().type != type || frame.back().cells.size() != rows) {
      throw Refusal(VC_ERROR_INTERNAL, "a column disagrees with its table");
    }
  }
  return frame;
}

Plan build_plan(const Context& context, const Table& table, const Query& query) {
  auto plan = make<Plan>(vc_plan_scan, table.get());
  for (const Step& step : query) {
    plan = std::visit(StepBuilder{.context = context, .input = plan.get()}, step);
  }
  return plan;
}

Frame library_run(const Context& context, const Frame& frame, const Query& query) {
  const Plan plan = build_plan(context, upload(context, frame), query);
  return download(context, make<Table>(vc_plan_collect, context.get(), plan.get()));
}

std::string explain(const Context& context,
                    const Frame& frame,
                    const Query& query,
                    VcExplain flags) {
  char* text = nullptr;
  check(vc_plan_explain(context.get(), build_plan(context, upload(context, frame), query).get(),
                        flags, &text));
  return std::unique_ptr<char, decltype(&vc_free_string)>(text, vc_free_string).get();
}

}  // namespace test
