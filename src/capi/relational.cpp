#include <algorithm>

#include "capi/eager_call.h"
#include "plan/formulas.h"

using namespace vc;
using namespace vc::capi;

namespace {

// Gives the caller all of the columns, or none.
void publish_all(const EnginePtr& engine, const Table& table, std::span<VcColumn** const> outs) {
  std::vector<std::unique_ptr<VcColumn, decltype(&vc_release_column)>> handles;
  handles.reserve(table.columns.size());
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    handles.emplace_back(
        publish(VcColumn{
            .engine = engine, .column = table.columns[i], .field = table.schema.fields[i]}),
        vc_release_column);
  }
  for (std::size_t i = 0; i < outs.size(); ++i) {
    *outs[i] = i < handles.size() ? handles[i].release() : nullptr;
  }
}

ExprPtr add_aggregation(EagerCall& call,
                        const VcAggregation& aggregation,
                        const std::string& argument) {
  const bool needs_no_input = aggregation.aggregate == VC_LEN && aggregation.column == nullptr;
  const ExprPtr input =
      needs_no_input ? nullptr : call.add(aggregation.column, argument + ".column");
  if (aggregation.aggregate == VC_CORR) {
    return correlation_expr(input, call.add(aggregation.other, argument + ".other"));
  }
  return aggregation.aggregate == VC_QUANTILE
             ? quantile_from(input, aggregation.quantile, aggregation.interpolation)
             : aggregate_from(aggregation.aggregate, input);
}

VcStatus result_column(const VcGroupByResult* result,
                       bool is_key,
                       std::size_t index,
                       VcColumn** out) {
  return guarded([&] {
    const auto& [engine, table, keys] = live(result, "result");
    const std::size_t count = is_key ? keys : table.columns.size() - keys;
    if (index >= count) {
      fail(ErrorKind::IndexOutOfRange, "there is no {} {} among {}", is_key ? "key" : "aggregate",
           index, count);
    }
    index += is_key ? 0 : keys;
    VcColumn*& target = required(out, "out");
    target = publish(VcColumn{
        .engine = engine, .column = table.columns[index], .field = table.schema.fields[index]});
  });
}

struct JoinInput {
  PlanPtr plan;
  std::vector<ExprPtr> keys;
};

JoinInput side_from(const EnginePtr& engine, const VcJoinSide& side, const std::string& argument) {
  return {.plan = scan_plan(live(side.table, argument + ".table", engine).table),
          .keys = columns_from(side.keys, side.key_count, argument + ".keys")};
}

void join_rows(const EnginePtr& engine,
               const std::array<JoinInput, 2>& sides,
               const VcJoinOptions* options,
               const std::array<VcColumn**, 2>& outs) {
  required(outs[0], "left_rows");
  required(outs[1], "right_rows");
  const auto& [left, right] = sides;
  const std::array names = {unused_name("left rows", {&left.plan->schema, &right.plan->schema}),
                            unused_name("right rows", {&left.plan->schema, &right.plan->schema})};
  const PlanPtr joined =
      join_from(row_index_plan(left.plan, names[0]), row_index_plan(right.plan, names[1]),
                {left.keys, right.keys}, options);
  std::vector<ExprPtr> numbers;
  for (const std::string& name : names) {
    if (std::ranges::count(joined->schema.fields, name, &Field::name) != 0) {
      numbers.push_back(column_expr(name));
    }
  }
  publish_all(engine, engine->run(select_plan(joined, numbers)), outs);
}

}  // namespace

VcStatus vc_sort_by(VcContext* context,
                    const VcColumn* const* columns,
                    size_t count,
                    const VcColumn* const* keys,
                    const VcOrder* orders,
                    size_t key_count,
                    VcColumn** out) {
  return guarded([&] {
    std::vector<VcColumn**> outs;
    for (VcColumn*& each : items(out, count, "out")) {
      outs.push_back(&each);
    }
    EagerCall call(context);
    const std::vector<ExprPtr> values = call.add(columns, count, "columns");
    const std::vector<ExprPtr> by = call.add(keys, key_count, "keys");
    const PlanPtr sorted = sort_plan(call.scan(), by, orders_from(orders, key_count));
    publish_all(context->engine, context->engine->run(select_plan(sorted, values)), outs);
  });
}

VcStatus vc_top_k(VcContext* context,
                  const VcColumn* column,
                  uint64_t k,
                  VcOrder order,
                  VcColumn** out) {
  return run_plan(context, out, [&](EagerCall& call) {
    const ExprPtr key = call.add(column, "column");
    return slice_plan(sort_plan(call.scan(), {key}, {order_from(order)}), 0, k);
  });
}

VcStatus vc_unique(VcContext* context,
                   const VcColumn* column,
                   bool maintain_order,
                   VcColumn** out) {
  return run_plan(context, out, [&](EagerCall& call) {
    call.add(column, "column");
    return unique_plan(call.scan(), {.keys = {}, .maintains_order = maintain_order});
  });
}

VcStatus vc_aggregate(VcContext* context, VcAggregation aggregation, VcScalar* out) {
  return produce(out, [&] {
    EagerCall call(context);
    return call.run_to_scalar(call.select(add_aggregation(call, aggregation, "aggregation")));
  });
}

VcStatus vc_groupby(VcContext* context,
                    const VcColumn* const* keys,
                    size_t key_count,
                    const VcAggregation* aggregations,
                    size_t aggregation_count,
                    bool maintain_order,
                    VcGroupByResult** out) {
  return produce(out, [&] {
    EagerCall call(context);
    GroupBy node{.keys = call.add(keys, key_count, "keys"),
                 .aggregates = {},
                 .maintains_order = maintain_order};
    for (const VcAggregation& each : items(aggregations, aggregation_count, "aggregations")) {
      const std::string argument = fmt::format("aggregations[{}]", node.aggregates.size());
      const ExprPtr expr = add_aggregation(call, each, argument);
      node.aggregates.push_back(expr->arguments.empty() ? alias_expr(expr, argument) : expr);
    }
    return publish(
        VcGroupByResult{.engine = context->engine,
                        .table = context->engine->run(group_by_plan(call.scan(), std::move(node))),
                        .keys = key_count});
  });
}

VcStatus vc_groupby_key(const VcGroupByResult* result, size_t index, VcColumn** out) {
  return result_column(result, true, index, out);
}

VcStatus vc_groupby_aggregate(const VcGroupByResult* result, size_t index, VcColumn** out) {
  return result_column(result, false, index, out);
}

void vc_release_groupby(VcGroupByResult* result) {
  release(result);
}

VcStatus vc_group_head(VcContext* context,
                       const VcColumn* const* keys,
                       size_t key_count,
                       uint64_t rows,
                       VcColumn** out) {
  return run_plan(context, out, [&](EagerCall& call) {
    GroupHead head{.keys = call.add(keys, key_count, "keys"), .rows = rows};
    const PlanPtr scan = call.scan();
    const std::string index = unused_name("index", {&scan->schema});
    return select_plan(group_head_plan(row_index_plan(scan, index), std::move(head)),
                       {column_expr(index)});
  });
}

VcStatus vc_inner_join(VcContext* context,
                       const VcColumn* const* left_keys,
                       const VcColumn* const* right_keys,
                       size_t key_count,
                       VcColumn** left_rows,
                       VcColumn** right_rows) {
  return guarded([&] {
    const auto side = [&](const VcColumn* const* keys, std::string_view argument) {
      EagerCall call(context);
      std::vector<ExprPtr> exprs = call.add(keys, key_count, argument);
      return JoinInput{.plan = call.scan(), .keys = std::move(exprs)};
    };
    join_rows(engine_of(context), {side(left_keys, "left_keys"), side(right_keys, "right_keys")},
              nullptr, {left_rows, right_rows});
  });
}

VcStatus vc_join(VcContext* context,
                 VcJoinSide left,
                 VcJoinSide right,
                 const VcJoinOptions* options,
                 VcTable** out) {
  return produce(out, [&] {
    const EnginePtr& engine = engine_of(context);
    const JoinInput first = side_from(engine, left, "left");
    const JoinInput second = side_from(engine, right, "right");
    return publish(VcTable{.engine = engine,
                           .table = engine->run(join_from(first.plan, second.plan,
                                                          {first.keys, second.keys}, options))});
  });
}

VcStatus vc_join_rows(VcContext* context,
                      VcJoinSide left,
                      VcJoinSide right,
                      const VcJoinOptions* options,
                      VcColumn** left_rows,
                      VcColumn** right_rows) {
  return guarded([&] {
    const EnginePtr& engine = engine_of(context);
    join_rows(engine, {side_from(engine, left, "left"), side_from(engine, right, "right")}, options,
              {left_rows, right_rows});
  });
}
