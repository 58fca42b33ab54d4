#pragma once

#include <string_view>

#include "ops/pattern/limits.h"
#include "ops/pattern/syntax.h"

namespace vc::pattern {

// Reads a subset of the syntax of Rust's regex crate, and refuses the rest by name.
Node parse_regex(std::string_view text, Budget& budget);

}  // namespace vc::pattern
