// Strings in host memory, whatever their layout.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "core/host_buffer.h"

namespace vc {

// So many rows are read at a time: one for each bit of a word.
inline constexpr std::size_t kStringRun = 64;

struct StringSource {
  std::uint64_t rows = 0;
  // Gives the strings of at most kStringRun rows from `first` on, with an empty one for a null.
  // Several threads call it at once.
  std::function<void(std::uint64_t first, std::span<std::string_view> out)> read;
  HostBuffer validity{};  // Null if all are valid.
  // Optional. The 16-byte views of the rows from `first` on, as far as their chunk goes. Among
  // those, equal views mean equal strings.
  std::function<std::span<const std::uint8_t>(std::uint64_t first)> views{};
};

}  // namespace vc
