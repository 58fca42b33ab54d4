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
  // The second is the name that the back end reports.
  if (settings.device == "cpu" || settings.device == "CPU") {
    return cpu::open_backend(settings);
  }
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
    const auto engine = std::make_shared<Engine>();
    engine->backend = open_backend(settings_from(options));
    return publish(VcContext{engine});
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
                           .kernels_compiled = usage.kernels_compiled,
                           .device_seconds = engine.device_seconds};
  });
}

VcStatus vc_set_timing(VcContext* context, bool on) {
  return guarded([&] { engine_of(context)->timed = on; });
}

VcStatus vc_create_column(VcContext* context,
                          VcType type,
                          uint64_t rows,
                          const void* values,
                          const uint8_t* validity,
                          VcColumn** out) {
  return produce(out, [&] {
    const EnginePtr& engine = engine_of(context);
    const Field field{.name = "", .type = type_from(type)};
    const Chunk chunk{
        .values = static_cast<const std::uint8_t*>(values), .validity = validity, .rows = rows};
    if (rows != 0 && field.type != Type::Null) {
      required(chunk.values, "values");
    }
    const Table table = engine->upload(
        make_table({.fields = {field}}, {make_host_column(field.type, {chunk}, nullptr)}));
    return publish(VcColumn{.engine = engine, .column = table.columns[0], .field = field});
  });
}

void vc_release_column(VcColumn* column) {
  release(column);
}

VcStatus vc_column_info(const VcColumn* column, VcColumnInfo* info) {
  return guarded([&] {
    const Column& data = live(column, "column").column;
    const auto bound = [&](Int128 value) {
      return to_c(has_range(data.type) ? Scalar::of_integer(data.type, value)
                                       : Scalar::null(data.type));
    };
    sized(info, "info") = {.size = sizeof(VcColumnInfo),
                           .type = static_cast<VcType>(data.type),
                           .rows = data.rows,
                           .stored_bytes = data.storage->bytes(),
                           .may_have_nulls = data.statistics.may_have_nulls,
                           .lower_bound = bound(data.statistics.range.min),
                           .upper_bound = bound(data.statistics.range.max)};
  });
}

VcStatus vc_read_column(VcContext* context,
                        const VcColumn* column,
                        uint64_t capacity,
                        void* values,
                        uint8_t* validity) {
  return guarded([&] {
    const EnginePtr& engine = engine_of(context);
    const Column& data = live(column, "column", engine).column;
    if (capacity < data.rows) {
      fail(ErrorKind::LengthMismatch, "the column has {} rows and the buffers hold {}", data.rows,
           capacity);
    }
    engine->backend->read(data, static_cast<std::uint8_t*>(values), validity);
  });
}
