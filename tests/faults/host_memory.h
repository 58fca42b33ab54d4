// This program's operator new, which counts and can fail.
#pragma once

#include "countdown.h"

namespace test {

// Counts only the library's own calls. A driver would not survive an exception.
Countdown& host_allocations();
// Of the whole process.
std::int64_t live_host_allocations();

}  // namespace test
