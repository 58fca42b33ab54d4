// The sink that reduces rows to STATES states for each group, which merge.comp then merges. The
// order of every addition is fixed by the number of rows, so float sums are reproducible.
#include "reduce/accumulate.glsl"

// Generated: filters the tile's rows and adds the live ones to the running values.
void accumulate_rows();
// Generated: turns the running values into `states`.
void finish_states();

State states[STATES];

// A few states stay in registers. Many would make the code large.
#if STATES <= 4 && ROWS > 2
#define EACH_STATE UNROLLED for (uint s = 0; s < STATES; ++s)
#else
#define EACH_STATE ROLLED for (uint s = 0; s < STATES; ++s)
#endif

void main() {
  uint groups = uint(arg_groups);
  if (group_index() >= groups) {
    return;
  }
  uint first = group_index() * SUBGROUPS + subgroup();
  ROLLED for (uint tile = first; tile < BATCH_TILES; tile += groups * SUBGROUPS) {
    enter_tile(tile);
    accumulate_rows();
  }
  finish_states();
  EACH_STATE {
    State merged = workgroup_merge(merge_kind(MERGE_KINDS, s), states[s]);
    if (thread() == 0) {
      store(arg_partials, s * groups + group_index(), 16, to_words(merged));
    }
  }
  report_if_loops_were_cut();
}
