#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

namespace vc {

// Holds every i64 and every u64, and their sums.
__extension__ using Int128 = __int128;

// Inclusive bounds on the integers of a column or an expression.
struct Range {
  Int128 min = 0;
  Int128 max = 0;

  [[nodiscard]] bool contains(Int128 value) const { return min <= value && value <= max; }
  [[nodiscard]] bool contains(const Range& other) const {
    return min <= other.min && other.max <= max;
  }
  [[nodiscard]] Range joined(const Range& other) const {
    return {.min = std::min(min, other.min), .max = std::max(max, other.max)};
  }
  [[nodiscard]] Range clamped(const Range& limits) const {
    return {.min = std::clamp(min, limits.min, limits.max),
            .max = std::clamp(max, limits.min, limits.max)};
  }
  [[nodiscard]] std::uint64_t span() const { return static_cast<std::uint64_t>(max - min); }
  bool operator==(const Range&) const = default;
};

constexpr std::uint64_t ceil_div(std::uint64_t value, std::uint64_t divisor) {
  return (value / divisor) + (value % divisor != 0 ? 1 : 0);
}

// `divisor` is positive.
constexpr Int128 floor_div(Int128 value, Int128 divisor) {
  return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

// A wide integer is high * 2^64 + low, with both signed. So one that fits an i64 has no high part.
constexpr Int128 join_words(std::int64_t low, std::int64_t high) {
  return (Int128{high} << 64) + low;
}
constexpr std::pair<std::int64_t, std::int64_t> split_words(Int128 value) {
  const auto low = static_cast<std::int64_t>(value);
  return {low, static_cast<std::int64_t>((value - low) >> 64)};
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t multiple) {
  return ceil_div(value, multiple) * multiple;
}

// `alignment` is a power of two.
inline bool is_aligned_to(const void* data, std::size_t alignment) {
  return (reinterpret_cast<std::uintptr_t>(data) & (alignment - 1)) == 0;
}

// Arrow buffers need not be aligned, so elements are copied rather than dereferenced.
template <typename T>
T load_element(const void* data, std::uint64_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(data) + (index * sizeof(T)), sizeof(T));
  return value;
}

// Up to 8 bytes, as the low end of a word.
inline std::uint64_t load_bits(const void* data, std::size_t bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, data, bytes);
  return bits;
}

template <typename T>
void store_element(void* data, std::uint64_t index, T value) {
  std::memcpy(static_cast<char*>(data) + (index * sizeof(T)), &value, sizeof(T));
}

// How far a scan of memory looks ahead. Processors do that too, but stop at each page.
inline constexpr std::size_t kPrefetchBytes = 2048;

// Harmless at any address, so it is computed as a number.
[[gnu::always_inline]] inline void prefetch(const std::uint8_t* data, std::size_t offset) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(data) + offset;
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace vc
