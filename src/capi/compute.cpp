#include "capi/eager_call.h"

using namespace vc;
using namespace vc::capi;

namespace {

// `build` gives an expression over the column.
template <typename Build>
VcStatus map_column(const VcContext* context,
                    const VcColumn* column,
                    VcColumn** out,
                    const Build& build) {
  return run_plan(context, out,
                  [&](EagerCall& call) { return call.select(build(call.add(column, "column"))); });
}

VcStatus call_unary(const VcContext* context,
                    Function function,
                    const VcColumn* column,
                    VcColumn** out) {
  return map_column(context, column, out,
                    [&](const ExprPtr& input) { return call_expr(function, {input}); });
}

VcStatus call_binary(const VcContext* context,
                     Function (*function_from)(std::int32_t),
                     std::int32_t op,
                     const VcOperand& left,
                     const VcOperand& right,
                     VcColumn** out) {
  return run_plan(context, out, [&](EagerCall& call) {
    const Function function = function_from(op);
    return call.select(call_expr(function, {call.add(left, "left"), call.add(right, "right")}));
  });
}

}  // namespace

VcOperand vc_column_operand(const VcColumn* column) {
  return {.column = column, .scalar = {.type = kNoScalar, .is_valid = false, .value = {}}};
}

VcOperand vc_scalar_operand(VcScalar scalar) {
  return {.column = nullptr, .scalar = scalar};
}

VcStatus vc_arith(VcContext* context, VcArith op, VcOperand left, VcOperand right, VcColumn** out) {
  return call_binary(context, arithmetic_from, op, left, right, out);
}

VcStatus vc_compare(VcContext* context,
                    VcComparison op,
                    VcOperand left,
                    VcOperand right,
                    VcColumn** out) {
  return call_binary(context, comparison_from, op, left, right, out);
}

VcStatus vc_logic(VcContext* context, VcLogic op, VcOperand left, VcOperand right, VcColumn** out) {
  return call_binary(context, logic_from, op, left, right, out);
}

VcStatus vc_not(VcContext* context, const VcColumn* column, VcColumn** out) {
  return call_unary(context, Function::Not, column, out);
}

VcStatus vc_is_null(VcContext* context, const VcColumn* column, VcColumn** out) {
  return call_unary(context, Function::IsNull, column, out);
}

VcStatus vc_is_not_null(VcContext* context, const VcColumn* column, VcColumn** out) {
  return call_unary(context, Function::IsNotNull, column, out);
}

VcStatus vc_fill_null(VcContext* context, const VcColumn* column, VcOperand fill, VcColumn** out) {
  return run_plan(context, out, [&](EagerCall& call) {
    return call.select(
        call_expr(Function::FillNull, {call.add(column, "column"), call.add(fill, "fill")}));
  });
}

VcStatus vc_call(VcContext* context,
                 const char* function,
                 const VcOperand* operands,
                 size_t count,
                 VcColumn** out) {
  return run_plan(context, out, [&](EagerCall& call) {
    const Function named = function_named(text(function, "function"));
    std::vector<ExprPtr> arguments;
    for (const VcOperand& operand : items(operands, count, "operands")) {
      arguments.push_back(call.add(operand, fmt::format("operands[{}]", arguments.size())));
    }
    return call.select(call_expr(named, std::move(arguments)));
  });
}

VcStatus vc_round(VcContext* context,
                  const VcColumn* column,
                  int32_t decimals,
                  VcRounding mode,
                  VcColumn** out) {
  return map_column(context, column, out,
                    [&](const ExprPtr& input) { return round_from(input, decimals, mode); });
}

VcStatus vc_cast(VcContext* context,
                 const VcColumn* column,
                 VcType type,
                 bool strict,
                 VcColumn** out) {
  return map_column(context, column, out, [&](const ExprPtr& input) {
    return cast_expr(input, type_from(type), strict);
  });
}

VcStatus vc_is_between(VcContext* context,
                       const VcColumn* column,
                       VcOperand lower,
                       VcOperand upper,
                       VcClosed closed,
                       VcColumn** out) {
  return run_plan(context, out, [&](EagerCall& call) {
    const ExprPtr input = call.add(column, "column");
    return call.select(
        is_between_from(input, call.add(lower, "lower"), call.add(upper, "upper"), closed));
  });
}

VcStatus vc_is_in(VcContext* context,
                  const VcColumn* column,
                  const VcScalar* members,
                  size_t count,
                  VcColumn** out) {
  return map_column(context, column, out,
                    [&](const ExprPtr& input) { return is_in_from(input, members, count); });
}

VcStatus vc_filter(VcContext* context,
                   const VcColumn* column,
                   const VcColumn* mask,
                   VcColumn** out) {
  return run_plan(context, out, [&](EagerCall& call) {
    const ExprPtr values = call.add(column, "column");
    const ExprPtr keep = call.add(mask, "mask");
    return select_plan(filter_plan(call.scan(), keep), {values});
  });
}

VcStatus vc_slice(VcContext* context,
                  const VcColumn* column,
                  int64_t offset,
                  uint64_t length,
                  VcColumn** out) {
  return run_plan(context, out, [&](EagerCall& call) {
    call.add(column, "column");
    return slice_plan(call.scan(), offset, length);
  });
}

VcStatus vc_gather(VcContext* context,
                   const VcColumn* column,
                   const VcColumn* indices,
                   VcColumn** out) {
  return run_plan(context, out, [&](EagerCall& call) {
    call.add(column, "column");
    const VcColumn& rows = call.checked(indices, "indices");
    return gather_plan(call.scan(), rows.column, rows.field.type);
  });
}

VcStatus vc_sort(VcContext* context, const VcColumn* column, VcOrder order, VcColumn** out) {
  return run_plan(context, out, [&](EagerCall& call) {
    const ExprPtr key = call.add(column, "column");
    return sort_plan(call.scan(), {key}, {order_from(order)});
  });
}

VcStatus vc_argsort(VcContext* context, const VcColumn* column, VcOrder order, VcColumn** out) {
  return run_plan(context, out, [&](EagerCall& call) {
    const ExprPtr key = call.add(column, "column");
    const std::string index = key->name + " index";
    return select_plan(sort_plan(row_index_plan(call.scan(), index), {key}, {order_from(order)}),
                       {column_expr(index)});
  });
}

VcStatus vc_concat(VcContext* context,
                   const VcColumn* const* columns,
                   size_t count,
                   VcColumn** out) {
  return run_plan(context, out, [&](EagerCall& call) {
    std::vector<PlanPtr> parts;
    for (const VcColumn* handle : items(columns, count, "columns")) {
      const VcColumn& part = call.checked(handle, "columns");
      Field field = part.field;
      field.name =
          parts.empty() ? call.add(handle, "columns")->name : parts[0]->schema.fields[0].name;
      parts.push_back(scan_plan(make_table({.fields = {field}}, {part.column})));
    }
    return concat_plan(std::move(parts));
  });
}

VcStatus vc_cum_sum(VcContext* context, const VcColumn* column, VcColumn** out) {
  return map_column(context, column, out,
                    [](const ExprPtr& input) { return aggregate_expr(Aggregate::CumSum, input); });
}

VcStatus vc_reduce(VcContext* context,
                   const VcColumn* column,
                   VcAggregate aggregate,
                   VcScalar* out) {
  return produce(out, [&] {
    EagerCall call(context);
    return call.run_to_scalar(call.select(aggregate_from(aggregate, call.add(column, "column"))));
  });
}
