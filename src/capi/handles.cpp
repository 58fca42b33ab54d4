#include "capi/handles.h"

#include <mutex>
#include <unordered_map>

#include "plan/text/download.h"

namespace vc::capi {
namespace {

// Keys are complemented, so that a leak checker does not take the list for an owner.
using Registry = std::unordered_map<std::uintptr_t, std::string_view>;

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
  Execution execution = execute(*backend, plan, {.timed = timed, .should_stop = interrupt});
  device_seconds += execution.device_seconds;
  return std::move(execution.table);
}

Column Engine::upload(const Column& column) const {
  Driver driver(*backend, {});
  Column resident = driver.make_resident(column);
  if (column.high) {
    resident.high = std::make_shared<const Column>(driver.make_resident(*column.high));
  }
  if (column.strings) {
    Strings strings = *column.strings;
    for (Column* part : {&strings.bytes, &strings.begins, &strings.ends}) {
      *part = driver.make_resident(*part);
    }
    // A dictionary stays at hand, for finding literals in it and for export.
    const bool is_borrowed = strings.bytes.stored_as<HostStorage>() != nullptr;
    strings.host = strings.is_sorted || is_borrowed ? strings.host : nullptr;
    resident.strings = std::make_shared<const Strings>(std::move(strings));
  }
  driver.finish();
  return resident;
}

ImportOptions Engine::import_options() {
  return {.threads = threads,
          .few_strings = backend->tuning().few_strings,
          .place = std::bind_front(&Engine::upload, this)};
}

ColumnReader Engine::reader() {
  return {.threads = threads,
          .read = std::bind_front(&Backend::read, backend.get()),
          .fetch_strings = std::bind_front(download_strings, std::ref(*backend))};
}

LaidOut Engine::read(const Column& column, const DataType& type) {
  return lay_out(with_fitting_layout({.name = "", .type = type}, column), column, reader());
}

void register_handle(const void* handle, std::string_view kind) {
  const std::scoped_lock lock(fork_safe_mutex());
  registry()[key_of(handle)] = kind;
}

bool unregister_handle(const void* handle, std::string_view kind) noexcept {
  const std::scoped_lock lock(fork_safe_mutex());
  const auto found = registry().find(key_of(handle));
  if (found == registry().end() || found->second != kind) {
    return false;
  }
  registry().erase(found);
  return true;
}

void require_handle(const void* handle, std::string_view kind, std::string_view argument) {
  if (handle == nullptr) {
    fail(ErrorKind::InvalidArgument, "the {} handle `{}` is null", kind, argument);
  }
  const std::scoped_lock lock(fork_safe_mutex());
  const auto found = registry().find(key_of(handle));
  if (found == registry().end()) {
    fail(ErrorKind::InvalidArgument, "`{}` is not a live {} handle; it may have been released",
         argument, kind);
  }
  if (found->second != kind) {
    fail(ErrorKind::InvalidArgument, "`{}` should be a {} handle and is a {} handle", argument,
         kind, found->second);
  }
}

}  // namespace vc::capi
