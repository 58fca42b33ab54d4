// Accumulators. A thread adds its rows to a running value, and in the end turns that into a state.
#ifndef REDUCE_ACCUMULATE
#define REDUCE_ACCUMULATE

#include "lib/rows.glsl"
#include "reduce/state.glsl"

void add_count(inout State running, uint rows) {
  running.x = uint(running.x) + bitCount(rows);
}

// A running integer sum is x + y * 2^32, which cannot overflow over one thread's rows.
// clang-format off
void add_integer(inout State running, int value) { running.x += uint64_t(value); }
void add_integer(inout State running, uint value) { running.x += value; }
void add_integer(inout State running, int64_t value) { running += State(uint(value), value >> 32); }
void add_integer(inout State running, uint64_t value) { running += State(uint(value), value >> 32); }
// clang-format on

State integer_sum_state(State running) {
  i64vec2 parts = i64vec2(running);
  return merge(MERGE_SUM, State(parts.x, parts.x >> 63), State(running.y << 32, parts.y >> 32));
}

void add_float(inout State running, F64 value) {
  running.x = fn_add(F64(running.x), value).bits;
}

void add_max(inout State running, uint value) {
  running.x = max(uint(running.x), value);
}

void add_max(inout State running, uint64_t value) {
  running.x = max(running.x, value);
}

// First and last are the largest (priority, bits). The priority's lowest bit is the validity.
void add_end(inout State running, bool wants_last, uint64_t rows[ROWS], uint valid) {
  if (live != 0) {
    uint chosen = wants_last ? findMSB(live) : findLSB(live);
    uint64_t row = arg_position + row_number(chosen) - BATCH_FIRST;
    State candidate = State(0, (wants_last ? row + 1 : ~row) * 2 + uint(is_set(valid, chosen)));
    EACH_ROW candidate.x = r == chosen ? rows[r] : candidate.x;
    running = merge(MERGE_MAX, running, candidate);
  }
}

#endif
