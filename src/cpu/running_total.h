#pragma once

#include "core/column.h"
#include "cpu/runtime.h"

namespace vc::cpu {

// As Session::running_total().
Column running_total(Runtime& runtime, const Column& column, const Column& result);

}  // namespace vc::cpu
