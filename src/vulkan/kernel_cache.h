#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "vulkan/device.h"
#include "vulkan/disk_cache.h"

namespace vc::vulkan {

struct Kernel {
  Owned<VkPipeline> pipeline;
};
using KernelPtr = std::shared_ptr<const Kernel>;

// Finds a kernel in memory, else on disk, else compiles it.
class KernelCache {
 public:
  KernelCache(std::shared_ptr<Device> device, std::filesystem::path directory);

  // `key` must determine the source, which is asked for only on a miss in memory.
  KernelPtr get(const std::string& key, const std::function<std::string()>& source);

  // How many kernels neither cache had.
  [[nodiscard]] std::uint64_t compiled_count() const { return compiled_; }

 private:
  struct Entry {
    KernelPtr kernel;
    std::uint64_t last_used = 0;
  };

  KernelPtr build(const std::string& source);

  std::shared_ptr<Device> device_;
  DiskCache disk_;
  std::atomic<std::uint64_t> compiled_ = 0;
  std::mutex mutex_;
  std::uint64_t clock_ = 0;
  std::unordered_map<std::string, Entry> entries_;
};

}  // namespace vc::vulkan
