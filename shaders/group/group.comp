// The sink that adds rows to the records of their groups, in three stages. A thread adds up a run
// of rows with one slot in registers, which serves sorted keys and a dominant one. Then comes
// shared memory, and last the table. The flag is raised if a hash table has no room.
#include "group/front.glsl"

// Generated: filters the tile's rows, and sets the keys and inputs of the live ones.
void produce_rows();

uint64_t keys[ROWS][KEY_WORDS];
Shares inputs[ROWS];

const Slot NO_SLOT = ~Slot(0);
Slot run_slot = NO_SLOT;
Shares run;

void add_row(bool is_live, Slot slot, Shares row) {
  bool starts_run = is_live && slot != run_slot;
  add_to_front(starts_run && run_slot != NO_SLOT, run_slot, run);
  if (is_live) {
    run_slot = slot;
    EACH_CELL run[c] = combine(c, starts_run ? 0ul : run[c], cut_to_share(c, row[c]));
  }
}

void main() {
  uint groups = uint(arg_groups);
  if (group_index() >= groups) {
    return;
  }
  clear_front();
  EACH_CELL run[c] = 0;
  bool has_room = true;
  // All subgroups take as many steps: lavapipe counts a subgroup's barrier as the workgroup's.
  ROLLED for (uint first = group_index() * SUBGROUPS; first < BATCH_TILES;
              first += groups * SUBGROUPS) {
    enter_tile(first + subgroup());
    produce_rows();
    Slot slots[ROWS];
#if IS_HASHED
    live = has_room ? live : 0;
    uint created;
    if (claim_slots(arg_table, arg_slots, arg_most_probes, keys, slots, created) != 0) {
      raise_flag(arg_flag);
      has_room = false;
    }
#else
    EACH_ROW slots[r] = Slot(keys[r][0]);
#endif
#if CELLS != 0
    EACH_ROW add_row(is_set(live, r), slots[r], inputs[r]);
#endif
  }
#if CELLS != 0
  add_to_front(run_slot != NO_SLOT, run_slot, run);
  flush_front();
#endif
  report_if_loops_were_cut();
}
