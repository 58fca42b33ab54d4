#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "ops/pattern/limits.h"
#include "ops/pattern/syntax.h"

namespace vc::pattern {

// A nondeterministic automaton over bytes.
struct Nfa {
  using Id = std::uint16_t;
  static constexpr Id kMatch = 0;

  struct Edge {
    std::uint8_t first;
    std::uint8_t last;
    Id target;
    auto operator<=>(const Edge&) const = default;
  };

  struct State {
    std::vector<Edge> edges{};
    std::vector<Id> jumps{};  // These take no byte,
    Places place = 0;         // and need this place, if any.
  };

  std::vector<State> states;
  Id start = kMatch;
};

Nfa build_nfa(const Node& root, Budget& budget);

}  // namespace vc::pattern
