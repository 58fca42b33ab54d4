#pragma once

#include <memory>

#include "ops/backend.h"

namespace vc::gpu {

std::unique_ptr<Backend> open_backend(const Settings& settings);

}  // namespace vc::gpu
