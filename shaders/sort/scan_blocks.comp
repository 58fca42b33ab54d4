// Step 2 of a pass: one group a digit replaces each block's report by the output row of the block's
// first key with that digit.
#include "lib/workgroup.glsl"

uint64_t slot_of(uint block) {
  return uint64_t(block) * WORKGROUP + group_index();
}

uvec2 report_of(uint block) {
  uvec2 report = uvec2(0);
  if (block < arg_block_count) {
    report = load(arg_blocks, slot_of(block), 8).xy;
  }
  return report;
}

void main() {
  uint64_t row = 0;
  for (uint first = 0; first < arg_block_count; first += WORKGROUP) {
    row += workgroup_sum(report_of(first + thread()).y);
  }
  for (uint first = 0; first < arg_block_count; first += WORKGROUP) {
    uint total;
    uint before = workgroup_exclusive_sum(report_of(first + thread()).x, total);
    if (first + thread() < arg_block_count) {
      store_u64(arg_blocks, slot_of(first + thread()), row + before);
    }
    row += total;
  }
#ifdef arg_valid_rows
  if (group_index() == WORKGROUP - 1 && thread() == 0) {
    At64(arg_valid_rows).value = unpackUint2x32(row);  // An array on the host is never paged.
  }
#endif
}
