#include "cpu/kernels/target.h"

#include <fmt/ranges.h>
#include <hwy/targets.h>

#include <algorithm>
#include <vector>

#include "core/error.h"

namespace vc::cpu {
namespace {

const char* name_of(std::int64_t target) {
  if (target >= HWY_EMU128) {
    return "portable";
  }
  return target == HWY_AVX3 ? "AVX-512" : hwy::TargetName(target);
}

struct Targets {
  // Asking the processor is slow in a virtual machine, so it is asked once.
  Targets() : bits(hwy::SupportedAndGeneratedTargets()) {
    for (const std::int64_t target : bits) {
      names.push_back(name_of(target));
    }
  }

  std::vector<std::int64_t> bits;  // Better targets have lower bits.
  std::vector<const char*> names;
  std::size_t current = 0;
};

Targets& targets() {
  static Targets instance;
  return instance;
}

}  // namespace

std::span<const char* const> target_names() {
  return targets().names;
}

const char* current_target() {
  return target_names()[targets().current];
}

void set_target(std::string_view name) {
  const auto names = target_names();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    fail(ErrorKind::Unsupported, "the instruction set '{}' is not among this processor's: {}", name,
         fmt::join(names, ", "));
  }
  targets().current = found - names.begin();
  hwy::DisableTargets(found == names.begin() ? 0 : targets().bits[targets().current] - 1);
}

}  // namespace vc::cpu
