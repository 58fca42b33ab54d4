// The C ABI with owning handles, taking and giving the model's values.
#pragma once

#include <memory>
#include <string>

#include "support/model.h"

namespace test {

using Context = std::shared_ptr<VcContext>;
using Column = std::shared_ptr<VcColumn>;
using Table = std::shared_ptr<VcTable>;
using ExprHandle = std::shared_ptr<VcExpr>;
using Plan = std::shared_ptr<VcPlan>;

// Throws a Refusal unless the status is VC_OK.
void check(VcStatus status);

void release(VcContext* handle);
void release(VcColumn* handle);
void release(VcTable* handle);
void release(VcExpr* handle);
void release(VcPlan* handle);
void release(VcGroupByResult* handle);

// Calls a function whose last parameter receives a new handle.
template <typename Handle, typename Function, typename... Args>
Handle make(Function function, Args... args) {
  typename Handle::element_type* out = nullptr;
  check(function(args..., &out));
  return Handle(out, [](auto* handle) { release(handle); });
}

Context open_context(VcContextOptions options = {});
VcContextInfo info_of(const Context& context);
VcColumnInfo info_of(const Column& column);

VcScalar to_scalar(const Literal& literal);
Literal from_scalar(const VcScalar& scalar);

Column upload(const Context& context, const Data& data);
Table upload(const Context& context, const Frame& frame);
Data download(const Context& context, const Column& column);
Frame download(const Context& context, const Table& table);

Plan build_plan(const Context& context, const Table& table, const Query& query);
Frame library_run(const Context& context, const Frame& frame, const Query& query);
std::string explain(const Context& context,
                    const Frame& frame,
                    const Query& query,
                    VcExplain flags = 0);

}  // namespace test
