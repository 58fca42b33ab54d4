// The state of an accumulator, and how states merge. All zeros always stand for no rows.
#ifndef REDUCE_STATE
#define REDUCE_STATE

#include "lib/float.glsl"
#include "lib/subgroup.glsl"

// The low word is x and the high word is y.
#define State u64vec2

State merge(uint kind, State a, State b) {
#if HAS_FLOAT_SUM
  if (kind == MERGE_FLOAT_SUM) {
    return State(fn_add(F64(a.x), F64(b.x)).bits, 0);
  }
#endif
  if (kind == MERGE_SUM) {
    return State(a.x + b.x, a.y + b.y + (a.x + b.x < a.x ? 1ul : 0ul));
  }
  return a.y > b.y || (a.y == b.y && a.x > b.x) ? a : b;
}

State from_words(uvec4 words) {
  return State(packUint2x32(words.xy), packUint2x32(words.zw));
}

uvec4 to_words(State state) {
  return uvec4(unpackUint2x32(state.x), unpackUint2x32(state.y));
}

shared State subgroup_states[SUBGROUPS];

// Every thread calls this. Thread 0 gets the result.
State workgroup_merge(uint kind, State state) {
  for (uint mask = 1; mask < LANES; mask *= 2) {
    uvec4 words = to_words(state);
    UNROLLED for (uint i = 0; i < 4; ++i) {
      words[i] = value_of_lane(words[i], lane() ^ mask);
    }
    state = merge(kind, state, from_words(words));
  }
  barrier();
  if (lane() == 0) {
    subgroup_states[subgroup()] = state;
  }
  barrier();
  if (thread() == 0) {
    for (uint i = 1; i < SUBGROUPS; ++i) {
      state = merge(kind, state, subgroup_states[i]);
    }
  }
  return state;
}

// `kinds` has two bits for each state.
uint merge_kind(uint64_t kinds, uint state) {
  return uint(kinds >> (2 * state)) & 3u;
}

#endif
