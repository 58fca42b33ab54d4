#pragma once

#include <cstdint>

#include "core/type.h"

namespace vc {

// Where to put each value less `base`, cut to `width` bytes, which is no more than its own.
struct NarrowCopy {
  std::uint8_t* out = nullptr;
  unsigned width = 0;  // 0 for no copy.
  std::uint64_t base = 0;
};

// The range of one or more integers or dates at any alignment, on the widest SIMD that the
// processor has. Uploads are bound by this loop without it.
Range min_max(Type type,
              const std::uint8_t* values,
              std::uint64_t count,
              const NarrowCopy& copy = {});

}  // namespace vc
