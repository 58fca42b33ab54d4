// What all kernels of the sort are told about the keys. See shaders/sort/digits.glsl.
#pragma once

#include "gpu/device_column.h"

namespace vc::gpu {

// How a kernel divides a tile among its threads.
struct Tiling {
  std::uint64_t threads = vulkan::kWorkgroupSize;
  std::uint64_t items = 0;

  [[nodiscard]] std::uint64_t keys() const { return threads * items; }
};

// The kernel looks at the bits of a rank from `shift` up.
inline Launch key_launch(const char* shader_file,
                         const Tiling& tiling,
                         const Column& keys,
                         bool descending,
                         unsigned shift) {
  const DeviceStorage& storage = *keys.stored_as<DeviceStorage>();
  Launch launch(shader_file, tiling.threads);
  launch.define("ITEMS", tiling.items)
      .define("KEY_BYTES", storage.encoding.width)
      .define("FLOAT_KEYS", is_float(keys.type) ? 1 : 0)
      .define("HAS_NULLS", storage.validity ? 1 : 0);
  launch.reads("keys", storage.values);
  if (storage.validity) {
    launch.reads("validity", storage.validity);
  }
  launch.argument("rows", keys.rows);
  launch.argument("lowest",
                  static_cast<std::uint64_t>(keys.statistics.range.min) - storage.encoding.base);
  launch.argument("shift", shift);
  launch.argument("flip", descending ? ~std::uint64_t{0} : 0);
  return launch;
}

}  // namespace vc::gpu
