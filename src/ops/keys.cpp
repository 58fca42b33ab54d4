#include "ops/keys.h"

#include <bit>
#include <cmath>

namespace vc {
namespace {

ValueId word_constant(Program& program, Int128 value) {
  return program.constant(Scalar::from_bits(Type::UInt64, static_cast<std::uint64_t>(value)));
}

Range float_key_range(Type type) {
  return full_range(type == Type::Float32 ? Type::UInt32 : Type::UInt64);
}

ValueId canonical(Program& program, ValueId value) {
  const Type type = program[value].type;
  return is_float(type) ? program.call(Function::Canonical, type, {value}) : value;
}

// Any fixed one-to-one map to u64 serves equality.
ValueId lower_identity(Program& program, ValueId value) {
  return is_float(program[value].type) ? lower_rank(program, canonical(program, value), false)
                                       : program.convert(value, Type::UInt64);
}

std::uint64_t identity_of(const Scalar& member) {
  if (!is_float(member.type)) {
    return member.bits();
  }
  const std::uint64_t all = float_key_range(member.type).span();
  const std::uint64_t sign = (all / 2) + 1;
  if (std::isnan(member.real)) {
    return all;
  }
  return member.real < 0 ? member.bits() ^ all : member.bits() | sign;
}

// The unsigned fields that order one key, most significant first.
std::vector<ValueId> lower_fields(Program& program, const SortKey& key) {
  const ValueId rank = lower_rank(program, canonical(program, key.value), key.order.descending);
  if (!program[rank].nullable) {
    return {rank};
  }
  const ValueId is_late = program.call(
      key.order.nulls_last ? Function::IsNull : Function::IsNotNull, Type::Bool, {key.value});
  return {program.convert(is_late, Type::UInt64),
          program.call(Function::FillNull, Type::UInt64, {rank, word_constant(program, 0)})};
}

}  // namespace

ValueId lower_rank(Program& program, ValueId value, bool descending) {
  const Type type = program[value].type;
  const Range range = is_float(type) ? float_key_range(type) : program[value].range;
  const ValueId word = is_float(type) ? program.call(Function::OrderKey, Type::UInt64, {value})
                                      : program.convert(value, Type::UInt64);
  // The subtraction wraps, which undoes the wrapping of negative values.
  const ValueId rank = descending ? program.call(Function::Subtract, Type::UInt64,
                                                 {word_constant(program, range.max), word})
                                  : program.call(Function::Subtract, Type::UInt64,
                                                 {word, word_constant(program, range.min)});
  return program.bounded(rank, {.min = 0, .max = range.span()});
}

Scalar value_of_rank(Type type, const Statistics& statistics, bool descending, std::uint64_t rank) {
  const Range range = is_float(type) ? float_key_range(type) : statistics.range;
  const Int128 value = descending ? range.max - rank : range.min + rank;
  if (!is_float(type)) {
    return Scalar::of_integer(type, value);
  }
  const auto key = static_cast<std::uint64_t>(value);
  const std::uint64_t sign = (range.span() / 2) + 1;
  return Scalar::from_bits(type, (key & sign) != 0 ? key ^ sign : ~key);
}

std::vector<ValueId> lower_sort_words(Program& program, std::span<const SortKey> keys) {
  const auto bits_of = [&](ValueId id) {
    return std::bit_width(static_cast<std::uint64_t>(program[id].range.max));
  };
  std::vector<ValueId> words;
  for (const SortKey& key : keys) {
    for (const ValueId field : lower_fields(program, key)) {
      if (words.empty() || bits_of(words.back()) + bits_of(field) > 64) {
        words.push_back(field);
        continue;
      }
      const ValueId shift = word_constant(program, Int128{1} << bits_of(field));
      const ValueId shifted = program.call(Function::Multiply, Type::UInt64, {words.back(), shift});
      words.back() = program.call(Function::Add, Type::UInt64, {shifted, field});
    }
  }
  return words;
}

ValueId lower_is_in(Program& program, ValueId value, std::span<const Scalar> members) {
  const Type type = program[value].type;
  std::vector<std::uint64_t> keys;
  for (const Scalar& member : members) {
    if (!member.valid || type == Type::Null) {
      continue;
    }
    if (member.type != type && !(is_numeric(member.type) && is_numeric(type))) {
      fail(ErrorKind::TypeMismatch, "is_in cannot look for the {} {} among values of type {}",
           member.type, member.to_string(), type);
    }
    // A member that the type cannot hold equals none of its values.
    if (const std::optional<Scalar> converted = member.as(type)) {
      keys.push_back(identity_of(*converted));
    }
  }
  return program.in_set(lower_identity(program, value), std::move(keys));
}

}  // namespace vc
