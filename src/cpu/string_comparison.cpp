// The first 8 bytes and the length of a string are numbers, which the SIMD kernels compare. Only
// long strings that begin alike are then compared byte by byte.
#include "cpu/string_comparison.h"

#include <bit>
#include <string_view>

#include "core/bitmap.h"
#include "core/error.h"
#include "cpu/kernels/kernels.h"

namespace vc::cpu {
namespace {

constexpr std::uint64_t kPrefixBytes = 8;

// One block of an operand's strings.
class StringBlock : public StringHeads {
 public:
  StringBlock(const Strings& strings, std::size_t count)
      : strings_(strings), size_(offset(strings.is_scalar ? 1 : count)) {
    if (size_ > 0 && strings.bytes == nullptr) {
      fail(ErrorKind::InvalidArgument, "the strings' `bytes` is null");
    }
    if (size_ < std::int64_t{kPrefixBytes}) {
      std::copy_n(strings.bytes, std::max<std::int64_t>(size_, 0), few_bytes_.begin());
      strings_.bytes = few_bytes_.data();
    }
    if (strings.is_scalar) {
      read(1);
      prefixes.fill(prefixes[0]);
      lengths.fill(lengths[0]);
    }
  }

  void move_to(std::size_t first, std::size_t count) {
    if (!strings_.is_scalar) {
      first_ = first;
      read(count);
    }
  }

  // What follows the prefix of a string that is longer.
  [[nodiscard]] std::string_view rest(std::size_t lane) const {
    const std::int64_t begin = offset(strings_.is_scalar ? 0 : first_ + lane);
    return {reinterpret_cast<const char*>(strings_.bytes + begin + kPrefixBytes),
            lengths[lane] - kPrefixBytes};
  }

 private:
  [[nodiscard]] std::int64_t offset(std::size_t index) const {
    return strings_.offset_width == 8 ? load_element<std::int64_t>(strings_.offsets, index)
                                      : load_element<std::int32_t>(strings_.offsets, index);
  }

  void read(std::size_t count) {
    const unsigned width = strings_.offset_width;
    if (count == kBlock
            ? read_whole_(strings_.offsets + (first_ * width), strings_.bytes, size_, *this)
            : read_part(count)) {
      return;
    }
    fail(ErrorKind::InvalidArgument,
         "the offsets of strings {} to {} are not in order between 0 and the last offset, {}",
         first_, first_ + count - 1, size_);
  }

  // Empty strings fill the block.
  bool read_part(std::size_t count) {
    std::array<std::int64_t, kBlock + 1> padded;
    for (std::size_t i = 0; i < padded.size(); ++i) {
      padded[i] = offset(first_ + std::min(i, count));
    }
    return head_reader(sizeof(padded[0]))(padded.data(), strings_.bytes, size_, *this);
  }

  Strings strings_;
  std::int64_t size_;
  HeadReader read_whole_ = head_reader(strings_.offset_width);
  std::array<std::uint8_t, kPrefixBytes> few_bytes_{};
  std::size_t first_ = 0;
};

class BlockComparer {
 public:
  BlockComparer() { prefix_lengths_.fill(kPrefixBytes); }

  [[nodiscard]] std::uint64_t equal(const StringBlock& a,
                                    const StringBlock& b,
                                    std::uint64_t lanes) const {
    std::uint64_t word =
        lanes & test(equal_, a.prefixes, b.prefixes) & test(equal_, a.lengths, b.lengths);
    for (std::uint64_t open = word & is_long(a); open != 0; open &= open - 1) {
      const int lane = std::countr_zero(open);
      word ^= static_cast<std::uint64_t>(a.rest(lane) != b.rest(lane)) << lane;
    }
    return word;
  }

  [[nodiscard]] std::uint64_t less(const StringBlock& a,
                                   const StringBlock& b,
                                   std::uint64_t lanes) const {
    const std::uint64_t tied = lanes & test(equal_, a.prefixes, b.prefixes);
    std::uint64_t word = test(less_, a.prefixes, b.prefixes);
    if (tied != 0) {
      std::uint64_t open = tied & is_long(a) & is_long(b);
      word |= tied & ~open & test(less_, a.lengths, b.lengths);
      for (; open != 0; open &= open - 1) {
        const int lane = std::countr_zero(open);
        word |= static_cast<std::uint64_t>(a.rest(lane) < b.rest(lane)) << lane;
      }
    }
    return word;
  }

 private:
  using Numbers = std::array<std::uint64_t, kBlock>;

  static std::uint64_t test(Kernel kernel, const Numbers& a, const Numbers& b) {
    const std::array operands = {
        Blocks{reinterpret_cast<const std::uint8_t*>(a.data()), sizeof(a)},
        Blocks{reinterpret_cast<const std::uint8_t*>(b.data()), sizeof(b)}};
    std::uint64_t word = 0;
    kernel(operands.data(), 1, reinterpret_cast<std::uint8_t*>(&word));
    return word;
  }

  [[nodiscard]] std::uint64_t is_long(const StringBlock& strings) const {
    return test(less_, prefix_lengths_, strings.lengths);
  }

  alignas(64) Numbers prefix_lengths_{};
  Kernel equal_ = comparison_kernel(Function::Equal, Type::UInt64);
  Kernel less_ = comparison_kernel(Function::Less, Type::UInt64);
};

}  // namespace

void compare_strings(Function comparison,
                     const Strings& left,
                     const Strings& right,
                     std::size_t count,
                     std::uint64_t* bitmap) {
  using enum Function;
  if (count == 0) {
    return;
  }
  const bool is_swapped = comparison == Greater || comparison == LessEqual;
  const bool is_negated =
      comparison == NotEqual || comparison == LessEqual || comparison == GreaterEqual;
  StringBlock a(is_swapped ? right : left, count);
  StringBlock b(is_swapped ? left : right, count);
  const BlockComparer comparer;
  for (std::size_t first = 0; first < count; first += kBlock) {
    const std::size_t size = std::min(kBlock, count - first);
    const std::uint64_t lanes = low_bits(size);
    a.move_to(first, size);
    b.move_to(first, size);
    const std::uint64_t word = comparison == Equal || comparison == NotEqual
                                   ? comparer.equal(a, b, lanes)
                                   : comparer.less(a, b, lanes);
    bitmap[first / kBlock] = (is_negated ? ~word : word) & lanes;
  }
}

}  // namespace vc::cpu
