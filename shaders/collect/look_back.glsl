// Finds how many rows the earlier spans kept, in the same dispatch that counts them.
//
// Each span publishes its own count, and later the running total up to its end. A span adds up the
// counts behind it until it meets a total. Nothing waits without bound: Vulkan does not promise
// that another workgroup makes progress.
#ifndef COLLECT_LOOK_BACK
#define COLLECT_LOOK_BACK

#include "lib/workgroup.glsl"

// A span's word is 0, or a number of rows under one of these flags.
const uint OWN_COUNT = 1u << 30;
const uint RUNNING_TOTAL = 1u << 31;

#define SPAN_WORD(span) WORD_AT(arg_status, STATUS_TICKET + 1 + (span))

// Spans are handed out in the order in which groups start, so all earlier ones are under way.
uint take_span(uint spans) {
  if (spans == 1) {
    return 0;
  }
  return workgroup_min(thread() == 0 ? atomicAdd(WORD_AT(arg_status, STATUS_TICKET), 1) : ~0u);
}

void publish(uint span, uint spans, uint flag, uint rows) {
  if (thread() == 0 && span + 1 < spans) {
    atomicMax(SPAN_WORD(span), flag | rows);
  }
}

// `rows` is the sum of the spans from `cursor` up to the caller's. Returns true once it covers all
// earlier spans, or false if span cursor - 1 is late and the caller must count that itself.
bool look_back(inout uint cursor, inout uint rows) {
  for (uint spins = 0; cursor > 0;) {
    uint word = RUNNING_TOTAL;
    if (thread() < cursor) {
      word = atomicLoad(SPAN_WORD(cursor - 1 - thread()), gl_ScopeDevice, 0, 0);
    }
    // The nearest word that is not a plain count, doubled, plus one if it is a total.
    uint stop =
        workgroup_min((word & OWN_COUNT) != 0 ? 2 * WORKGROUP : 2 * thread() + (word >> 31));
    uint usable = (stop + 1) / 2;
    if (usable == 0) {
      if (++spins > LOOK_BACK_SPINS) {
        return false;
      }
      continue;
    }
    rows += workgroup_sum(thread() < usable ? word % OWN_COUNT : 0);
    if (stop % 2 == 1) {
      return true;
    }
    cursor -= usable;
  }
  return true;
}

#endif
