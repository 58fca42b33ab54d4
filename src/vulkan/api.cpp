#include "vulkan/api.h"

#include <algorithm>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include "core/error.h"

namespace vc::vulkan {
namespace {

// The loader is never closed: drivers leave threads and exit handlers behind.
PFN_vkGetInstanceProcAddr open_loader() {
#ifdef _WIN32
  HMODULE loader = LoadLibraryA("vulkan-1.dll");
  auto* entry = loader != nullptr ? GetProcAddress(loader, "vkGetInstanceProcAddr") : nullptr;
#else
#ifdef __APPLE__
  void* loader = dlopen("libvulkan.1.dylib", RTLD_NOW | RTLD_LOCAL);
#else
  void* loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
#endif
  void* entry = loader != nullptr ? dlsym(loader, "vkGetInstanceProcAddr") : nullptr;
#endif
  if (entry == nullptr) {
    fail(ErrorKind::NoDevice,
         "the Vulkan loader is not installed; it comes with the GPU's driver, or as libvulkan1 or "
         "vulkan-loader");
  }
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry);
}

}  // namespace

#define VC_LOAD(name) name = reinterpret_cast<PFN_##name>(find(#name));

void Api::load_global() {
  vkGetInstanceProcAddr = open_loader();
  const auto find = [&](const char* name) { return vkGetInstanceProcAddr(nullptr, name); };
  VC_GLOBAL_FUNCTIONS(VC_LOAD)
}

void Api::load(VkInstance instance) {
  const auto find = [&](const char* name) { return vkGetInstanceProcAddr(instance, name); };
  VC_INSTANCE_FUNCTIONS(VC_LOAD)
}

void Api::load(VkDevice device) {
  const auto find = [&](const char* name) { return vkGetDeviceProcAddr(device, name); };
  VC_DEVICE_FUNCTIONS(VC_LOAD)
}

void check(VkResult result, std::string_view action) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
      fail(ErrorKind::OutOfMemory, "out of host memory while {}", action);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      fail(ErrorKind::OutOfMemory, "out of device memory while {}", action);
    case VK_ERROR_DEVICE_LOST:
      fail(ErrorKind::DeviceLost, "the device was lost while {}; create a new context", action);
    case VK_ERROR_INCOMPATIBLE_DRIVER:
      fail(ErrorKind::NoDevice, "no Vulkan driver is installed; install the GPU's driver");
    case VK_ERROR_INITIALIZATION_FAILED:
      fail(ErrorKind::NoDevice, "the Vulkan driver failed to initialise while {}", action);
    case VK_ERROR_LAYER_NOT_PRESENT:
      fail(ErrorKind::Unsupported,
           "debug builds need the Vulkan validation layer, which is not installed");
    default:
      if (result < 0) {
        fail(ErrorKind::Internal, "Vulkan error {} while {}", static_cast<int>(result), action);
      }
  }
}

bool has_extension(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
  return std::ranges::any_of(
      extensions, [&](const VkExtensionProperties& known) { return known.extensionName == name; });
}

}  // namespace vc::vulkan
