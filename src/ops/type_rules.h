// Which type mixed operands are brought to.
#pragma once

#include <optional>

#include "core/scalar.h"

namespace vc {

// The smallest type that holds both. There is none for u64 with a signed integer, nor between
// numbers, booleans and dates.
std::optional<Type> common_type(Type left, Type right);

// The type that a literal has beside an operand of type `other`: that type if the literal fits it,
// else the smallest that holds the literal.
Type literal_type(const Scalar& literal, Type other);

}  // namespace vc
