#pragma once

#include "core/column.h"
#include "gpu/stream.h"

namespace vc::gpu {

// As Session::running_total().
Column running_total(Stream& stream, const Column& column, Column result);

}  // namespace vc::gpu
