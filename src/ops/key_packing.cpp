#include "ops/key_packing.h"

#include <bit>
#include <optional>

#include "ops/cast.h"
#include "ops/keys.h"

namespace vc {
namespace {

using enum Function;

// Canonical floats leave out the codes below that of -infinity, which makes room for a null's.
Range word_range(const Value& value) {
  if (value.type == Type::Float32) {
    return {.min = (Int128{1} << 23) - 1, .max = full_range(Type::UInt32).max};
  }
  if (value.type == Type::Float64) {
    return {.min = (Int128{1} << 52) - 1, .max = full_range(Type::UInt64).max};
  }
  return value.range;
}

ValueId below(Program& program, ValueId word, Int128 radix) {
  return program.bounded(word, {.min = 0, .max = radix - 1});
}

}  // namespace

KeyPacking::KeyPacking(const Program& program,
                       std::span<const ValueId> keys,
                       const Options& options) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Value& value = program[keys[i]];
    Field& field =
        fields_.emplace_back(Field{.like = value,
                                   .range = word_range(value),
                                   .order = options.orders.empty() ? KeyOrder{} : options.orders[i],
                                   .has_null_code = value.nullable && options.has_null_codes});
    const Int128 values = Int128{field.range.span()} + 1;
    if (const Int128 codes = values + (field.has_null_code ? 1 : 0); codes <= options.word_limit) {
      add_digit(field, codes, 0, options.word_limit);
      continue;
    }
    field.has_null_digit = field.has_null_code;
    if (field.has_null_digit) {
      add_digit(field, 2, 0, options.word_limit);
    }
    const auto largest = static_cast<std::uint64_t>(options.word_limit - 1);
    const int bits = std::min(63 - std::countl_zero(largest), 32);
    const int top = (63 - std::countl_zero(field.range.span() | 1)) / bits * bits;
    for (int shift = top; shift >= 0; shift -= bits) {
      add_digit(field, shift == top ? (field.range.span() >> shift) + 1 : Int128{1} << bits, shift,
                options.word_limit);
    }
  }
}

void KeyPacking::add_digit(Field& field, Int128 radix, unsigned shift, Int128 word_limit) {
  if (radixes_.empty() || radixes_.back() > word_limit / radix) {
    radixes_.push_back(1);
  }
  radixes_.back() *= radix;
  for (Field& earlier : fields_) {
    for (Digit& digit : earlier.digits) {
      digit.weight *= digit.word + 1 == radixes_.size() ? radix : 1;
    }
  }
  field.digits.push_back({.word = radixes_.size() - 1, .radix = radix, .shift = shift});
}

// Null where the key is null or has no code.
ValueId KeyPacking::rank_of(Program& program, const Field& field, ValueId key) {
  const ValueId word = lower_word(program, lower_canonical(program, key));
  // The subtraction wraps, which undoes the wrapping of negative values.
  ValueId rank =
      field.order.descending
          ? program.apply(Subtract, {program.number(Type::UInt64, field.range.max), word})
          : program.apply(Subtract, word, field.range.min);
  const Type type = program[key].type;
  if (has_range(type)) {
    const Range both = field.range.clamped(full_range(type));
    const std::optional<ValueId> has_code = field.range.contains(both)
                                                ? lower_in_range(program, key, both)
                                                : program.constant(Scalar::of_bool(false));
    rank = has_code ? program.apply(NullUnless, {rank, *has_code}) : rank;
  }
  return below(program, rank, Int128{field.range.span()} + 1);
}

std::vector<ValueId> KeyPacking::digits_of(Program& program, const Field& field, ValueId key) {
  ValueId code = rank_of(program, field, key);
  std::vector<ValueId> digits;
  if (field.has_null_code) {
    Int128 null_code = 0;
    if (field.has_null_digit) {
      const ValueId is_late = program.apply(field.order.nulls_last ? IsNull : IsNotNull, {key});
      digits.push_back(program.convert(is_late, Type::UInt64));
    } else if (field.order.nulls_last) {
      null_code = field.digits[0].radix - 1;
    } else {
      code = program.apply(Add, code, 1);
    }
    const bool has_every_code =
        !has_range(program[key].type) || field.range.contains(program[key].range);
    code = has_every_code ? program.apply(FillNull, code, null_code)
                          : program.apply(IfElse, {program.apply(IsNull, {key}),
                                                   program.number(Type::UInt64, null_code), code});
  }
  for (std::size_t i = digits.size(); i < field.digits.size(); ++i) {
    const Digit& digit = field.digits[i];
    ValueId part = digit.shift == 0 ? code : program.apply(ShiftRight, code, digit.shift);
    if (program[part].range.max >= digit.radix) {
      part = program.apply(Rem, part, digit.radix);
    }
    digits.push_back(part);
  }
  return digits;
}

std::vector<ValueId> KeyPacking::pack(Program& program, std::span<const ValueId> keys) const {
  std::vector<ValueId> words;
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const std::vector<ValueId> digits = digits_of(program, fields_[i], keys[i]);
    for (std::size_t d = 0; d < digits.size(); ++d) {
      const Digit& digit = fields_[i].digits[d];
      if (digit.word == words.size()) {
        words.push_back(digits[d]);
      } else {
        words.back() =
            program.apply(Add, {program.apply(Multiply, words.back(), digit.radix), digits[d]});
      }
    }
  }
  for (std::size_t i = 0; i < words.size(); ++i) {
    words[i] = below(program, words[i], radixes_[i]);
  }
  return words;
}

ValueId KeyPacking::key_of(Program& program, const Field& field, std::span<const ValueId> digits) {
  ValueId rank = digits.back();
  for (std::size_t i = field.has_null_digit ? 1 : 0; i + 1 < digits.size(); ++i) {
    rank = program.apply(
        Add, {rank, program.apply(Multiply, digits[i], Int128{1} << field.digits[i].shift)});
  }
  if (field.has_null_code) {
    const Int128 null_code = field.order.nulls_last ? field.digits[0].radix - 1 : 0;
    if (!field.has_null_digit && !field.order.nulls_last) {
      rank = program.apply(Subtract, rank, 1);
    }
    rank = program.apply(NullUnless, {rank, program.apply(NotEqual, digits[0], null_code)});
  }
  return lower_from_word(
      program, field.like,
      field.order.descending
          ? program.apply(Subtract, {program.number(Type::UInt64, field.range.max), rank})
          : program.apply(Add, rank, field.range.min));
}

std::vector<ValueId> KeyPacking::unpack(Program& program, std::span<const ValueId> words) const {
  std::vector<ValueId> keys;
  for (const Field& field : fields_) {
    std::vector<ValueId> digits;
    for (const Digit& digit : field.digits) {
      const Int128 codes = radixes_[digit.word];
      ValueId part = below(program, program.convert(words[digit.word], Type::UInt64), codes);
      if (digit.radix == 1) {
        part = program.number(Type::UInt64, 0);
      } else {
        part = digit.weight == 1 ? part : program.apply(FloorDivide, part, digit.weight);
        part = digit.weight * digit.radix == codes ? part : program.apply(Rem, part, digit.radix);
      }
      digits.push_back(part);
    }
    keys.push_back(key_of(program, field, digits));
  }
  return keys;
}

}  // namespace vc
