// One group a state merges a batch's partial states into the total. This is a kernel of its own
// because its registers would lower the occupancy of the one that reads the rows.
#include "reduce/state.glsl"

// Loads that are in flight together.
#define AT_ONCE 8

void main() {
  uint s = group_index();
  uint kind = merge_kind(arg_kinds, s);
  uint groups = uint(arg_groups);
  State state = State(0);
  if (thread() == 0 && arg_is_first_batch == 0) {
    state = from_words(load(arg_totals, s, 16));
  }
  for (uint first = thread(); first < groups; first += AT_ONCE * WORKGROUP) {
    State partials[AT_ONCE];
    UNROLLED for (uint i = 0; i < AT_ONCE; ++i) {
      uint group = first + i * WORKGROUP;
      uvec4 words = load(arg_partials, s * groups + min(group, groups - 1), 16);
      partials[i] = group < groups ? from_words(words) : State(0);
    }
    UNROLLED for (uint i = 0; i < AT_ONCE; ++i) {
      state = merge(kind, state, partials[i]);
    }
  }
  state = workgroup_merge(kind, state);
  if (thread() == 0) {
    store(arg_totals, s, 16, to_words(state));
  }
}
