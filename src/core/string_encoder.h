// Turns strings in host memory into codes.
#pragma once

#include "core/string_source.h"
#include "core/strings.h"
#include "core/thread_pool.h"

namespace vc {

// A host column whose strings are the distinct ones, sorted.
Column encode_distinct(const StringSource& source, ThreadPool& threads);
// The same if there are few of those. Otherwise each row has a string of its own.
Column encode_strings(const StringSource& source, std::uint64_t few, ThreadPool& threads);

// Each row's string in turn, so that `begins` is Arrow's offsets. Gives the longest's size too.
std::pair<HostStrings, std::uint64_t> pack_strings(const StringSource& source, ThreadPool& threads);

}  // namespace vc
