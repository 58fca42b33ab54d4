// An index maps u64 keys to u64 values. It is built once, and then row code looks keys up in it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/column.h"
#include "core/settings.h"

namespace vc {

// A record has its key at its start and its value at its end, and is all zeros while it is empty.
// Without keys, the key is the record's position. Without values too, a record is one bit.
struct IndexLayout {
  std::uint64_t keys = 0;  // All are below this.
  std::uint64_t most_value = 0;
  std::uint64_t slots = 0;
  unsigned key_bytes = 0;  // 0, 4 or 8, and so are the value's.
  unsigned value_bytes = 0;
  bool finds_duplicates = false;  // On a GPU that costs a wait.

  // With a record for every key.
  static IndexLayout array(std::uint64_t keys,
                           std::optional<std::uint64_t> most_value,
                           const Tuning& tuning);
  // For at most `rows` entries. Keys and values are below kMostHashedKeys.
  static IndexLayout chosen(std::uint64_t keys,
                            std::optional<std::uint64_t> most_value,
                            std::uint64_t rows,
                            const Tuning& tuning);

  [[nodiscard]] bool is_hashed() const { return key_bytes != 0; }
  [[nodiscard]] unsigned record_bytes() const;  // 0 for a bit.
  [[nodiscard]] std::uint64_t bytes() const;
  // The column of u64 that holds the records, with no storage yet.
  [[nodiscard]] Column table() const;
  [[nodiscard]] std::string to_string() const;
};

// The most keys or values that fit 4 bytes, beside the zero of an empty record.
inline constexpr std::uint64_t kMostNarrowCodes = 0xFFFFFFFF;
// Tests force an array only on keys that it can hold.
inline constexpr std::uint64_t kMostForcedSlots = 1 << 22;

}  // namespace vc
