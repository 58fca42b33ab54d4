// The instruction sets for which the kernels are built.
#pragma once

#include <span>
#include <string_view>

namespace vc::cpu {

// Those that this processor has, best first.
std::span<const char* const> target_names();
const char* current_target();
// Not while another thread runs a kernel.
void set_target(std::string_view name);

}  // namespace vc::cpu
