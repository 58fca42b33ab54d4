#include "core/host_buffer.h"

#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "core/numeric.h"

namespace vc {

HostBuffer allocate_host_buffer(std::uint64_t bytes) {
  constexpr std::uint64_t kHugePage = 2 << 20;
  const std::uint64_t alignment = bytes >= 2 * kHugePage ? kHugePage : 64;
  const std::uint64_t size = round_up(bytes + 1, alignment);
  void* memory = ::operator new(size, std::align_val_t{alignment});
#ifdef __linux__
  if (alignment == kHugePage) {
    // Faulting in small pages costs more than the download that fills them.
    madvise(memory, size, MADV_HUGEPAGE);
  }
#endif
  return {static_cast<std::uint8_t*>(memory), [alignment](std::uint8_t* data) {
            ::operator delete(data, std::align_val_t{alignment});
          }};
}

}  // namespace vc
