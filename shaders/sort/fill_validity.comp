// The validity of a sorted column, whose first arg_valid_rows rows are not null.
#include "lib/base.glsl"

void main() {
  uint64_t word = uint64_t(group_index()) * WORKGROUP + gl_LocalInvocationIndex;
  if (32 * word < arg_rows) {
    uint64_t valid = arg_valid_rows - min(arg_valid_rows, 32 * word);
    store(arg_validity, word, 4, uvec4(low_mask(uint(min(valid, 32ul)))));
  }
}
