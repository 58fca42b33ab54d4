#include "vulkan/instance.h"

#include <cstdio>
#include <utility>

#include "core/error.h"

namespace vc::vulkan {
namespace {

constexpr bool kValidate = VC_VALIDATION != 0;
constexpr const char* kValidationLayer = "VK_LAYER_KHRONOS_validation";

}  // namespace

Instance::Instance() {
  api_.load_global();
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "Vulkan Columnar",
                                      .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};
  std::vector<const char*> extensions;
  // MoltenVK is listed only for those who ask.
  if (has_extension(
          enumerate<VkExtensionProperties>(api_.vkEnumerateInstanceExtensionProperties, nullptr),
          VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
    extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
    info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
  }
  const VkBool32 on = VK_TRUE;
  const VkLayerSettingEXT synchronisation{.pLayerName = kValidationLayer,
                                          .pSettingName = "validate_sync",
                                          .type = VK_LAYER_SETTING_TYPE_BOOL32_EXT,
                                          .valueCount = 1,
                                          .pValues = &on};
  const VkLayerSettingsCreateInfoEXT layer_settings{
      .sType = VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
      .settingCount = 1,
      .pSettings = &synchronisation};
  if (kValidate) {
    extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    extensions.push_back(VK_EXT_LAYER_SETTINGS_EXTENSION_NAME);
    info.pNext = &layer_settings;
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &kValidationLayer;
  }
  info.enabledExtensionCount = static_cast<std::uint32_t>(extensions.size());
  info.ppEnabledExtensionNames = extensions.data();

  VkInstance instance = nullptr;
  check(api_.vkCreateInstance(&info, nullptr, &instance), "creating the Vulkan instance");
  api_.load(instance);
  instance_ = {instance, [this](VkInstance owned) { api_.vkDestroyInstance(owned, nullptr); }};

  if (kValidate) {
    const VkDebugUtilsMessengerCreateInfoEXT listener{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = on_message,
        .pUserData = this};
    VkDebugUtilsMessengerEXT messenger = nullptr;
    check(api_.vkCreateDebugUtilsMessengerEXT(instance, &listener, nullptr, &messenger),
          "listening to the validation layer");
    messenger_ = {messenger, [this](VkDebugUtilsMessengerEXT owned) {
                    api_.vkDestroyDebugUtilsMessengerEXT(handle(), owned, nullptr);
                  }};
  }
}

void Instance::check_validation() {
  if (kValidate) {
    const std::scoped_lock lock(mutex_);
    if (!validation_message_.empty()) {
      fail(ErrorKind::Internal, "{}", std::exchange(validation_message_, {}));
    }
  }
}

VkBool32 Instance::on_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                              VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                              const VkDebugUtilsMessengerCallbackDataEXT* data,
                              void* self) {
  Instance& instance = *static_cast<Instance*>(self);
  const std::scoped_lock lock(instance.mutex_);
  instance.validation_message_ = fmt::format("Vulkan validation: {}", data->pMessage);
  // Printed too, because a message during teardown has no call left to fail.
  fmt::print(stderr, "{}\n", instance.validation_message_);
  return VK_FALSE;
}

}  // namespace vc::vulkan
