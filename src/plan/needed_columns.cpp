#include "plan/needed_columns.h"

namespace vc {
namespace {

void add_columns(Names& names, std::span<const ExprPtr> exprs) {
  for (const ExprPtr& root : exprs) {
    visit_nodes(*root, [&](const Expr& expr) {
      if (expr.kind == ExprKind::Column) {
        names.insert(expr.name);
      }
    });
  }
}

// The expressions make the plan's last columns.
Names read_by(std::span<const ExprPtr> exprs, const Plan& plan, const Names& needed) {
  Names names;
  for (std::size_t i = 0; i < exprs.size(); ++i) {
    if (needed.contains(plan.schema.fields[plan.schema.fields.size() - exprs.size() + i].name)) {
      add_columns(names, exprs.subspan(i, 1));
    }
  }
  return names;
}

}  // namespace

Names all_columns(const Schema& schema) {
  Names names;
  for (const Field& field : schema.fields) {
    names.insert(field.name);
  }
  return names;
}

Names columns_of(std::span<const ExprPtr> exprs) {
  Names names;
  add_columns(names, exprs);
  return names;
}

Names needed_of_input(const Plan& plan, const Names& needed, std::size_t input) {
  if (const auto* project = std::get_if<Project>(&plan.node)) {
    return read_by(project->exprs, plan, needed);
  }
  const auto* group_by = std::get_if<GroupBy>(&plan.node);
  Names names = group_by != nullptr ? read_by(group_by->aggregates, plan, needed) : needed;
  std::visit(
      [&]<typename Node>(const Node& node) {
        if constexpr (std::is_same_v<Node, Filter>) {
          add_columns(names, {&node.predicate, 1});
        } else if constexpr (std::is_same_v<Node, Join>) {
          add_columns(names, {&node.condition, node.condition ? 1U : 0U});
          add_columns(names, node.keys.at(input));
        } else if constexpr (requires { node.keys; }) {
          add_columns(names, node.keys);
        }
      },
      plan.node);
  if (plan.is<Join, RowIndex>()) {
    std::erase_if(names, [own = all_columns(plan.inputs[input]->schema)](std::string_view name) {
      return !own.contains(name);
    });
  }
  return names;
}

}  // namespace vc
