#include "capi/handles.h"

#include <mutex>
#include <unordered_map>

namespace vc::capi {
namespace {

struct Registry {
  std::mutex mutex;
  // Keys are complemented, so that a leak checker does not take the list for an owner.
  std::unordered_map<std::uintptr_t, std::string_view> kinds;
};

std::uintptr_t key_of(const void* handle) {
  return ~reinterpret_cast<std::uintptr_t>(handle);
}

// Never destroyed, because handles may be released while the process exits.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

}  // namespace

Table Engine::run(const PlanPtr& plan) {
  Execution execution = execute(*backend, plan, {.timed = timed});
  device_seconds += execution.device_seconds;
  return std::move(execution.table);
}

Table Engine::upload(Table table) const {
  Driver driver(*backend, {});
  for (Column& column : table.columns) {
    column = driver.make_resident(column);
  }
  driver.finish();
  return table;
}

void register_handle(const void* handle, std::string_view kind) {
  const std::scoped_lock lock(registry().mutex);
  registry().kinds[key_of(handle)] = kind;
}

bool unregister_handle(const void* handle, std::string_view kind) noexcept {
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().kinds.find(key_of(handle));
  if (found == registry().kinds.end() || found->second != kind) {
    return false;
  }
  registry().kinds.erase(found);
  return true;
}

void require_handle(const void* handle, std::string_view kind, std::string_view argument) {
  if (handle == nullptr) {
    fail(ErrorKind::InvalidArgument, "the {} handle `{}` is null", kind, argument);
  }
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().kinds.find(key_of(handle));
  if (found == registry().kinds.end()) {
    fail(ErrorKind::InvalidArgument, "`{}` is not a live {} handle; it may have been released",
         argument, kind);
  }
  if (found->second != kind) {
    fail(ErrorKind::InvalidArgument, "`{}` should be a {} handle and is a {} handle", argument,
         kind, found->second);
  }
}

}  // namespace vc::capi
