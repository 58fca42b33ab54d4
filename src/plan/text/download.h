// Brings strings to the host.
#pragma once

#include "plan/flow.h"

namespace vc {

// The same strings, packed together if they use a small part of the bytes that they keep alive.
Column without_unused_bytes(const Flow& query, Column column);

// The same strings, with Strings that are at hand on the host and no more in number.
Column download_strings(Backend& backend, const Column& column);

// Shows the string that has a code, for an error.
std::function<std::string(const Scalar& code)> string_shower(const Flow& flow, StringsPtr strings);

}  // namespace vc
