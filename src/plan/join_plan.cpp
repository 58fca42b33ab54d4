#include "plan/join_plan.h"

#include <map>
#include <set>

#include "ops/type_rules.h"
#include "plan/lower.h"

namespace vc {
namespace {

void check_arguments(const Join& join) {
  const auto& [left, right] = join.keys;
  if (left.size() != right.size()) {
    fail(ErrorKind::LengthMismatch, "a join has {} left keys and {} right keys", left.size(),
         right.size());
  }
  if (left.empty() != (join.kind == JoinKind::Cross)) {
    fail(ErrorKind::InvalidArgument, "{}",
         left.empty() ? "a join needs at least one key" : "a cross join takes no keys");
  }
  if (has_aggregates(left) || has_aggregates(right) ||
      (join.condition && join.condition->aggregate_depth != 0)) {
    fail(ErrorKind::Unsupported,
         "a join's keys and condition take no aggregates; make columns of them first");
  }
}

// Decides the names of the result's columns.
class Columns {
 public:
  Columns(const Schema& left, const Schema& right, const Join& join, const JoinNaming& naming)
      : left_(left), right_(right), kind_(join.kind) {
    const auto& [left_keys, right_keys] = join.keys;
    for (std::size_t i = 0;
         naming.coalesces.value_or(kind_ != JoinKind::Full) && i < left_keys.size(); ++i) {
      if (left_keys[i]->kind == ExprKind::Column && right_keys[i]->kind == ExprKind::Column) {
        partners_.try_emplace(left_keys[i]->name, right_keys[i]->name);
        merged_.insert(right_keys[i]->name);
      }
    }
    std::set<std::string> taken;
    for (const Field& field : right.fields) {
      if (!left.has(field.name)) {
        continue;
      }
      std::string name = field.name + naming.suffix;
      // A clash is the user's to resolve only if the result would show it.
      while ((left.has(name) || right.has(name) || !taken.insert(name).second) &&
             (join.only_filters() || !shows_suffix(field.name))) {
        name += '_';
      }
      paired_names_[field.name] = name;
    }
  }

  [[nodiscard]] bool renames_any() const { return !paired_names_.empty(); }
  [[nodiscard]] bool merges_any() const { return !merged_.empty(); }

  // What a right column is called within a pair of rows.
  [[nodiscard]] const std::string& paired_name(const std::string& name) const {
    const auto found = paired_names_.find(name);
    return found != paired_names_.end() ? found->second : name;
  }

  [[nodiscard]] std::vector<ExprPtr> outputs() const {
    std::vector<ExprPtr> exprs;
    for (const Field& field : left_.fields) {
      const auto partner = partners_.find(field.name);
      if (partner == partners_.end() || kind_ < JoinKind::Right) {
        exprs.push_back(column_expr(field.name));
      } else if (kind_ == JoinKind::Full) {
        exprs.push_back(call_expr(Function::FillNull, {column_expr(field.name),
                                                       column_expr(paired_name(partner->second))}));
      }
    }
    for (const Field& field : right_.fields) {
      if (kind_ == JoinKind::Right || !merged_.contains(field.name)) {
        const std::string& name = paired_name(field.name);
        exprs.push_back(name == field.name || shows_suffix(field.name)
                            ? column_expr(name)
                            : alias_expr(column_expr(name), field.name));
      }
    }
    return exprs;
  }

 private:
  // A right join keeps the right keys, and the others the left ones.
  [[nodiscard]] bool shows_suffix(const std::string& right_name) const {
    return kind_ == JoinKind::Right ? !partners_.contains(right_name)
                                    : !merged_.contains(right_name);
  }

  const Schema& left_;
  const Schema& right_;
  JoinKind kind_;
  std::map<std::string, std::string> partners_;      // Of the left keys that are coalesced.
  std::set<std::string> merged_;                     // The right keys that are.
  std::map<std::string, std::string> paired_names_;  // Of the right columns that clash.
};

}  // namespace

void agree_on_types(Join& join, const Schema& left_schema, const Schema& right_schema) {
  auto& [left, right] = join.keys;
  const std::vector<DataType> left_types = infer_types(left_schema, left);
  const std::vector<DataType> right_types = infer_types(right_schema, right);
  for (std::size_t i = 0; i < left.size(); ++i) {
    if (left_types[i] == right_types[i] ||
        (left_types[i].is_integer() && right_types[i].is_integer())) {
      continue;
    }
    const std::optional<DataType> type = common_type(left_types[i], right_types[i]);
    if (!type) {
      fail(ErrorKind::TypeMismatch, "cannot join '{}' of {} to '{}' of {}; cast one of them",
           to_string(*left[i]), left_types[i], to_string(*right[i]), right_types[i]);
    }
    // A key that does not fit has no partner. As a null it might find one.
    const bool is_strict = join.nulls_equal && !type->is_primitive();
    left[i] = cast_expr(left[i], *type, is_strict);
    right[i] = cast_expr(right[i], *type, is_strict);
  }
}

PlanPtr join_plan(const PlanPtr& left, const PlanPtr& right, Join join, const JoinNaming& naming) {
  check_arguments(join);
  const Columns columns(left->schema, right->schema, join, naming);
  agree_on_types(join, left->schema, right->schema);
  for (std::size_t i = 0; i < join.keys[0].size(); ++i) {
    join.keys[0][i] = with_failures_known(left->schema, join.keys[0][i]);
    join.keys[1][i] = with_failures_known(right->schema, join.keys[1][i]);
  }

  PlanPtr renamed = right;
  if (columns.renames_any()) {
    std::vector<ExprPtr> renames;
    for (const Field& field : right->schema.fields) {
      renames.push_back(alias_expr(column_expr(field.name), columns.paired_name(field.name)));
    }
    renamed = select_plan(right, std::move(renames));
    for (ExprPtr& key : join.keys[1]) {
      key = with_columns_replaced(
          key, [&](const std::string& name) { return column_expr(columns.paired_name(name)); });
    }
  }

  Schema pair{.fields = {}, .metadata = left->schema.metadata};
  pair.fields.reserve(left->schema.fields.size() + right->schema.fields.size());
  for (const Side side : {Side::Left, Side::Right}) {
    for (Field field : (side == Side::Left ? left : renamed)->schema.fields) {
      field.nullable = field.nullable || join.keeps_unmatched(opposite(side));
      pair.fields.push_back(std::move(field));
    }
  }
  pair.require_unique_names();
  if (join.condition) {
    join.condition = checked_condition(pair, join.condition, "a join's condition");
  }
  if (join.only_filters()) {
    return checked_plan(std::move(join), {left, renamed}, left->schema);
  }
  const PlanPtr pairs = checked_plan(std::move(join), {left, renamed}, std::move(pair));
  return columns.merges_any() ? select_plan(pairs, columns.outputs()) : pairs;
}

}  // namespace vc
