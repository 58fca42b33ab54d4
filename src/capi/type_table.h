// A VcType is the number of a DataType. Those with parameters get theirs when they are first met.
#pragma once

#include "core/data_type.h"
#include "vulkan_columnar/vc_types.h"

namespace vc::capi {

const DataType& type_from(VcType type);
VcType to_c(const DataType& type);

}  // namespace vc::capi
