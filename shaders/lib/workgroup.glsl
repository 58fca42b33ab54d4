// Operations over a whole workgroup. Every invocation must call them, and each gets the result.
#ifndef LIB_WORKGROUP
#define LIB_WORKGROUP

#include "lib/subgroup.glsl"

shared uint subgroup_results[SUBGROUPS];

void share_subgroup_result(uint last_lanes_value) {
  barrier();
  if (lane() == LANES - 1) {
    subgroup_results[subgroup()] = last_lanes_value;
  }
  barrier();
}

// The sum over the threads before this one.
uint workgroup_exclusive_sum(uint value, out uint total) {
  uint inclusive = lanes_inclusive_sum(value);
  share_subgroup_result(inclusive);
  uint before = inclusive - value;
  total = 0;
  for (uint i = 0; i < SUBGROUPS; ++i) {
    before += i == subgroup() ? total : 0;
    total += subgroup_results[i];
  }
  return before;
}

uint workgroup_sum(uint value) {
  uint total;
  workgroup_exclusive_sum(value, total);
  return total;
}

uint workgroup_min(uint value) {
  share_subgroup_result(lanes_min(value));
  for (uint i = 0; i < SUBGROUPS; ++i) {
    value = min(value, subgroup_results[i]);
  }
  return value;
}

#endif
