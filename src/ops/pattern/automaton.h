#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace vc {

// A deterministic automaton over bytes. State 0 can never match and state 1 always will; neither
// is ever left.
struct Automaton {
  std::vector<std::uint16_t> next;  // 256 for each state.
  std::uint16_t start = 0;
  std::uint16_t last_accepting = 1;  // Text matches if it ends in a state from 1 to this.
  [[nodiscard]] std::size_t states() const;
};

enum class PatternKind : std::uint8_t { Regex, Like, Contains, StartsWith, EndsWith };

// `escape` is for Like.
Automaton compile_pattern(PatternKind kind,
                          std::string_view pattern,
                          std::optional<char> escape = '\\');

// Accepts exactly valid UTF-8.
Automaton utf8_automaton();

}  // namespace vc
