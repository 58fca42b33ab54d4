#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ops/pattern/limits.h"
#include "ops/pattern/nfa.h"

namespace vc::pattern {

// A deterministic automaton that may have equal states. Bytes that it treats alike share a column.
struct Dfa {
  using Id = std::uint16_t;
  static constexpr Id kNever = 0;
  static constexpr Id kAlways = 1;
  static constexpr Id kStart = 2;

  std::array<std::uint8_t, 256> column_of{};
  std::size_t columns = 0;
  std::vector<Id> next;       // A row for each state.
  std::vector<bool> accepts;  // For each state, whether a text that ends there matches.
};

// Accepts the texts that have a match anywhere.
Dfa determinize(const Nfa& nfa, Budget& budget);

}  // namespace vc::pattern
