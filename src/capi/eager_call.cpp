#include "capi/eager_call.h"

#include <algorithm>

namespace vc::capi {

std::string unused_name(std::string name, std::initializer_list<const Schema*> schemas) {
  while (std::ranges::any_of(schemas, [&](const Schema* schema) { return schema->has(name); })) {
    name += '_';
  }
  return name;
}

ExprPtr EagerCall::add(const VcColumn* handle, std::string_view argument) {
  const VcColumn& column = checked(handle, argument);
  Field field = column.field;
  field.name = unused_name(field.name.empty() ? std::string(argument) : field.name, {&schema_});
  if (columns_.empty()) {
    result_name_ = column.field.name;
  }
  schema_.fields.push_back(field);
  columns_.push_back(column.column);
  return column_expr(field.name);
}

ExprPtr EagerCall::add(const VcOperand& operand, std::string_view argument) {
  return operand.column != nullptr || operand.scalar.type == kNoScalar
             ? add(operand.column, argument)
             : literal_expr(literal_from(operand.scalar));
}

std::vector<ExprPtr> EagerCall::add(const VcColumn* const* handles,
                                    std::size_t count,
                                    std::string_view argument) {
  std::vector<ExprPtr> exprs;
  for (const VcColumn* handle : items(handles, count, argument)) {
    exprs.push_back(add(handle, fmt::format("{}[{}]", argument, exprs.size())));
  }
  return exprs;
}

PlanPtr EagerCall::scan() {
  if (columns_.empty()) {
    fail(ErrorKind::InvalidArgument, "an eager operation needs a column, and this one has none");
  }
  return scan_plan(make_table(std::move(schema_), std::move(columns_)));
}

VcColumn EagerCall::run(const PlanPtr& plan) const {
  Table table = engine_->run(plan);
  table.schema.fields[0].name = result_name_;
  return {.engine = engine_, .column = table.columns[0], .field = table.schema.fields[0]};
}

VcScalar EagerCall::run_to_scalar(const PlanPtr& plan) const {
  const VcColumn result = run(plan);
  const DataType& type = result.field.type;
  Literal literal = read_scalar(*engine_->backend, result.column);
  literal.type = type;
  if (type.is_decimal() && result.column.high) {
    literal.scalar.integer += read_scalar(*engine_->backend, *result.column.high).integer << 64;
  } else if (type.is_text()) {
    const LaidOut string = engine_->read(result.column, type);
    literal.text.assign(static_cast<const char*>(string.buffers[2]),
                        load_element<std::uint64_t>(string.buffers[1], 1));
  }
  return to_c(literal);
}

}  // namespace vc::capi
