// The joins become a graph of inputs and conditions. Then, greedily, the two parts whose join is
// estimated to be the smallest are joined, until one is left.
#include "plan/join_order.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "plan/estimate.h"
#include "plan/join_plan.h"
#include "plan/lower.h"

namespace vc {
namespace {

using enum Function;

// A bit for each input.
using Inputs = std::uint64_t;
constexpr std::size_t kMostInputs = 32;

// Whether it may see other rows than where it was written.
bool is_movable(const ExprPtr& expr) {
  return !expr || (!expr->can_fail && expr->aggregate_depth == 0);
}

// A filter or a renaming is, if it stands above a join that is.
bool is_in_graph(const Plan& plan) {
  if (const auto* join = std::get_if<Join>(&plan.node)) {
    return (join->kind == JoinKind::Inner || join->kind == JoinKind::Cross) && !join->order &&
           !join->nulls_equal && is_movable(join->condition) &&
           std::ranges::all_of(join->keys[0], is_movable) &&
           std::ranges::all_of(join->keys[1], is_movable);
  }
  const auto* filter = std::get_if<Filter>(&plan.node);
  const auto* project = std::get_if<Project>(&plan.node);
  return plan.is_costly &&
         ((filter != nullptr && is_movable(filter->predicate)) ||
          (project != nullptr && std::ranges::all_of(project->exprs, is_column))) &&
         is_in_graph(plan.input());
}

bool contains(std::span<const ExprPtr> exprs, const ExprPtr& wanted) {
  return std::ranges::any_of(exprs, [&](const ExprPtr& each) { return is_same(*each, *wanted); });
}

PlanPtr with_names(const PlanPtr& plan, std::span<const std::string_view> names) {
  if (std::ranges::equal(names, plan->schema.fields, {}, {}, &Field::name)) {
    return plan;
  }
  Schema schema = plan->schema;
  Project renaming;
  for (std::size_t i = 0; i < names.size(); ++i) {
    renaming.exprs.push_back(column_expr(std::exchange(schema.fields[i].name, names[i])));
  }
  return make_plan(std::move(renaming), {plan}, std::move(schema));
}

class JoinGraph {
 public:
  explicit JoinGraph(const PlanPtr& plan) : plan_(plan), outputs_(add(plan, 1)) {}

  // One join on its keys has nothing to reorder.
  [[nodiscard]] bool is_trivial() const {
    return parts_.size() == 2 && std::ranges::all_of(conditions_, &Condition::is_key);
  }

  PlanPtr build(const std::function<PlanPtr(const PlanPtr&)>& finish) {
    for (Part& part : parts_) {
      add_implied(part.inputs);
      part.plan = finish(filtered(part));
    }
    while (parts_.size() > 1) {
      join_cheapest_pair();
    }
    std::vector<ExprPtr> exprs(outputs_.size());
    std::ranges::transform(outputs_, exprs.begin(),
                           [](std::string_view name) { return column_expr(std::string(name)); });
    return make_plan(Project{std::move(exprs)}, {parts_[0].plan}, plan_->schema);
  }

 private:
  struct Part {
    PlanPtr plan;
    Inputs inputs = 0;
  };

  struct Condition {
    ExprPtr test;
    Inputs inputs = 0;
    std::array<Inputs, 2> sides{};  // Of an equality.
    bool is_key = false;            // Then NaN equals NaN.
  };

  // Gives the names that the plan's columns have in the graph, where all differ. `pending` inputs
  // are still to come, this one included.
  std::vector<std::string_view> add(const PlanPtr& plan, std::size_t pending) {
    if (!is_in_graph(*plan) || parts_.size() + pending >= kMostInputs) {
      return add_input(plan);
    }
    std::vector<std::string_view> known;
    for (std::size_t i = 0; i < plan->inputs.size(); ++i) {
      std::ranges::copy(add(plan->inputs[i], pending + plan->inputs.size() - 1 - i),
                        std::back_inserter(known));
    }
    // A join's columns are those of both its inputs.
    const Schema& seen = plan->is<Join>() ? plan->schema : plan->input().schema;
    const auto renamed = [&](const ExprPtr& expr) {
      return with_columns_replaced(expr, [&](const std::string& name) {
        return column_expr(std::string(known[seen.index_of(name)]));
      });
    };
    const auto* project = std::get_if<Project>(&plan->node);
    if (const auto* filter = std::get_if<Filter>(&plan->node)) {
      add_test(renamed(filter->predicate));
    } else if (const auto* join = std::get_if<Join>(&plan->node)) {
      for (std::size_t i = 0; i < join->keys[0].size(); ++i) {
        add_condition(call_expr(Equal, {renamed(join->keys[0][i]), renamed(join->keys[1][i])}),
                      true);
      }
      if (join->condition) {
        add_test(renamed(join->condition));
      }
    }
    if (project == nullptr) {
      return known;
    }
    std::vector<std::string_view> names(project->exprs.size());
    std::ranges::transform(project->exprs, names.begin(), [&](const ExprPtr& expr) {
      return known[seen.index_of(without_alias(expr).name)];
    });
    return names;
  }

  std::vector<std::string_view> add_input(const PlanPtr& plan) {
    const Inputs own = Inputs{1} << parts_.size();
    std::vector<std::string_view> names;
    for (const Field& field : plan->schema.fields) {
      std::string name = field.name;
      while (owners_.contains(name)) {
        name += '\'';
      }
      names.emplace_back(owners_.emplace(std::move(name), own).first->first);
    }
    parts_.push_back({.plan = with_names(plan, names), .inputs = own});
    return names;
  }

  [[nodiscard]] Inputs inputs_of(const Expr& root) const {
    Inputs inputs = 0;
    visit_nodes(root, [&](const Expr& expr) {
      inputs |= expr.kind == ExprKind::Column ? owners_.at(expr.name) : 0;
    });
    return inputs;
  }

  void add_condition(const ExprPtr& test, bool is_key = false) {
    Condition& condition = conditions_.emplace_back(
        Condition{.test = test, .inputs = inputs_of(*test), .is_key = is_key});
    if (test->kind == ExprKind::Call && test->function == Equal) {
      condition.sides = {inputs_of(*test->arguments[0]), inputs_of(*test->arguments[1])};
    }
  }

  // What every branch of an or demands is a condition of its own too.
  void add_test(const ExprPtr& predicate) {
    for (const ExprPtr& test : conjuncts(predicate)) {
      const std::vector<ExprPtr> branches = conjuncts(test, Or);
      for (const ExprPtr& common :
           branches.size() > 1 ? conjuncts(branches[0]) : std::vector<ExprPtr>{}) {
        if (std::ranges::all_of(branches, [&](const ExprPtr& branch) {
              return contains(conjuncts(branch), common);
            })) {
          add_condition(common);
        }
      }
      add_condition(test);
    }
  }

  // An or over several inputs filters one of them, if each branch says something about that alone.
  void add_implied(Inputs input) {
    for (const Condition& condition : std::vector(conditions_)) {
      std::vector<ExprPtr> branches = conjuncts(condition.test, Or);
      for (ExprPtr& branch : branches) {
        std::vector<ExprPtr> own = conjuncts(branch);
        std::erase_if(own, [&](const ExprPtr& test) { return inputs_of(*test) != input; });
        branch = conjunction(own);
      }
      if (condition.inputs != input && std::ranges::count(branches, nullptr) == 0) {
        add_condition(conjunction(branches, Or));
      }
    }
  }

  static bool is_of_floats(const Schema& schema, const Condition& equality) {
    const std::vector<DataType> types = infer_types(schema, equality.test->arguments);
    return types[0].is_float() || types[1].is_float();
  }

  // Applies the conditions that are left and need no other inputs. Those that keep fewest go first.
  PlanPtr filtered(const Part& part) {
    std::multimap<double, ExprPtr> tests;
    std::erase_if(conditions_, [&](const Condition& condition) {
      if ((condition.inputs & ~part.inputs) != 0) {
        return false;
      }
      ExprPtr test = condition.test;
      if (condition.is_key && is_of_floats(part.plan->schema, condition)) {
        test = call_expr(Or, {test, call_expr(And, {call_expr(IsNan, {test->arguments[0]}),
                                                    call_expr(IsNan, {test->arguments[1]})})});
      }
      tests.emplace(share_kept(*part.plan, *test), test);
      return true;
    });
    std::vector<ExprPtr> ordered(tests.size());
    std::ranges::transform(tests, ordered.begin(), [](const auto& entry) { return entry.second; });
    return tests.empty() ? part.plan
                         : make_plan(Filter{conjunction(ordered)}, {part.plan}, part.plan->schema);
  }

  // Which of an equality's operands is the left key, if it can be a key between the two.
  static std::optional<std::size_t> left_operand(const Condition& condition,
                                                 const Part& left,
                                                 const Part& right) {
    const auto is_within = [](Inputs some, const Part& part) {
      return some != 0 && (some & ~part.inputs) == 0;
    };
    for (const std::size_t first : {0, 1}) {
      if (is_within(condition.sides.at(first), left) &&
          is_within(condition.sides.at(1 - first), right)) {
        return first;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] Join join_of(const Part& left, const Part& right) const {
    Join join;
    for (const Condition& condition : conditions_) {
      if (const std::optional<std::size_t> first = left_operand(condition, left, right)) {
        join.keys[0].push_back(condition.test->arguments[*first]);
        join.keys[1].push_back(condition.test->arguments[1 - *first]);
      }
    }
    join.kind = join.keys[0].empty() ? JoinKind::Cross : JoinKind::Inner;
    return join;
  }

  // Parts that no condition relates come last, however small they are.
  [[nodiscard]] std::pair<bool, double> cost_of(const Part& left, const Part& right) const {
    const bool is_related = std::ranges::any_of(conditions_, [&](const Condition& each) {
      return (each.inputs & ~(left.inputs | right.inputs)) == 0;
    });
    return {!is_related, estimate_pairs(*left.plan, *right.plan, join_of(left, right))};
  }

  void join_cheapest_pair() {
    std::vector<std::tuple<std::pair<bool, double>, std::size_t, std::size_t>> pairs;
    for (std::size_t second = 1; second < parts_.size(); ++second) {
      for (std::size_t first = 0; first < second; ++first) {
        pairs.emplace_back(cost_of(parts_[first], parts_[second]), first, second);
      }
    }
    const auto [cost, first, second] = std::ranges::min(pairs);
    Part& left = parts_[first];
    const Part right = parts_[second];
    Join join = join_of(left, right);
    agree_on_types(join, left.plan->schema, right.plan->schema);
    Schema both = left.plan->schema;
    std::ranges::copy(right.plan->schema.fields, std::back_inserter(both.fields));
    // As keys NaNs are equal, so a comparison of floats stays as a filter.
    std::erase_if(conditions_, [&](const Condition& each) {
      return left_operand(each, left, right) && (each.is_key || !is_of_floats(both, each));
    });
    left = {.plan = make_plan(std::move(join), {left.plan, right.plan}, std::move(both)),
            .inputs = left.inputs | right.inputs};
    left.plan = filtered(left);
    parts_.erase(parts_.begin() + static_cast<std::ptrdiff_t>(second));
  }

  PlanPtr plan_;
  std::vector<Part> parts_;
  std::vector<Condition> conditions_;
  std::unordered_map<std::string, Inputs> owners_;
  std::vector<std::string_view> outputs_;
};

}  // namespace

PlanPtr with_joins_reordered(const PlanPtr& plan,
                             const std::function<PlanPtr(const PlanPtr&)>& finish) {
  if (!is_in_graph(*plan)) {
    return nullptr;
  }
  JoinGraph graph(plan);
  return graph.is_trivial() ? nullptr : graph.build(finish);
}

}  // namespace vc
