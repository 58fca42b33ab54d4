#pragma once

#include <cstdint>

#include "core/type.h"

namespace vc {

// The range of one or more integers or dates at any alignment, on the widest SIMD that the
// processor has. Uploads are bound by this loop without it.
Range min_max(Type type, const std::uint8_t* values, std::uint64_t count);

}  // namespace vc
