// Turns strings in host memory into codes.
#pragma once

#include <functional>

#include "core/strings.h"
#include "core/thread_pool.h"

namespace vc {

// Gives the strings of the rows from `first` on, with an empty one for a null. Several threads call
// it at once.
using StringReader = std::function<void(std::uint64_t first, std::span<std::string_view> out)>;

struct StringSource {
  std::uint64_t rows = 0;
  StringReader read;
  HostBuffer validity{};  // Null if all are valid.
  // Optional. The 16-byte views of the rows from `first` on, as far as their chunk goes. Among
  // those, equal views mean equal strings.
  std::function<std::span<const std::uint8_t>(std::uint64_t first)> views{};
};

// A host column whose strings are the distinct ones, sorted.
Column encode_distinct(const StringSource& source, ThreadPool& threads);
// The same if there are few of those. Otherwise each row has a string of its own.
Column encode_strings(const StringSource& source, std::uint64_t few, ThreadPool& threads);

// Each row's string in turn, so that `begins` is Arrow's offsets. Gives the longest's size too.
std::pair<HostStrings, std::uint64_t> pack_strings(const StringSource& source, ThreadPool& threads);

}  // namespace vc
