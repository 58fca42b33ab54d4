// Bitmaps as Arrow lays them out: least significant bit first, starting at any bit.
#pragma once

#include <cstdint>

namespace vc {

// A word with its lowest `count` bits set, from none to all.
constexpr std::uint64_t low_bits(std::uint64_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

inline bool get_bit(const std::uint8_t* bits, std::uint64_t index) {
  return ((bits[index / 8] >> (index % 8)) & 1) != 0;
}

// Leaves a set bit as it is.
inline void raise_bit(std::uint8_t* bits, std::uint64_t index, bool value) {
  bits[index / 8] |= (value ? 1U : 0U) << (index % 8);
}

std::uint64_t count_set_bits(const std::uint8_t* bits, std::uint64_t offset, std::uint64_t count);

// Writes `count` bits at `target_offset` and clears the rest of the last byte, so that successive
// calls build a bitmap in memory that was never initialised. A null source is all ones.
void append_bits(const std::uint8_t* source,
                 std::uint64_t source_offset,
                 std::uint64_t count,
                 std::uint8_t* target,
                 std::uint64_t target_offset);

}  // namespace vc
