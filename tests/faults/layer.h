// A Vulkan layer that makes a device fail, or look like a weaker one. VC_IMITATE=small is a
// discrete GPU with the least that the library accepts of each limit; VC_IMITATE=bare also lacks
// every optional feature.
#pragma once

#include <vulkan/vulkan_core.h>

#include <atomic>
#include <cstdint>

#include "countdown.h"

namespace test {

struct Imitation {
  Countdown allocations;
  Countdown submissions;
  Countdown waits;
  std::atomic<VkResult> failure = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  std::atomic<std::int64_t> live_buffers = 0;
  std::atomic<std::uint64_t> budget = 0;  // Of the device's memory, unless it is 0.
};

[[gnu::visibility("default")]] Imitation& imitation();

}  // namespace test
