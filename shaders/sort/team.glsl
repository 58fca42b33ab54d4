// A team is 32 consecutive threads, whatever the subgroup size. Small subgroups need shared memory
// for this, which counts against the limit of any kernel that includes it.
#ifndef SORT_TEAM
#define SORT_TEAM

#include "lib/subgroup.glsl"

#define TEAM 32
#define TEAMS (WORKGROUP / TEAM)

#if SUBGROUP_SIZE >= TEAM

// Orders the team's accesses to shared memory.
void team_barrier() {
  lanes_barrier();
}

// One bit for each member of the team that holds the same byte.
uint team_match(uint byte) {
  uint peers = ~0u;
  UNROLLED for (uint bit = 0; bit < 8; ++bit) {
    bool is_set = (byte & (1u << bit)) != 0;
    uint votes = lanes_votes(is_set)[LANES == TEAM ? 0 : lane() / TEAM];
    peers &= is_set ? votes : ~votes;
  }
  return peers;
}

#else

// For each team, who holds each of the 16 low and the 16 high half bytes.
shared uint team_holders[WORKGROUP];

void team_barrier() {
  barrier();
}

uint team_match(uint byte) {
  uint low = thread() / TEAM * TEAM + byte % 16;
  uint high = thread() / TEAM * TEAM + 16 + byte / 16;
  barrier();
  team_holders[thread()] = 0;
  barrier();
  atomicOr(team_holders[low], 1u << (thread() % TEAM));
  atomicOr(team_holders[high], 1u << (thread() % TEAM));
  barrier();
  return team_holders[low] & team_holders[high];
}

#endif

#endif
