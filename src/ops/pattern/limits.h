#pragma once

#include <cstddef>

#include "core/error.h"

namespace vc::pattern {

constexpr std::size_t kMaxPatternBytes = 16'000;
constexpr int kMaxNesting = 64;
constexpr int kMaxRepetition = 1'000;
constexpr std::size_t kMaxStates = 16'384;  // 8 MiB of table.
// Before equal states are merged.
constexpr std::size_t kMaxDraftStates = 65'535;

[[noreturn]] inline void fail_too_many_states() {
  fail(ErrorKind::Unsupported,
       "the pattern is too complex: its automaton has too many states (the limit is {})",
       kMaxStates);
}

// Bounds a compilation's time and memory. It counts steps of a few nanoseconds and reads no clock,
// so that every machine accepts the same patterns.
class Budget {
 public:
  void spend(std::size_t steps) {
    spent_ += steps;
    if (spent_ > kMaxSteps) {
      fail(ErrorKind::Unsupported,
           "the pattern is too complex: building its automaton takes over {} steps", kMaxSteps);
    }
  }

 private:
  static constexpr std::size_t kMaxSteps = 40'000'000;
  std::size_t spent_ = 0;
};

}  // namespace vc::pattern
