#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <string_view>

#include "core/settings.h"
#include "vulkan/instance.h"
#include "vulkan/physical_device.h"

namespace vc::vulkan {

struct Queue {
  VkQueue handle = nullptr;
  std::uint32_t family = 0;
  bool computes = false;  // Else it only copies.
  std::mutex mutex{};
};

// A logical device with its queues, created with only the features that are allowed.
class Device {
 public:
  explicit Device(const Settings& settings);

  [[nodiscard]] const Api& api() const { return instance_.api(); }
  [[nodiscard]] VkInstance instance() const { return instance_.handle(); }
  [[nodiscard]] VkDevice handle() const { return device_.get(); }
  [[nodiscard]] const PhysicalDevice& physical() const { return physical_; }
  // The requested tuning, lowered to the device's limits.
  [[nodiscard]] const Tuning& tuning() const { return tuning_; }
  // All kernels share one layout: push constants and nothing else.
  [[nodiscard]] VkPipelineLayout layout() const { return layout_.get(); }

  // Creates a child object with its vkCreate and vkDestroy functions.
  template <typename Handle, typename Info, typename Destroy>
  Owned<Handle> create(
      VkResult(VKAPI_PTR* make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
      Destroy destroy,
      const Info& info) {
    Handle child = nullptr;
    vulkan::check(make(handle(), &info, nullptr, &child), "creating a Vulkan object");
    return own(child, destroy);
  }
  template <typename Handle, typename Destroy>
  Owned<Handle> own(Handle child, Destroy destroy) const {
    return {child, [destroy, device = handle()](Handle owned) { destroy(device, owned, nullptr); }};
  }

  Queue& compute_queue() { return queues_.front(); }
  // Numbers take turns among the device's copy queues. If it has none, this is the compute queue.
  Queue& copy_queue(unsigned number) {
    return queues_.size() == 1 ? queues_.front() : queues_[1 + (number % (queues_.size() - 1))];
  }
  void submit(Queue& queue, const VkSubmitInfo& info);

  // As the free function, but a lost device stays lost and validation messages are errors.
  void check(VkResult result, std::string_view action);

 private:
  Instance instance_;
  PhysicalDevice physical_;
  Tuning tuning_;
  Owned<VkDevice> device_;
  Owned<VkPipelineLayout> layout_;
  std::deque<Queue> queues_;
  std::atomic<bool> lost_ = false;
};

}  // namespace vc::vulkan
