#include "vulkan/kernel_cache.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "core/at_exit.h"
#include "vulkan/glsl_compiler.h"
#include "vulkan/shader_files.h"

namespace vc::vulkan {
namespace {

// Everything besides the source that shapes a compiled kernel.
std::string toolchain_identity(const PhysicalDevice& device) {
  const VkPhysicalDeviceProperties& properties = device.properties;
  return fmt::format("{} {} {} {} {} {:02x} {} {}\n", VC_VERSION, shader_files_digest(),
                     properties.vendorID, properties.deviceID, properties.driverVersion,
                     fmt::join(properties.pipelineCacheUUID, ""), device.driver,
                     device.features.to_string());
}

// A software driver compiles a kernel only when it first runs.
std::uint64_t count_compilers(const PhysicalDevice& device, const Settings& settings) {
  constexpr unsigned kMost = 16;
  if (settings.tuning.compilers != 0) {
    return settings.tuning.compilers;
  }
  const unsigned threads =
      settings.threads != 0 ? settings.threads : std::thread::hardware_concurrency();
  return device.is_software() ? 1 : std::min(threads, kMost);
}

bool is_ready(const std::shared_future<KernelPtr>& kernel) {
  return kernel.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

KernelCache::KernelCache(std::shared_ptr<Device> device, const Settings& settings)
    : device_(std::move(device)),
      disk_(settings.cache_directory),
      compilers_(count_compilers(device_->physical(), settings)) {}

KernelPtr KernelCache::find(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(key);
  if (found == entries_.end()) {
    return nullptr;
  }
  found->second.last_used = ++clock_;
  return found->second.kernel;
}

bool KernelCache::is_pending(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  return pending_.contains(key);
}

void KernelCache::keep(const std::string& key, const KernelPtr& kernel) {
  const std::scoped_lock lock(mutex_);
  if (entries_.size() >= device_->tuning().most_kernels) {
    entries_.erase(std::ranges::min_element(
        entries_, {}, [](const auto& entry) { return entry.second.last_used; }));
  }
  entries_.emplace(key, Entry{.kernel = kernel, .last_used = ++clock_});
}

KernelPtr KernelCache::get(const std::string& key,
                           const Source& source,
                           const std::function<void()>& before_waiting) {
  if (KernelPtr kernel = find(key)) {
    return kernel;
  }
  const std::string text = source();
  const std::optional<CompiledKernel> stored = is_pending(key) ? std::nullopt : load(text);
  // Other threads carry on meanwhile; at worst two of them build the same kernel.
  KernelPtr kernel = stored || compilers_ < 2 ? build(text, stored)
                                              : compile_with_others(key, text, before_waiting);
  keep(key, kernel);
  return kernel;
}

KernelPtr KernelCache::compile_with_others(const std::string& key,
                                           const std::string& source,
                                           const std::function<void()>& before_waiting) {
  std::unique_lock lock(mutex_);
  const Pending own =
      pending_.contains(key) ? pending_.at(key) : start(key, source, std::launch::deferred);
  lock.unlock();
  // A failure must not be remembered.
  const AtExit forget([&] {
    const std::scoped_lock again(mutex_);
    pending_.erase(key);
  });
  if (!is_ready(own)) {
    before_waiting();
  }
  return own.get();
}

KernelCache::Pending KernelCache::start(const std::string& key,
                                        const std::string& source,
                                        std::launch policy) {
  const auto work = [this, source] { return build(source, load(source)); };
  return pending_.emplace(key, std::async(policy, work)).first->second;
}

void KernelCache::prepare(const std::string& key, const Source& source) {
  const std::scoped_lock lock(mutex_);
  const auto is_busy = [](const auto& each) { return !is_ready(each.second); };
  if (!entries_.contains(key) && !pending_.contains(key) &&
      std::cmp_less(std::ranges::count_if(pending_, is_busy), compilers_)) {
    start(key, source(), std::launch::async | std::launch::deferred);
  }
}

void KernelCache::settle() noexcept {
  std::unordered_map<std::string, Pending> started;
  {
    const std::scoped_lock lock(mutex_);
    started.swap(pending_);
  }
  for (const auto& [key, kernel] : started) {
    kernel.wait();
  }
}

std::optional<CompiledKernel> KernelCache::load(const std::string& source) const {
  return disk_.load(toolchain_identity(device_->physical()) + source);
}

KernelPtr KernelCache::build(const std::string& source,
                             const std::optional<CompiledKernel>& stored) {
  const Api& api = device_->api();
  CompiledKernel compiled =
      stored ? *stored : CompiledKernel{.spirv = compile_glsl(source, device_->physical())};

  const auto module = device_->create(
      api.vkCreateShaderModule, api.vkDestroyShaderModule,
      VkShaderModuleCreateInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                               .codeSize = compiled.spirv.size() * sizeof(std::uint32_t),
                               .pCode = compiled.spirv.data()});
  const auto cache = device_->create(
      api.vkCreatePipelineCache, api.vkDestroyPipelineCache,
      VkPipelineCacheCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                .initialDataSize = compiled.driver_data.size(),
                                .pInitialData = compiled.driver_data.data()});
  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.get(),
                .pName = "main"},
      .layout = device_->layout()};
  if (device_->physical().features.subgroups) {
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  }
  VkPipeline pipeline = nullptr;
  check(api.vkCreateComputePipelines(device_->handle(), cache.get(), 1, &info, nullptr, &pipeline),
        "compiling a kernel");
  auto kernel = std::make_shared<Kernel>(Kernel{device_->own(pipeline, api.vkDestroyPipeline)});

  if (!stored) {
    ++compiled_;
    std::size_t size = 0;
    check(api.vkGetPipelineCacheData(device_->handle(), cache.get(), &size, nullptr),
          "saving a kernel");
    compiled.driver_data.resize(size);
    check(api.vkGetPipelineCacheData(device_->handle(), cache.get(), &size,
                                     compiled.driver_data.data()),
          "saving a kernel");
    disk_.store(toolchain_identity(device_->physical()) + source, compiled);
  }
  return kernel;
}

}  // namespace vc::vulkan
