// A query's later kernels depend on what its earlier ones find. A rehearsal plays the query through
// with the outcomes so far and guesses for the rest, and has the kernels that it meets compiled in
// the background. It computes nothing, so a wrong guess wastes only that.
#pragma once

#include "ops/backend.h"

namespace vc {

// What a planner learns from a sink.
struct Outcome {
  std::uint64_t rows = 0;
  std::vector<State> states{};
  bool failed = false;  // A table ran out of room, or a key repeated.

  static Outcome of(const std::vector<Column>& columns) { return {.rows = columns[0].rows}; }
  static Outcome of(const std::vector<State>& states) { return {.states = states}; }
  static Outcome of(const std::optional<Column>& table) { return {.failed = !table}; }
  static Outcome of(const Index& index) { return {.failed = index.has_duplicates}; }
};

// Thrown where a rehearsal cannot go on, or has gone far enough.
struct EndOfRehearsal : std::exception {};

// After the known outcomes, each pipeline with filters is taken to keep `share` of its rows.
std::unique_ptr<Session> rehearse(std::unique_ptr<Session> session,
                                  std::span<const Outcome> known,
                                  double share);

}  // namespace vc
