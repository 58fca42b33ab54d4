#pragma once

#include "capi/boundary.h"

namespace vc::capi {

// Marks an operand as meant to be a column, so that a null handle is not taken for a null scalar.
inline constexpr VcType kNoScalar = -1;

// Collects an eager call's columns into a table, for a plan of one step over it.
class EagerCall {
 public:
  explicit EagerCall(const VcContext* context) : engine_(engine_of(context)) {}

  // Errors call a column by its own name if it has one, else by the argument's.
  ExprPtr add(const VcColumn* handle, std::string_view argument);
  ExprPtr add(const VcOperand& operand, std::string_view argument);
  std::vector<ExprPtr> add(const VcColumn* const* handles,
                           std::size_t count,
                           std::string_view argument);

  [[nodiscard]] const VcColumn& checked(const VcColumn* handle, std::string_view argument) const {
    return live(handle, argument, engine_);
  }

  PlanPtr scan();
  PlanPtr select(ExprPtr expr) { return select_plan(scan(), {std::move(expr)}); }

  // The plan's only column, under the name of the first that was added.
  [[nodiscard]] VcColumn run(const PlanPtr& plan) const;
  [[nodiscard]] VcScalar run_to_scalar(const PlanPtr& plan) const;

 private:
  EnginePtr engine_;
  Schema schema_;
  std::vector<Column> columns_;
  std::string result_name_;
};

// `build` gives a plan of one column.
template <typename Build>
VcStatus run_plan(const VcContext* context, VcColumn** out, const Build& build) {
  return produce(out, [&] {
    EagerCall call(context);
    return publish(call.run(build(call)));
  });
}

// A name that none of the schemas has.
std::string unused_name(std::string name, std::initializer_list<const Schema*> schemas);

}  // namespace vc::capi
