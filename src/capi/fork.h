// A forked process has its parent's handles, but neither the threads nor the device behind them.
#pragma once

#include <mutex>

namespace vc::capi {

// How many forks lie between this process and the one that loaded the library.
unsigned forks_so_far();
// A fork waits for it, so a child never finds it locked.
std::mutex& fork_safe_mutex();

// Fails if an ancestor has used Vulkan, whose drivers do not survive a fork.
void claim_vulkan();
[[noreturn]] void refuse_after_fork(const char* what);

}  // namespace vc::capi
