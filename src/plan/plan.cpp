#include "plan/plan.h"

#include <algorithm>
#include <unordered_map>

#include "plan/lower.h"

namespace vc {
namespace {

// Plans are walked recursively.
constexpr std::uint32_t kMaxDepth = 1000;

PlanPtr on_top_of(const PlanPtr& input, Plan::Node node, Schema schema) {
  if (input->depth >= kMaxDepth) {
    fail(ErrorKind::Unsupported, "a plan may have at most {} steps; collect part of it first",
         kMaxDepth);
  }
  return std::make_shared<const Plan>(Plan{.node = std::move(node),
                                           .input = input,
                                           .schema = std::move(schema),
                                           .depth = input->depth + 1});
}

// A column that is only passed on or renamed keeps its Arrow flag and metadata.
Schema projected_schema(const Schema& input, const std::vector<ExprPtr>& exprs) {
  const std::vector<Type> types = infer_types(input, exprs);
  Schema schema{.fields = {}, .metadata = input.metadata};
  for (std::size_t i = 0; i < exprs.size(); ++i) {
    const Expr& expr = without_alias(exprs[i]);
    schema.fields.push_back(expr.kind == ExprKind::Column ? input.field(expr.name)
                                                          : Field{.name = "", .type = types[i]});
    schema.fields.back().name = output_name(*exprs[i]);
  }
  schema.require_unique_names();
  return schema;
}

}  // namespace

PlanPtr scan_plan(const Table& table) {
  return std::make_shared<const Plan>(
      Plan{.node = Scan{.columns = table.columns, .rows = table.rows},
           .input = nullptr,
           .schema = table.schema});
}

PlanPtr select_plan(const PlanPtr& input, std::vector<ExprPtr> exprs) {
  Schema schema = projected_schema(input->schema, exprs);
  const bool is_one_row = !exprs.empty() && std::ranges::none_of(exprs, &Expr::varies_by_row);
  return on_top_of(input, Project{.exprs = std::move(exprs), .is_one_row = is_one_row},
                   std::move(schema));
}

PlanPtr with_columns_plan(const PlanPtr& input, const std::vector<ExprPtr>& exprs) {
  const Schema added = projected_schema(input->schema, exprs);
  Schema schema = input->schema;
  Project project;
  std::unordered_map<std::string_view, std::size_t> positions;
  for (const Field& field : input->schema.fields) {
    positions[field.name] = project.exprs.size();
    project.exprs.push_back(column_expr(field.name));
  }
  for (std::size_t i = 0; i < exprs.size(); ++i) {
    if (const auto replaced = positions.find(added.fields[i].name); replaced != positions.end()) {
      project.exprs[replaced->second] = exprs[i];
      schema.fields[replaced->second] = added.fields[i];
    } else {
      project.exprs.push_back(exprs[i]);
      schema.fields.push_back(added.fields[i]);
    }
  }
  return on_top_of(input, std::move(project), std::move(schema));
}

PlanPtr filter_plan(const PlanPtr& input, ExprPtr predicate) {
  const Type type = infer_types(input->schema, {&predicate, 1})[0];
  if (type != Type::Bool && type != Type::Null) {
    fail(ErrorKind::TypeMismatch, "a filter needs booleans, and '{}' is {}", to_string(*predicate),
         type);
  }
  return on_top_of(input, Filter{std::move(predicate)}, input->schema);
}

PlanPtr slice_plan(const PlanPtr& input, std::int64_t offset, std::uint64_t length) {
  return on_top_of(input, Slice{.offset = offset, .length = length}, input->schema);
}

PlanPtr row_index_plan(const PlanPtr& input, std::string name) {
  Schema schema = input->schema;
  schema.fields.insert(schema.fields.begin(), {.name = std::move(name), .type = Type::Int64});
  schema.require_unique_names();
  return on_top_of(input, RowIndex{}, std::move(schema));
}

PlanPtr gather_plan(const PlanPtr& input, const Column& indices) {
  if (!is_integer(indices.type) && indices.type != Type::Null) {
    fail(ErrorKind::TypeMismatch, "gather needs integer indices, not {}", indices.type);
  }
  Schema schema = input->schema;
  for (Field& field : schema.fields) {
    field.nullable = field.nullable || indices.statistics.may_have_nulls;
  }
  return on_top_of(input, Gather{indices}, std::move(schema));
}

PlanPtr sort_plan(const PlanPtr& input, std::vector<ExprPtr> keys, std::vector<KeyOrder> orders) {
  if (keys.empty()) {
    fail(ErrorKind::InvalidArgument, "a sort needs at least one key");
  }
  infer_types(input->schema, keys);
  return on_top_of(input, Sort{.keys = std::move(keys), .orders = std::move(orders)},
                   input->schema);
}

}  // namespace vc
