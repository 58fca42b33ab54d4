#pragma once

#include <cstdint>
#include <memory>

namespace vc {

using HostBuffer = std::shared_ptr<std::uint8_t>;

// Uninitialised memory, aligned and padded to 64 bytes as Arrow recommends.
HostBuffer allocate_host_buffer(std::uint64_t bytes);

}  // namespace vc
