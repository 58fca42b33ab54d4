// How a batch answers the host. Both blocks are 32-bit words that start as zeros, at positions that
// the host defines. arg_answer is in host memory, and takes plain stores. Not every device can do
// atomics there, so those go to arg_status, and the host copies the failures over.
#ifndef LIB_STATUS
#define LIB_STATUS

#include "lib/base.glsl"

// Keeps the complement of the lowest failing row, so that zero means none.
void report_failure(uint check, uint row) {
  // Looking first spares the atomic when millions of rows fail.
  if (atomicLoad(WORD_AT(arg_status, check), gl_ScopeDevice, 0, 0) < ~row) {
    atomicMax(WORD_AT(arg_status, check), ~row);
  }
}

// See gpu/flag.h.
void raise_flag(Array flag) {
  if (WORD_AT(flag, 0) == 0) {
    WORD_AT(flag, 0) = 1;
  }
}

// Some drivers silently end every loop once an invocation has made 65,535 iterations in all. A last
// loop whose length the compiler cannot know shows whether that happened.
void report_if_loops_were_cut() {
#if HAS_ANSWER
  uint bits = uint(arg_bounds) | 3u;
  uint iterations = 0;
  ROLLED for (uint rest = bits; rest != 0; rest &= rest - 1) {
    ++iterations;
  }
  if (iterations != bitCount(bits)) {
    store(arg_answer, ANSWER_LOOPS_CUT, 4, uvec4(1));
  }
#endif
}

#endif
