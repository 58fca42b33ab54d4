#include "plan/plan.h"

#include <algorithm>
#include <unordered_map>

#include "core/arrow/stream.h"
#include "plan/estimate.h"
#include "plan/lower.h"

namespace vc {
namespace {

// Plans are walked recursively, and one that is used twice is walked twice.
constexpr std::uint32_t kMaxDepth = 1000;
constexpr std::uint32_t kMaxSize = 100'000;

PlanPtr on_top_of(const PlanPtr& input, Plan::Node node, Schema schema) {
  return checked_plan(std::move(node), {input}, std::move(schema));
}

void require_keys(std::span<const ExprPtr> keys, std::string_view user) {
  if (keys.empty()) {
    fail(ErrorKind::InvalidArgument, "{} needs at least one key", user);
  }
}

// A column that is only passed on or renamed keeps its Arrow flag and metadata.
Schema projected_schema(const Schema& input, const std::vector<ExprPtr>& exprs) {
  require_few_columns(exprs.size());
  Schema schema{.fields = {}, .metadata = input.metadata};
  schema.fields.reserve(exprs.size());
  const std::vector<DataType> types =
      std::ranges::all_of(exprs, is_column) ? std::vector<DataType>{} : infer_types(input, exprs);
  for (std::size_t i = 0; i < exprs.size(); ++i) {
    schema.fields.push_back(is_column(exprs[i]) ? input.field(without_alias(exprs[i]).name)
                                                : Field{.name = "", .type = types[i]});
    schema.fields.back().name = output_name(*exprs[i]);
  }
  schema.require_unique_names();
  return schema;
}

}  // namespace

PlanPtr make_plan(Plan::Node node, std::vector<PlanPtr> inputs, Schema schema) {
  Plan plan{.node = std::move(node), .inputs = std::move(inputs), .schema = std::move(schema)};
  const auto* join = std::get_if<Join>(&plan.node);
  plan.drops_rows = plan.is<Filter, Slice>() || (join != nullptr && join->only_filters());
  plan.is_costly = plan.is<Sort, GroupBy, Join>();
  plan.has_shared_part = plan.is<Shared>();
  plan.has_stream = plan.is<Scan>() && std::get<Scan>(plan.node).stream;
  for (const PlanPtr& input : plan.inputs) {
    plan.depth = std::max(plan.depth, input->depth + 1);
    plan.size = std::min(plan.size + input->size, kMaxSize + 1);
    plan.drops_rows = plan.drops_rows || input->drops_rows;
    plan.is_costly = plan.is_costly || input->is_costly;
    plan.has_shared_part = plan.has_shared_part || input->has_shared_part;
    plan.has_stream = plan.has_stream || input->has_stream;
  }
  plan.estimated_rows = estimate_rows(plan);
  return std::make_shared<const Plan>(std::move(plan));
}

PlanPtr checked_plan(Plan::Node node, std::vector<PlanPtr> inputs, Schema schema) {
  require_few_columns(schema.fields.size());
  PlanPtr plan = make_plan(std::move(node), std::move(inputs), std::move(schema));
  if (plan->depth > kMaxDepth || plan->size > kMaxSize) {
    fail(ErrorKind::Unsupported,
         "a plan may have at most {} steps in a chain and {} in all; collect part of it first",
         kMaxDepth, kMaxSize);
  }
  return plan;
}

ExprPtr checked_condition(const Schema& schema, const ExprPtr& condition, std::string_view user) {
  const DataType type = infer_types(schema, {&condition, 1})[0];
  if (type != Type::Bool && type != Type::Null) {
    fail(ErrorKind::TypeMismatch, "{} needs booleans, and '{}' is {}", user, to_string(*condition),
         type);
  }
  return with_failures_known(schema, condition);
}

PlanPtr scan_plan(const Table& table) {
  return make_plan(Scan{.columns = table.columns, .rows = table.rows}, {}, table.schema);
}

PlanPtr stream_plan(const std::shared_ptr<TableStream>& stream) {
  const Table& empty = stream->empty();
  return make_plan(Scan{.columns = empty.columns, .stream = stream}, {}, empty.schema);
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
  predicate = checked_condition(input->schema, predicate, "a filter");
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

PlanPtr gather_plan(const PlanPtr& input, const Column& indices, const DataType& type) {
  if (!type.is_integer() && type != Type::Null) {
    fail(ErrorKind::TypeMismatch, "gather needs integer indices, not {}", type);
  }
  Schema schema = input->schema;
  for (Field& field : schema.fields) {
    field.nullable = field.nullable || indices.statistics.may_have_nulls;
  }
  return on_top_of(input, Gather{indices}, std::move(schema));
}

PlanPtr sort_plan(const PlanPtr& input, std::vector<ExprPtr> keys, std::vector<KeyOrder> orders) {
  require_keys(keys, "a sort");
  infer_types(input->schema, keys);
  return on_top_of(input, Sort{.keys = std::move(keys), .orders = std::move(orders)},
                   input->schema);
}

PlanPtr group_by_plan(const PlanPtr& input, GroupBy group_by) {
  require_keys(group_by.keys, "a group-by");
  std::vector<ExprPtr> outputs = group_by.keys;
  for (const ExprPtr& expr : group_by.aggregates) {
    if (expr->is_cumulative) {
      fail(ErrorKind::Unsupported, "there is no cumulative sum within groups, as in '{}'",
           to_string(*expr));
    }
    if (expr->varies_by_row) {
      fail(ErrorKind::InvalidArgument,
           "'{}' must give one value for each group; put its columns in aggregates",
           to_string(*expr));
    }
    outputs.push_back(expr);
  }
  return on_top_of(input, std::move(group_by), projected_schema(input->schema, outputs));
}

PlanPtr group_head_plan(const PlanPtr& input, GroupHead head) {
  require_keys(head.keys, "a group-by");
  std::vector<ExprPtr> columns = head.keys;
  const Schema keys = projected_schema(input->schema, head.keys);
  for (std::size_t i = 0; i < head.keys.size(); ++i) {
    head.keys[i] = column_expr(keys.fields[i].name);
  }
  for (const Field& field : input->schema.fields) {
    if (std::ranges::count(keys.fields, field.name, &Field::name) == 0) {
      columns.push_back(column_expr(field.name));
    }
  }
  Schema schema = projected_schema(input->schema, columns);
  return on_top_of(on_top_of(input, Project{std::move(columns)}, schema), std::move(head), schema);
}

PlanPtr unique_plan(const PlanPtr& input, Unique unique) {
  for (std::size_t i = 0, count = unique.keys.empty() ? input->schema.fields.size() : 0; i < count;
       ++i) {
    unique.keys.push_back(column_expr(input->schema.fields[i].name));
  }
  require_keys(unique.keys, "unique");
  infer_types(input->schema, unique.keys);
  return on_top_of(input, std::move(unique), input->schema);
}

PlanPtr concat_plan(std::vector<PlanPtr> inputs) {
  if (inputs.empty()) {
    fail(ErrorKind::InvalidArgument, "concat needs at least one input");
  }
  Schema schema = inputs[0]->schema;
  for (std::size_t part = 1; part < inputs.size(); ++part) {
    const std::vector<Field>& fields = inputs[part]->schema.fields;
    if (fields.size() != schema.fields.size()) {
      fail(ErrorKind::LengthMismatch, "input {} of concat has {} columns, and the first has {}",
           part, fields.size(), schema.fields.size());
    }
    for (std::size_t i = 0; i < fields.size(); ++i) {
      Field& first = schema.fields[i];
      if (fields[i].name != first.name || fields[i].type != first.type) {
        fail(ErrorKind::TypeMismatch,
             "input {} of concat has '{}' of {} where the first has '{}' of {}", part,
             fields[i].name, fields[i].type, first.name, first.type);
      }
      first.nullable = first.nullable || fields[i].nullable;
    }
  }
  return checked_plan(Concat{}, std::move(inputs), std::move(schema));
}

}  // namespace vc
