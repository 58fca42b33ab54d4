#include "capi/boundary.h"

using namespace vc;
using namespace vc::capi;

namespace {

template <typename Build>
VcStatus extend(const VcPlan* input, VcPlan** out, const Build& build) {
  return produce(out, [&] {
    const auto& [engine, plan] = live(input, "input");
    return publish(VcPlan{.engine = engine, .plan = build(plan)});
  });
}

}  // namespace

VcStatus vc_plan_scan(const VcTable* table, VcPlan** out) {
  return produce(out, [&] {
    const auto& [engine, data] = live(table, "table");
    return publish(VcPlan{.engine = engine, .plan = scan_plan(data)});
  });
}

VcStatus vc_plan_select(const VcPlan* input,
                        const VcExpr* const* exprs,
                        size_t count,
                        VcPlan** out) {
  return extend(input, out, [&](const PlanPtr& plan) {
    return select_plan(plan, exprs_from(exprs, count, "exprs"));
  });
}

VcStatus vc_plan_with_columns(const VcPlan* input,
                              const VcExpr* const* exprs,
                              size_t count,
                              VcPlan** out) {
  return extend(input, out, [&](const PlanPtr& plan) {
    return with_columns_plan(plan, exprs_from(exprs, count, "exprs"));
  });
}

VcStatus vc_plan_with_row_index(const VcPlan* input, const char* name, VcPlan** out) {
  return extend(input, out,
                [&](const PlanPtr& plan) { return row_index_plan(plan, text(name, "name")); });
}

VcStatus vc_plan_filter(const VcPlan* input, const VcExpr* predicate, VcPlan** out) {
  return extend(input, out, [&](const PlanPtr& plan) {
    return filter_plan(plan, live(predicate, "predicate").expr);
  });
}

VcStatus vc_plan_slice(const VcPlan* input, int64_t offset, uint64_t length, VcPlan** out) {
  return extend(input, out, [&](const PlanPtr& plan) { return slice_plan(plan, offset, length); });
}

VcStatus vc_plan_gather(const VcPlan* input, const VcColumn* indices, VcPlan** out) {
  return extend(input, out, [&](const PlanPtr& plan) {
    const VcColumn& rows = live(indices, "indices", input->engine);
    return gather_plan(plan, rows.column, rows.field.type);
  });
}

VcStatus vc_plan_sort(const VcPlan* input,
                      const VcExpr* const* keys,
                      const VcOrder* orders,
                      size_t count,
                      VcPlan** out) {
  return extend(input, out, [&](const PlanPtr& plan) {
    std::vector<ExprPtr> exprs = exprs_from(keys, count, "keys");
    return sort_plan(plan, std::move(exprs), orders_from(orders, count));
  });
}

VcStatus vc_plan_concat(const VcPlan* const* inputs, size_t count, VcPlan** out) {
  return produce(out, [&] {
    EnginePtr engine;
    std::vector<PlanPtr> plans;
    for (const VcPlan* input : items(inputs, count, "inputs")) {
      engine = engine ? engine : live(input, "inputs").engine;
      plans.push_back(live(input, "inputs", engine).plan);
    }
    return publish(VcPlan{.engine = engine, .plan = concat_plan(std::move(plans))});
  });
}

VcStatus vc_plan_group_by(const VcPlan* input,
                          const VcExpr* const* keys,
                          size_t key_count,
                          const VcExpr* const* aggregates,
                          size_t aggregate_count,
                          bool maintain_order,
                          VcPlan** out) {
  return extend(input, out, [&](const PlanPtr& plan) {
    return group_by_plan(plan, {.keys = exprs_from(keys, key_count, "keys"),
                                .aggregates = exprs_from(aggregates, aggregate_count, "aggregates"),
                                .maintains_order = maintain_order});
  });
}

VcStatus vc_plan_group_head(const VcPlan* input,
                            const VcExpr* const* keys,
                            size_t key_count,
                            uint64_t rows,
                            bool maintain_order,
                            VcPlan** out) {
  return extend(input, out, [&](const PlanPtr& plan) {
    return group_head_plan(plan, {.keys = exprs_from(keys, key_count, "keys"),
                                  .rows = rows,
                                  .maintains_order = maintain_order});
  });
}

VcStatus vc_plan_unique(const VcPlan* input,
                        const char* const* names,
                        size_t count,
                        VcKeep keep,
                        bool maintain_order,
                        VcPlan** out) {
  return extend(input, out, [&](const PlanPtr& plan) {
    return unique_plan(plan, {.keys = columns_from(names, count, "names"),
                              .keep = static_cast<Keep>(choice(keep, VC_KEEP_NONE + 1, "VcKeep")),
                              .maintains_order = maintain_order});
  });
}

VcStatus vc_plan_join(const VcPlan* left,
                      const VcPlan* right,
                      const VcExpr* const* left_keys,
                      const VcExpr* const* right_keys,
                      size_t key_count,
                      const VcJoinOptions* options,
                      VcPlan** out) {
  return produce(out, [&] {
    const auto& [engine, plan] = live(left, "left");
    return publish(VcPlan{.engine = engine,
                          .plan = join_from(plan, live(right, "right", engine).plan,
                                            {exprs_from(left_keys, key_count, "left_keys"),
                                             exprs_from(right_keys, key_count, "right_keys")},
                                            options)});
  });
}

VcStatus vc_plan_width(const VcPlan* plan, size_t* columns) {
  return guarded(
      [&] { required(columns, "columns") = live(plan, "plan").plan->schema.fields.size(); });
}

VcStatus vc_plan_field(const VcPlan* plan, size_t index, const char** name, VcType* type) {
  return guarded([&] { describe_field(live(plan, "plan").plan->schema, index, name, type); });
}

VcStatus vc_plan_collect(VcContext* context, const VcPlan* plan, VcTable** out) {
  return produce(out, [&] {
    const EnginePtr& engine = engine_of(context);
    return publish(
        VcTable{.engine = engine, .table = engine->run(live(plan, "plan", engine).plan)});
  });
}

VcStatus vc_plan_explain(VcContext* context, const VcPlan* plan, VcExplain flags, char** out) {
  return produce(out, [&] {
    const EnginePtr& engine = engine_of(context);
    choice(flags, (VC_EXPLAIN_CODE | VC_EXPLAIN_ANALYZE) + 1, "VcExplain");
    const bool analyzes = (flags & VC_EXPLAIN_ANALYZE) != 0;
    const RunOptions options{.computes = analyzes,
                             .timed = analyzes,
                             .reports = true,
                             .with_code = (flags & VC_EXPLAIN_CODE) != 0,
                             .should_stop = engine->interrupt};
    return to_c(execute(*engine->backend, live(plan, "plan", engine).plan, options).explanation);
  });
}

void vc_release_plan(VcPlan* plan) {
  release(plan);
}
