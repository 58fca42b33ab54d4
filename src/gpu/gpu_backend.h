#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ops/backend.h"

namespace vc::gpu {

std::unique_ptr<Backend> open_backend(const Settings& settings);

// As VcDeviceInfo.
struct ListedDevice {
  std::string name;
  std::string kind;
  std::string driver;
  std::string features;
  std::string missing;
  std::uint64_t memory_bytes = 0;
  bool is_chosen = false;
};

std::vector<ListedDevice> list_devices(const Settings& settings);

}  // namespace vc::gpu
