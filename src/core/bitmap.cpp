#include "core/bitmap.h"

#include <bit>

#include "core/numeric.h"

namespace vc {
namespace {

static_assert(std::endian::native == std::endian::little);

// The most bits that fit one word at any offset within a byte.
constexpr std::uint64_t kStep = 56;

// Up to kStep bits. `remaining` bits exist from `offset` on, and no byte beyond them is touched.
std::uint64_t read_step(const std::uint8_t* bits, std::uint64_t offset, std::uint64_t remaining) {
  std::uint64_t word = 0;
  if (bits == nullptr) {
    word = ~word;
  } else if (remaining >= 64) {
    word = load_element<std::uint64_t>(bits + (offset / 8), 0);
  } else {
    std::memcpy(&word, bits + (offset / 8), ceil_div((offset % 8) + std::min(remaining, kStep), 8));
  }
  return (word >> (offset % 8)) & low_bits(std::min(remaining, kStep));
}

}  // namespace

std::uint64_t count_set_bits(const std::uint8_t* bits, std::uint64_t offset, std::uint64_t count) {
  std::uint64_t total = 0;
  for (std::uint64_t done = 0; done < count; done += kStep) {
    total += std::popcount(read_step(bits, offset + done, count - done));
  }
  return total;
}

void append_bits(const std::uint8_t* source,
                 std::uint64_t source_offset,
                 std::uint64_t count,
                 std::uint8_t* target,
                 std::uint64_t target_offset) {
  const std::uint64_t shift = target_offset % 8;
  target += target_offset / 8;
  std::uint64_t carried = shift == 0 || count == 0 ? 0 : *target & low_bits(shift);
  for (std::uint64_t done = 0; done < count; done += kStep, target += kStep / 8) {
    const std::uint64_t remaining = count - done;
    const std::uint64_t word =
        carried | (read_step(source, source_offset + done, remaining) << shift);
    if (remaining >= 64) {
      store_element(target, 0, word);
    } else {
      std::memcpy(target, &word, ceil_div(shift + std::min(remaining, kStep), 8));
    }
    carried = word >> kStep;
  }
}

}  // namespace vc
