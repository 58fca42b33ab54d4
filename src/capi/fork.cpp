#include "capi/fork.h"

#include <optional>

#ifndef _WIN32
#include <pthread.h>
#endif

#include "core/error.h"

namespace vc::capi {
namespace {

struct Process {
  std::mutex mutex;
  unsigned forks = 0;
  std::optional<unsigned> vulkan_user;  // By its count of forks.
};

// Never destroyed, because handles may be released while the process exits.
Process& process() {
  static auto* const instance = [] {
#ifndef _WIN32
    pthread_atfork([] { process().mutex.lock(); }, [] { process().mutex.unlock(); },
                   [] {
                     ++process().forks;
                     process().mutex.unlock();
                   });
#endif
    return new Process;
  }();
  return *instance;
}

}  // namespace

unsigned forks_so_far() {
  return process().forks;
}

std::mutex& fork_safe_mutex() {
  return process().mutex;
}

void claim_vulkan() {
  const std::scoped_lock lock(fork_safe_mutex());
  if (process().vulkan_user.value_or(forks_so_far()) != forks_so_far()) {
    refuse_after_fork("Vulkan was started");
  }
  process().vulkan_user = forks_so_far();
}

void refuse_after_fork(const char* what) {
  fail(ErrorKind::InvalidArgument,
       "{} before this process was forked, and cannot be used in it; spawn the process instead, or "
       "create a new context on \"cpu\"",
       what);
}

}  // namespace vc::capi
