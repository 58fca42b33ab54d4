// What the opaque handles hold, and how a pointer from the caller becomes one.
#pragma once

#include <atomic>
#include <memory>
#include <string_view>

#include "capi/fork.h"
#include "core/arrow/column_export.h"
#include "core/arrow/column_import.h"
#include "plan/execute.h"
#include "vulkan_columnar/vulkan_columnar.h"

namespace vc::capi {

// Shared by a context and everything made from it, so that handles can be released in any order.
struct Engine {
  Engine(std::unique_ptr<Backend> opened, unsigned thread_count)
      : backend(std::move(opened)), threads(thread_count) {}

  std::unique_ptr<Backend> backend;
  ThreadPool threads;  // For converting to and from Arrow.
  unsigned forks = forks_so_far();
  std::function<bool()> interrupt;
  std::atomic<bool> timed = false;
  std::atomic<double> device_seconds = 0;

  Table run(const PlanPtr& plan);
  // Makes every part of the column resident.
  [[nodiscard]] Column upload(const Column& column) const;
  ImportOptions import_options();
  ColumnReader reader();
  // In the type's usual layout.
  LaidOut read(const Column& column, const DataType& type);
};
using EnginePtr = std::shared_ptr<Engine>;

}  // namespace vc::capi

struct VcContext {
  static constexpr std::string_view kKind = "context";
  vc::capi::EnginePtr engine;
};

struct VcColumn {
  static constexpr std::string_view kKind = "column";
  vc::capi::EnginePtr engine;
  vc::Column column;
  vc::Field field;
};

struct VcTable {
  static constexpr std::string_view kKind = "table";
  vc::capi::EnginePtr engine;
  vc::Table table;
};

struct VcGroupByResult {
  static constexpr std::string_view kKind = "group-by result";
  vc::capi::EnginePtr engine;
  vc::Table table;
  std::size_t keys = 0;  // The first columns.
};

struct VcExpr {
  static constexpr std::string_view kKind = "expression";
  vc::ExprPtr expr;
};

struct VcPlan {
  static constexpr std::string_view kKind = "plan";
  vc::capi::EnginePtr engine;
  vc::PlanPtr plan;
};

namespace vc::capi {

// Live handles are listed, so that a wrong pointer is refused without being read.
void register_handle(const void* handle, std::string_view kind);
bool unregister_handle(const void* handle, std::string_view kind) noexcept;
void require_handle(const void* handle, std::string_view kind, std::string_view argument);

template <typename Handle>
Handle* publish(Handle contents) {
  auto handle = std::make_unique<Handle>(std::move(contents));
  register_handle(handle.get(), Handle::kKind);
  return handle.release();
}

template <typename Handle>
bool is_inherited(const Handle& handle) {
  if constexpr (requires { handle.engine; }) {
    return handle.engine->forks != forks_so_far();
  }
  return false;
}

// Freeing what a forked process has inherited would wait for threads that it does not have.
template <typename Handle>
void release(Handle* handle) noexcept {
  if (unregister_handle(handle, Handle::kKind) && !is_inherited(*handle)) {
    delete handle;
  }
}

template <typename Handle>
const Handle& live(const Handle* handle, std::string_view argument) {
  require_handle(handle, Handle::kKind, argument);
  if (is_inherited(*handle)) {
    refuse_after_fork("this context was created");
  }
  return *handle;
}

// Also checks that it belongs to `engine`.
template <typename Handle>
const Handle& live(const Handle* handle, std::string_view argument, const EnginePtr& engine) {
  if (live(handle, argument).engine != engine) {
    fail(ErrorKind::InvalidArgument, "the {} given as `{}` belongs to another context",
         Handle::kKind, argument);
  }
  return *handle;
}

inline const EnginePtr& engine_of(const VcContext* context) {
  return live(context, "context").engine;
}

}  // namespace vc::capi
