// The only file that calls subgroup operations. Without them (SUBGROUP_SIZE 0), subgroups of 32 are
// imitated in shared memory, so every invocation of the workgroup must make each call here.
#ifndef LIB_SUBGROUP
#define LIB_SUBGROUP

#include "lib/base.glsl"

#if SUBGROUP_SIZE != 0

#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require

#define LANES SUBGROUP_SIZE

uint subgroup() {
  return gl_SubgroupID;
}

uint lane() {
  return gl_SubgroupInvocationID;
}

// Orders the subgroup's accesses to shared memory.
void lanes_barrier() {
  controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared,
                 gl_SemanticsAcquireRelease);
}

// What another lane passed as `value`.
uint value_of_lane(uint value, uint lane) {
  return subgroupShuffle(value, lane);
}

uint lanes_inclusive_sum(uint value) {
  return subgroupInclusiveAdd(value);
}

uint lanes_min(uint value) {
  return subgroupMin(value);
}

// A bit for each lane. It is not imitated.
uvec4 lanes_votes(bool vote) {
  return subgroupBallot(vote);
}

#else

#define LANES 32

shared uint lane_values[WORKGROUP];

uint subgroup() {
  return gl_LocalInvocationIndex / LANES;
}

uint lane() {
  return gl_LocalInvocationIndex % LANES;
}

void lanes_barrier() {
  barrier();
}

uint value_of_lane(uint value, uint lane) {
  barrier();
  lane_values[gl_LocalInvocationIndex] = value;
  barrier();
  return lane_values[subgroup() * LANES + lane];
}

uint lanes_inclusive_sum(uint value) {
  uint total = value;
  for (uint mask = 1; mask < LANES; mask *= 2) {
    uint other = value_of_lane(total, lane() ^ mask);
    total += other;
    value += (lane() & mask) != 0 ? other : 0;
  }
  return value;
}

uint lanes_min(uint value) {
  for (uint mask = 1; mask < LANES; mask *= 2) {
    value = min(value, value_of_lane(value, lane() ^ mask));
  }
  return value;
}

#endif

#define SUBGROUPS (WORKGROUP / LANES)

// This invocation's place in the workgroup. Lanes need not follow gl_LocalInvocationIndex.
uint thread() {
  return subgroup() * LANES + lane();
}

#endif
