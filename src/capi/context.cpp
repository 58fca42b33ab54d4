#include "capi/boundary.h"
#include "core/host_column.h"
#include "cpu/cpu_backend.h"
#include "gpu/gpu_backend.h"

using namespace vc;
using namespace vc::capi;

namespace {

Settings settings_from(const VcContextOptions* options) {
  Settings settings = Settings::from_environment();
  if (options == nullptr) {
    return settings;
  }
  const VcContextOptions& given = sized(options, "options");
  if (given.device != nullptr && *given.device != '\0') {
    settings.device = given.device;
  }
  settings.memory_limit = given.memory_limit;
  settings.threads = given.threads;
  settings.features.disable(given.disable != nullptr ? given.disable : "");
  settings.tuning.apply(given.tuning != nullptr ? given.tuning : "");
  return settings;
}

std::unique_ptr<Backend> open_backend(const Settings& settings) {
  if (settings.wants_cpu()) {
    return cpu::open_backend(settings);
  }
  claim_vulkan();
  try {
    return gpu::open_backend(settings);
  } catch (const Error& error) {
    if (settings.device != "auto" || error.kind() != ErrorKind::NoDevice) {
      throw;
    }
    return cpu::open_backend(settings, error.what());
  }
}

}  // namespace

VcStatus vc_create_context(const VcContextOptions* options, VcContext** out) {
  return produce(out, [&] {
    const Settings settings = settings_from(options);
    const auto engine = std::make_shared<Engine>(open_backend(settings), settings.threads);
    if (options != nullptr && options->interrupt != nullptr) {
      engine->interrupt = std::bind_front(options->interrupt, options->interrupt_data);
    }
    return publish(VcContext{engine});
  });
}

VcStatus vc_list_devices(void (*visit)(const VcDeviceInfo* device, void* data), void* data) {
  return guarded([&] {
    required(visit, "visit");
    claim_vulkan();
    for (const gpu::ListedDevice& device : gpu::list_devices(Settings::from_environment())) {
      const VcDeviceInfo info{.name = device.name.c_str(),
                              .kind = device.kind.c_str(),
                              .driver = device.driver.c_str(),
                              .features = device.features.c_str(),
                              .missing = device.missing.c_str(),
                              .memory_bytes = device.memory_bytes,
                              .is_chosen = device.is_chosen};
      visit(&info, data);
    }
  });
}

void vc_release_context(VcContext* context) {
  release(context);
}

VcStatus vc_context_info(const VcContext* context, VcContextInfo* info) {
  return guarded([&] {
    const Engine& engine = *engine_of(context);
    const BackendInfo& backend = engine.backend->info();
    const BackendUsage usage = engine.backend->usage();
    sized(info, "info") = {.size = sizeof(VcContextInfo),
                           .device = backend.device.c_str(),
                           .driver = backend.driver.c_str(),
                           .features = backend.features.c_str(),
                           .why_no_gpu = backend.why_no_gpu.c_str(),
                           .is_gpu = backend.is_gpu,
                           .memory_limit = backend.memory_limit,
                           .memory_in_use = usage.memory_in_use,
                           .memory_pooled = usage.memory_pooled,
                           .memory_spilled = usage.memory_spilled,
                           .kernels_compiled = usage.kernels_compiled,
                           .device_seconds = engine.device_seconds};
  });
}

VcStatus vc_set_timing(VcContext* context, bool on) {
  return guarded([&] { engine_of(context)->timed = on; });
}
