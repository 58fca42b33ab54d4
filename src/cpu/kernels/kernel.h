// What all SIMD kernels look like. A kernel sees only whole blocks of 64 elements, which is one
// word of a bitmap, so it is a single loop with no tail. A scalar is a block that repeats.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/bitmap.h"
#include "core/type.h"

namespace vc::cpu {

inline constexpr std::size_t kBlock = 64;

// For elements of `width` bytes, or for a bitmap if that is 0.
constexpr std::size_t block_bytes(unsigned width) {
  return width == 0 ? kBlock / 8 : kBlock * width;
}

// Elements are aligned to their width. Bitmaps need no alignment.
struct Blocks {
  const std::uint8_t* data = nullptr;
  std::size_t stride = 0;  // Bytes from one block to the next: 0 for a scalar.

  [[nodiscard]] const std::uint8_t* at(std::size_t block) const { return data + (block * stride); }
  [[nodiscard]] Blocks from(std::size_t block) const { return {at(block), stride}; }
  [[nodiscard]] std::uint64_t word(std::size_t block) const {
    return load_element<std::uint64_t>(at(block), 0);
  }
};

// Blocks of u64, by row.
class Words {
 public:
  explicit Words(Blocks blocks)
      : data_(blocks.data), rows_(blocks.stride == 0 ? 0 : ~std::size_t{0}) {}
  std::uint64_t operator[](std::size_t row) const {
    return load_element<std::uint64_t>(data_, row & rows_);
  }

 private:
  const std::uint8_t* data_;
  std::size_t rows_;
};

// Computes every slot, and traps on none. `out` may be an operand of the same width.
using Kernel = void (*)(const Blocks* operands, std::size_t blocks, std::uint8_t* out);

// Room for one block of any type.
struct alignas(64) Block {
  std::array<std::uint8_t, block_bytes(8)> bytes;

  // Fills the block with the low bits of `bits`, and returns it as a scalar.
  Blocks repeat(unsigned width, std::uint64_t bits) {
    const std::uint64_t lane = low_bits(std::max(8 * width, 1U));
    const std::uint64_t word = (bits & lane) * (~std::uint64_t{0} / lane);
    for (std::size_t i = 0; i < block_bytes(width) / 8; ++i) {
      store_element(bytes.data(), i, word);
    }
    return {.data = bytes.data(), .stride = 0};
  }
};

}  // namespace vc::cpu
