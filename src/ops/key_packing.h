#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ops/program.h"

namespace vc {

struct KeyOrder {
  bool descending = false;
  bool nulls_last = true;
};

// Several keys as a few u64 words that compare as the keys do. Each key is a digit whose radix is
// the number of values that its statistics allow, so the words are as dense as they can be. All
// NaNs are one key, and so are both zeros.
class KeyPacking {
 public:
  struct Options {
    std::span<const KeyOrder> orders{};  // One for each key, or none for the default.
    Int128 word_limit = Int128{1} << 64;
    bool has_null_codes = true;  // Otherwise a null key makes its word null.
  };

  KeyPacking(const Program& program, std::span<const ValueId> keys, const Options& options);

  // How many values each word can have, the most significant first.
  [[nodiscard]] const std::vector<Int128>& radixes() const { return radixes_; }

  // Any values of the same kinds will do; integers may be of any type. Where one is not among those
  // that the packing has codes for, its word is null.
  std::vector<ValueId> pack(Program& program, std::span<const ValueId> keys) const;
  // The keys of words that are not null.
  std::vector<ValueId> unpack(Program& program, std::span<const ValueId> words) const;

 private:
  // Where a key's code lies. One that is too large for a word is cut into several such digits.
  struct Digit {
    std::size_t word = 0;
    Int128 radix = 1;
    Int128 weight = 1;   // Within its word.
    unsigned shift = 0;  // Within its code.
  };

  struct Field {
    Value like;
    Range range;  // Of lower_word() of its values.
    KeyOrder order;
    bool has_null_code = false;
    // Whether the null is a digit of its own, the first, because the values take every code.
    bool has_null_digit = false;
    std::vector<Digit> digits{};
  };

  void add_digit(Field& field, Int128 radix, unsigned shift, Int128 word_limit);
  static ValueId rank_of(Program& program, const Field& field, ValueId key);
  static std::vector<ValueId> digits_of(Program& program, const Field& field, ValueId key);
  static ValueId key_of(Program& program, const Field& field, std::span<const ValueId> digits);

  std::vector<Field> fields_;
  std::vector<Int128> radixes_;
};

}  // namespace vc
