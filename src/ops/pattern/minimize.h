#pragma once

#include "ops/pattern/automaton.h"
#include "ops/pattern/dfa.h"

namespace vc::pattern {

// Merges the states that accept the same texts, by Hopcroft's algorithm.
Automaton minimize(const Dfa& dfa);

}  // namespace vc::pattern
