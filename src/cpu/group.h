#pragma once

#include "cpu/runtime.h"
#include "ops/backend.h"

namespace vc::cpu {

GroupAbilities group_abilities(const Runtime& runtime);
std::unique_ptr<GroupSink> open_group(Runtime& runtime,
                                      const Pipeline& pipeline,
                                      const GroupLayout& layout);

}  // namespace vc::cpu
