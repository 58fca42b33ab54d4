#include "ops/keys.h"

#include <cmath>

namespace vc {
namespace {

Type key_type(Type real) {
  return real == Type::Float32 ? Type::UInt32 : Type::UInt64;
}

Range float_key_range(Type type) {
  return full_range(key_type(type));
}

// As lower_word() gives it for a canonical value.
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

}  // namespace

ValueId lower_word(Program& program, ValueId value, Type result) {
  const Type type = program[value].type;
  return program.convert(
      is_float(type) ? program.call(Function::OrderKey, key_type(type), {value}) : value, result);
}

ValueId lower_from_word(Program& program, const Value& like, ValueId word) {
  if (like.type == Type::Null) {
    return program.constant(Scalar::null(Type::Null));
  }
  if (like.type == Type::Bool) {
    return program.apply(Function::NotEqual, word, 0);
  }
  if (is_float(like.type)) {
    return program.call(Function::FromOrderKey, like.type,
                        {program.convert(word, key_type(like.type))});
  }
  return program.bounded(program.convert(word, like.type), like.range);
}

ValueId lower_canonical(Program& program, ValueId value) {
  return is_float(program[value].type) ? program.apply(Function::Canonical, {value}) : value;
}

ValueId lower_rank(Program& program, ValueId value, bool descending, Type result) {
  const Type type = program[value].type;
  const Range range = is_float(type) ? float_key_range(type) : program[value].range;
  const ValueId word = lower_word(program, value, result);
  // The subtraction wraps, which undoes the wrapping of negative values.
  const ValueId rank =
      descending ? program.apply(Function::Subtract, {program.number(result, range.max), word})
                 : program.apply(Function::Subtract, word, range.min);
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

ValueId lower_from_rank(Program& program, const Value& ranked, bool descending, ValueId rank) {
  const Range range = is_float(ranked.type) ? float_key_range(ranked.type) : ranked.range;
  return lower_from_word(program, ranked,
                         descending ? program.apply(Function::Subtract,
                                                    {program.number(Type::UInt64, range.max), rank})
                                    : program.apply(Function::Add, rank, range.min));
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
  return program.in_set(lower_word(program, lower_canonical(program, value)), std::move(keys));
}

}  // namespace vc
