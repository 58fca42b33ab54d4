#include "vulkan/kernel_cache.h"

#include <fmt/ranges.h>

#include <algorithm>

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

}  // namespace

KernelCache::KernelCache(std::shared_ptr<Device> device, std::filesystem::path directory)
    : device_(std::move(device)), disk_(std::move(directory)) {}

KernelPtr KernelCache::get(const std::string& key, const std::function<std::string()>& source) {
  std::unique_lock lock(mutex_);
  auto found = entries_.find(key);
  if (found == entries_.end()) {
    // Other threads carry on meanwhile; at worst two of them build the same kernel.
    lock.unlock();
    KernelPtr kernel = build(source());
    lock.lock();
    if (entries_.size() >= device_->tuning().most_kernels) {
      entries_.erase(std::ranges::min_element(
          entries_, {}, [](const auto& entry) { return entry.second.last_used; }));
    }
    found = entries_.emplace(key, Entry{.kernel = std::move(kernel)}).first;
  }
  found->second.last_used = ++clock_;
  return found->second.kernel;
}

KernelPtr KernelCache::build(const std::string& source) {
  const Api& api = device_->api();
  const std::string disk_key = toolchain_identity(device_->physical()) + source;
  const std::optional<CompiledKernel> stored = disk_.load(disk_key);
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
    disk_.store(disk_key, compiled);
  }
  return kernel;
}

}  // namespace vc::vulkan
