#pragma once

#include <mutex>
#include <string>

#include "vulkan/api.h"
#include "vulkan/owned.h"

namespace vc::vulkan {

// The connection to the loader, with the validation layer in debug builds.
class Instance {
 public:
  Instance();
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance() = default;

  [[nodiscard]] VkInstance handle() const { return instance_.get(); }
  [[nodiscard]] const Api& api() const { return api_; }
  void load_device_functions(VkDevice device) { api_.load(device); }

  // Throws if the validation layer has said anything since the last call.
  void check_validation();

 private:
  static VKAPI_ATTR VkBool32 VKAPI_CALL on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                   VkDebugUtilsMessageTypeFlagsEXT types,
                                                   const VkDebugUtilsMessengerCallbackDataEXT* data,
                                                   void* self);

  Api api_;
  std::mutex mutex_;
  std::string validation_message_;
  Owned<VkInstance> instance_;
  Owned<VkDebugUtilsMessengerEXT> messenger_;
};

}  // namespace vc::vulkan
