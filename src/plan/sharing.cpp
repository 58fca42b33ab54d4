#include "plan/sharing.h"

#include <algorithm>

#include "plan/equality.h"

namespace vc {
namespace {

// Keeps the search for equal parts quick in a concatenation of thousands.
constexpr std::size_t kMostRivals = 256;

bool is_a_chain(const Plan& plan) {
  return plan.size == plan.depth;
}

// A projection is left to each user, which may need few of its columns, and for few rows.
bool is_worth_sharing(const Plan& plan) {
  if (const auto* project = std::get_if<Project>(&plan.node)) {
    return has_aggregates(project->exprs);
  }
  return plan.is<Scan>() ? plan.has_stream : !plan.is<RowIndex, Slice>();
}

void list_inputs_first(const PlanPtr& plan,
                       std::map<const Plan*, std::uint64_t>& seen,
                       std::vector<PlanPtr>& order) {
  if (seen.try_emplace(plan.get(), 0).second) {
    for (const PlanPtr& input : plan->inputs) {
      list_inputs_first(input, seen, order);
    }
    order.push_back(plan);
  }
}

// Rebuilds the last step. `replace` gets each one, and the same on its replaced inputs.
PlanPtr replace_steps(std::span<const PlanPtr> order,
                      const std::function<PlanPtr(const Plan&, const PlanPtr&)>& replace) {
  std::map<const Plan*, PlanPtr> replaced;
  for (const PlanPtr& step : order) {
    std::vector<PlanPtr> inputs = step->inputs;
    for (PlanPtr& input : inputs) {
      input = replaced.at(input.get());
    }
    const PlanPtr own =
        inputs == step->inputs ? step : make_plan(step->node, std::move(inputs), step->schema);
    replaced[step.get()] = replace(*step, own);
  }
  return replaced.at(order.back().get());
}

// Equal aggregations become one. That saves work, and the two might add floats in different orders.
PlanPtr with_aggregations_merged(const PlanPtr& plan) {
  std::map<const Plan*, std::uint64_t> seen;
  std::vector<PlanPtr> order;
  list_inputs_first(plan, seen, order);
  std::map<std::uint32_t, std::vector<PlanPtr>> by_size;
  return replace_steps(order, [&](const Plan& /*step*/, const PlanPtr& own) {
    const auto* project = std::get_if<Project>(&own->node);
    if (project != nullptr ? !has_aggregates(project->exprs) : !own->is<GroupBy>()) {
      return own;
    }
    std::vector<PlanPtr>& known = by_size[own->size];
    const auto rivals = std::span(known).last(std::min(known.size(), kMostRivals));
    const auto twin =
        std::ranges::find_if(rivals, [&](const PlanPtr& other) { return is_same(*other, *own); });
    return twin != rivals.end() ? *twin : known.emplace_back(own);
  });
}

void gather_needs(const Plan& plan, const Names& needed, std::map<const Plan*, Names>& needs) {
  if (plan.is<Shared>()) {
    needs[&plan].insert(needed.begin(), needed.end());
  }
  for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
    if (plan.inputs[i]->has_shared_part) {
      gather_needs(*plan.inputs[i], needed_of_input(plan, needed, i), needs);
    }
  }
}

}  // namespace

PlanPtr with_parts_shared(const PlanPtr& written) {
  if (is_a_chain(*written)) {
    return written;
  }
  const PlanPtr plan = with_aggregations_merged(written);
  std::map<const Plan*, std::uint64_t> uses;
  std::vector<PlanPtr> order;
  list_inputs_first(plan, uses, order);
  uses[plan.get()] = 1;
  for (std::size_t i = order.size(); i-- > 0;) {
    for (const PlanPtr& input : order[i]->inputs) {
      uses[input.get()] += is_worth_sharing(*order[i]) ? 1 : uses[order[i].get()];
    }
  }
  return replace_steps(order, [&](const Plan& step, const PlanPtr& own) {
    return uses[&step] > 1 && is_worth_sharing(step) ? make_plan(Shared{}, {own}, step.schema)
                                                     : own;
  });
}

std::map<const Plan*, Names> needed_of_shared(const Plan& plan) {
  std::map<const Plan*, Names> needs;
  if (plan.has_shared_part) {
    gather_needs(plan, all_columns(plan.schema), needs);
  }
  return needs;
}

}  // namespace vc
