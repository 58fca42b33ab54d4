// A workgroup's own totals in shared memory, in front of the table: atomics on few addresses are
// slow there. If all slots fit, each has COPIES entries, which lanes take in turn. If not, the
// first slot that hashes to an entry keeps it, and that is likely a frequent one.
#ifndef GROUP_FRONT
#define GROUP_FRONT

#include "group/cells.glsl"

#if FRONT_WORDS != 0
shared uint front_words[FRONT_WORDS][ENTRIES];
#endif
#if FRONT_MAXIMA != 0
shared uint64_t front_maxima[FRONT_MAXIMA][ENTRIES];
#endif
#if FRONT_FLAGS != 0
shared uint front_flags[FRONT_FLAGS][ENTRIES / 32];
#endif
#if IS_CACHE
shared uint owners[ENTRIES];  // A slot plus one.
#endif

bool is_wide_max(uint c) {
  return cell(c).kind == CELL_MAX && cell(c).words == 2;
}

void clear_front() {
  for (uint entry = thread(); entry < ENTRIES; entry += WORKGROUP) {
#if FRONT_WORDS != 0
    UNROLLED for (uint i = 0; i < FRONT_WORDS; ++i) front_words[i][entry] = 0;
#endif
#if FRONT_MAXIMA != 0
    UNROLLED for (uint i = 0; i < FRONT_MAXIMA; ++i) front_maxima[i][entry] = 0;
#endif
#if FRONT_FLAGS != 0
    UNROLLED for (uint i = 0; i < FRONT_FLAGS; ++i) front_flags[i][entry / 32] = 0;
#endif
#if IS_CACHE
    owners[entry] = 0;
#endif
  }
  barrier();
}

void add_to_entry(uint entry, Shares shares) {
  EACH_CELL {
    uint place = cell(c).place;
    uvec2 halves = unpackUint2x32(shares[c]);
#if FRONT_FLAGS != 0
    if (cell(c).kind == CELL_ANY &&
        ((halves.x << (entry % 32)) & ~front_flags[place][entry / 32]) != 0) {
      atomicOr(front_flags[place][entry / 32], 1u << (entry % 32));
    }
#endif
#if FRONT_MAXIMA != 0
    if (is_wide_max(c) && front_maxima[place][entry] < shares[c]) {
      atomicMax(front_maxima[place][entry], shares[c]);
    }
#endif
#if FRONT_WORDS != 0
    if (cell(c).kind == CELL_MAX && cell(c).words == 1 && front_words[place][entry] < halves.x) {
      atomicMax(front_words[place][entry], halves.x);
    }
    if (cell(c).kind == CELL_ADD) {
      halves.y += uint(atomicAdd(front_words[place][entry], halves.x) + halves.x < halves.x);
      if (cell(c).words == 2 && halves.y != 0) {
        atomicAdd(front_words[place + 1][entry], halves.y);
      }
    }
#endif
  }
}

uint64_t share_in_entry(uint c, uint entry) {
  uint place = cell(c).place;
#if FRONT_FLAGS != 0
  if (cell(c).kind == CELL_ANY) {
    return (front_flags[place][entry / 32] >> (entry % 32)) & 1u;
  }
#endif
#if FRONT_MAXIMA != 0
  if (is_wide_max(c)) {
    return front_maxima[place][entry];
  }
#endif
#if FRONT_WORDS != 0
  return packUint2x32(
      uvec2(front_words[place][entry], cell(c).words == 2 ? front_words[place + 1][entry] : 0));
#else
  return 0;
#endif
}

// The whole subgroup calls this.
void add_to_front(bool is_due, Slot slot, Shares shares) {
#if IS_CACHE
  // Workgroups hash differently, so that two frequent slots do not collide in all of them.
  uint entry =
      (uint(slot) * (0x9E3779B1u + 0x3C6EF372u * group_index())) >> (32 - findMSB(ENTRIES));
  uint name = uint(slot) + 1;
  uint owner = owners[entry];
  bool has_name = slot < 0xFFFFFFFFu;
  if (is_due && has_name && owner == 0) {
    owner = atomicCompSwap(owners[entry], 0, name);
  }
  bool is_cached = has_name && (owner == 0 || owner == name);
  if (is_due && is_cached) {
    add_to_entry(entry, shares);
  }
  update_records(is_due && !is_cached, slot, shares);
#else
  if (is_due) {
    add_to_entry(uint(slot) * COPIES + lane() % COPIES, shares);
  }
#endif
}

void flush_front() {
  barrier();
  for (uint i = thread(); i < min(uint64_t(ENTRIES / COPIES), arg_slots); i += WORKGROUP) {
    Shares shares;
    EACH_CELL shares[c] = 0;
    ROLLED for (uint copy = 0; copy < COPIES; ++copy) {
      EACH_CELL shares[c] =
          combine(c, shares[c], share_in_entry(c, i * COPIES + (i + copy) % COPIES));
    }
#if IS_CACHE
    if (owners[i] != 0) {
      update_record(Slot(owners[i] - 1), shares);
    }
#else
    update_record(Slot(i), shares);
#endif
  }
}

#endif
