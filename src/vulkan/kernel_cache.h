#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <future>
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
  KernelCache(std::shared_ptr<Device> device, const Settings& settings);

  using Source = std::function<std::string()>;

  // `key` must determine the source, which is asked for only on a miss in memory. If there are
  // threads to prepare others with, `before_waiting` is called before a wait for a compiler.
  KernelPtr get(const std::string& key,
                const Source& source,
                const std::function<void()>& before_waiting);
  // Starts on it in the background, if it is new and a thread is free.
  void prepare(const std::string& key, const Source& source);
  // Waits for those, and forgets the ones that were not asked for. They stay on disk.
  void settle() noexcept;

  // How many kernels neither cache had.
  [[nodiscard]] std::uint64_t compiled_count() const { return compiled_; }

 private:
  struct Entry {
    KernelPtr kernel;
    std::uint64_t last_used = 0;
  };

  using Pending = std::shared_future<KernelPtr>;

  KernelPtr find(const std::string& key);
  bool is_pending(const std::string& key);
  void keep(const std::string& key, const KernelPtr& kernel);
  KernelPtr compile_with_others(const std::string& key,
                                const std::string& source,
                                const std::function<void()>& before_waiting);
  // With the mutex held.
  Pending start(const std::string& key, const std::string& source, std::launch policy);
  [[nodiscard]] std::optional<CompiledKernel> load(const std::string& source) const;
  KernelPtr build(const std::string& source, const std::optional<CompiledKernel>& stored);

  std::shared_ptr<Device> device_;
  DiskCache disk_;
  std::uint64_t compilers_;
  std::atomic<std::uint64_t> compiled_ = 0;
  std::mutex mutex_;
  std::uint64_t clock_ = 0;
  std::unordered_map<std::string, Entry> entries_;
  std::unordered_map<std::string, Pending> pending_;
};

}  // namespace vc::vulkan
