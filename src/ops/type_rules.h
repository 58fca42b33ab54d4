// Which type mixed operands are brought to.
#pragma once

#include <optional>

#include "core/literal.h"

namespace vc {

// The smallest type that holds both. There is none for u64 with a signed integer, nor between
// numbers, booleans and dates.
std::optional<Type> common_type(Type left, Type right);

// The type that a literal has beside an operand of type `other`: that type if the literal fits it,
// else the smallest that holds the literal.
Type literal_type(const Scalar& literal, Type other);

// The same for all types. Decimals and times take the finer scale, and a decimal with a float gives
// f64. A timestamp with a zone mixes only with another, and keeps the left one's.
std::optional<DataType> common_type(const DataType& left, const DataType& right);

// A literal beside an operand that is not primitive: a number is a decimal beside one, and a time
// takes coarser units if that changes nothing.
Literal adapted(const Literal& literal, const DataType& other);

// The smallest decimal that holds an integer type, a decimal or a null.
std::optional<DataType> as_decimal(const DataType& type);

}  // namespace vc
