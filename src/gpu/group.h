#pragma once

#include "gpu/stream.h"
#include "ops/backend.h"

namespace vc::gpu {

GroupAbilities group_abilities(const vulkan::PhysicalDevice& device);
std::unique_ptr<GroupSink> open_group(Stream& stream,
                                      const Pipeline& pipeline,
                                      const GroupLayout& layout);

}  // namespace vc::gpu
