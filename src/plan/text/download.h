// Brings strings to the host.
#pragma once

#include "plan/flow.h"

namespace vc {

// The same strings, with Strings that are at hand on the host and no more in number. If the column
// uses few of its bytes, the device packs those first.
Column download_strings(Backend& backend, const Column& column);

// Shows the string that has a code, for an error.
std::function<std::string(const Scalar& code)> string_shower(const Flow& flow, StringsPtr strings);

}  // namespace vc
