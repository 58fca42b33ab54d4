// A column of strings is a column of integer codes, each the number of one of its Strings. So rows
// are filtered, sorted and joined without moving a byte.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/column.h"
#include "core/host_buffer.h"

namespace vc {

struct HostStrings {
  [[nodiscard]] std::string_view operator[](std::uint64_t code) const {
    const auto begin = load_element<std::uint64_t>(begins.get(), code);
    return {reinterpret_cast<const char*>(bytes.get()) + begin,
            load_element<std::uint64_t>(ends.get(), code) - begin};
  }

  std::uint64_t count = 0;
  std::uint64_t size = 0;  // Of the bytes.
  HostBuffer bytes{};
  HostBuffer begins{};  // Of i64, and so is the next.
  HostBuffer ends{};
  // The codes in the order of the Arrow dictionary that they came from.
  std::optional<std::vector<std::uint32_t>> listing{};
};

// There is at least one. They may repeat, overlap, and be unused.
struct Strings {
  [[nodiscard]] std::uint64_t count() const { return begins.rows; }

  Column bytes;   // Of u8, in one chunk.
  Column begins;  // Of i64, and so is the next.
  Column ends;
  std::uint64_t longest = 0;  // A bound, in bytes.
  bool is_sorted = false;     // Whether they rise strictly, so that codes compare as strings do.
  std::shared_ptr<const HostStrings> host{};  // If they are at hand there.
};
using StringsPtr = std::shared_ptr<const Strings>;

StringsPtr make_strings(HostStrings host, std::uint64_t longest, bool is_sorted);
// Copies them. They rise strictly, and if there are none, one is added.
StringsPtr make_sorted_strings(std::span<const std::string_view> sorted);

// The smallest type for the codes of so many strings.
Type code_type(std::uint64_t count);

}  // namespace vc
