#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "gpu/float_probe.h"
#include "vulkan/kernel_cache.h"
#include "vulkan/recorder.h"
#include "vulkan/transfer.h"

namespace vc::gpu {

// What all queries on one device share.
struct Runtime {
  explicit Runtime(const Settings& settings)
      : device(std::make_shared<vulkan::Device>(settings)),
        memory(std::make_shared<vulkan::MemoryPool>(device, settings.memory_limit)),
        kernels(device, settings),
        transfer(device, memory, settings.threads) {}

  std::shared_ptr<vulkan::Device> device;
  std::shared_ptr<vulkan::MemoryPool> memory;
  vulkan::KernelCache kernels;
  vulkan::Transfer transfer;

  std::mutex recorders_mutex;
  std::vector<std::unique_ptr<vulkan::Recorder>> idle_recorders;

  std::mutex floats_mutex;
  std::optional<ExactFloats> exact_floats;
};

}  // namespace vc::gpu
