#pragma once

#include <memory>
#include <string>

#include "ops/backend.h"

namespace vc::cpu {

std::unique_ptr<Backend> open_backend(const Settings& settings, std::string why_no_gpu = "");

}  // namespace vc::cpu
