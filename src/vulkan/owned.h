#pragma once

#include <functional>
#include <memory>
#include <type_traits>

namespace vc::vulkan {

// A Vulkan or VMA handle with the call that destroys it. Handles are pointers on 64-bit systems.
template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

}  // namespace vc::vulkan
