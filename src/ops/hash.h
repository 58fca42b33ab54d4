// What hash tables share. shaders/lib/hash.glsl is the same for a GPU.
#pragma once

#include <cstdint>

namespace vc {

inline constexpr std::uint64_t kFirstMixer = 0x9E3779B97F4A7C15;
inline constexpr std::uint64_t kSecondMixer = 0xD6E8FEB86659FD93;

// One to one, and every bit of the result depends on every bit of the word.
constexpr std::uint64_t mix(std::uint64_t word) {
  word *= kFirstMixer;
  word = (word ^ (word >> 32)) * kSecondMixer;
  return word ^ (word >> 32);
}

// A table's key is made of words below this. Each then fits two 32-bit halves of which neither is
// 0, so 32-bit atomics can claim an empty slot, and no value of a user's has to stand for one.
inline constexpr std::uint64_t kMostHashedKeys = std::uint64_t{0xFFFFFFFF} * 0xFFFFFFFF;

}  // namespace vc
