#include "cpu/vector.h"

#include "core/bitmap.h"
#include "cpu/kernels/kernels.h"

namespace vc::cpu {

void map_vectors(std::span<const VectorOperand> operands,
                 unsigned width,
                 std::size_t count,
                 const VectorOutput& output) {
  if (count == 0) {
    return;
  }
  std::array<Block, 2> spare;
  std::array<Blocks, 2> inputs;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    inputs[i] = operands[i].is_scalar
                    ? spare[i].repeat(width, load_bits(operands[i].data, width))
                    : Blocks{.data = operands[i].data, .stride = block_bytes(width)};
  }
  const std::size_t whole = count / kBlock;
  const std::size_t tail = count % kBlock;
  output.kernel(inputs.data(), whole, output.data);
  if (tail == 0) {
    return;
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!operands[i].is_scalar) {
      // Ones, because zeros would send a remainder down its slow path.
      spare[i].repeat(width, 0x3FF0'0000'3F80'0001);
      std::memcpy(spare[i].bytes.data(), inputs[i].at(whole), tail * width);
      inputs[i].data = spare[i].bytes.data();
    }
  }
  Block last;
  output.kernel(inputs.data(), 1, last.bytes.data());
  std::uint8_t* end = output.data + (whole * block_bytes(output.width));
  if (output.width == 0) {
    store_element(end, 0, load_element<std::uint64_t>(last.bytes.data(), 0) & low_bits(tail));
  } else {
    std::memcpy(end, last.bytes.data(), tail * output.width);
  }
}

void divide_vectors(std::span<const VectorOperand, 2> operands,
                    Type type,
                    std::size_t count,
                    const VectorOutput& output,
                    std::uint8_t* guards) {
  const unsigned width = byte_width(type);
  if (count != 0 && operands[1].is_scalar) {
    const bool is_zero = load_bits(operands[1].data, width) == 0;
    const std::size_t words = ceil_div(count, kBlock);
    std::fill_n(guards, words * block_bytes(0), is_zero ? 0 : 0xFF);
    store_element(guards, words - 1, is_zero ? 0 : low_bits(count - ((words - 1) * kBlock)));
    map_vectors(operands, width, count, output);
    return;
  }
  // The divisors are read twice, so they are taken in runs that stay in the cache.
  constexpr std::size_t kRun = 64 * kBlock;
  static constexpr std::array<std::uint8_t, 8> kZero{};
  const Kernel differs = comparison_kernel(Function::NotEqual, type);
  for (std::size_t done = 0; done < count; done += kRun) {
    const std::size_t run = std::min(kRun, count - done);
    std::array rest = {operands[0], operands[1]};
    for (VectorOperand& operand : rest) {
      operand.data += operand.is_scalar ? 0 : done * width;
    }
    // The guards come first, because the results may replace the divisors.
    map_vectors(std::array{rest[1], VectorOperand{kZero.data(), true}}, width, run,
                {.kernel = differs, .width = 0, .data = guards + (done / 8)});
    map_vectors(rest, width, run,
                {output.kernel, output.width, output.data + (done * output.width)});
  }
}

}  // namespace vc::cpu
