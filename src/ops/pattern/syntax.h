#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ops/pattern/code_points.h"

namespace vc::pattern {

// Places in a text at which an anchor holds, as bits.
using Places = std::uint8_t;
constexpr Places kTextStart = 1;
constexpr Places kLineStart = 2;
constexpr Places kTextEnd = 4;
constexpr Places kLineEnd = 8;

constexpr int kUnbounded = -1;

// A pattern of any kind, as a tree. A text matches if any part of it does.
struct Node {
  enum class Kind : std::uint8_t { Sequence, Choice, Repeat, Bytes, AnyByte, Character, Anchor };

  Kind kind = Kind::Sequence;
  std::vector<Node> children{};
  std::string bytes{};
  CodePoints characters{};
  Places place = 0;
  int fewest = 0;
  int most = kUnbounded;
  int nesting = 0;  // Of groups and repetitions, this one included.
};

}  // namespace vc::pattern
