#include "cpu/runtime.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <unistd.h>
#endif

namespace vc::cpu {
namespace {

constexpr std::uint64_t kScratchPerThread = 8 << 20;

std::uint64_t physical_memory() {
#ifdef _WIN32
  MEMORYSTATUSEX status{.dwLength = sizeof(status)};
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
#else
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
#endif
}

}  // namespace

Runtime::Runtime(const Settings& settings) : tuning(settings.tuning), threads(settings.threads) {
  // Narrow columns would have to be copies.
  tuning.narrow = 0;
  // A core is fast enough to take a long string alone, unless a test wants it cut.
  tuning.piece_bytes = tuning.piece_bytes == Tuning{}.piece_bytes ? kMaxRows : tuning.piece_bytes;
  const std::uint64_t whole = physical_memory();
  const std::uint64_t limit = settings.memory_limit;
  memory = BufferPool::make({.limit = limit != 0 ? std::min(limit, whole) : whole,
                             .most_pooled = whole / 8,
                             .create = allocate_host_buffer});
  scratch_ = BufferPool::make(
      {.most_pooled = threads.size() * kScratchPerThread, .create = allocate_host_buffer});
}

}  // namespace vc::cpu
