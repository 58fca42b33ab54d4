// Copies the listed rows of a column to a short one, or back.
#include "lib/base.glsl"

void main() {
  uint slot = group_index() * WORKGROUP + gl_LocalInvocationIndex;
  if (slot < arg_count) {
    uint row = load(arg_list, slot, 4).x;
    bool goes_back = arg_goes_back != 0;
    store(arg_target, goes_back ? row : slot, BYTES,
          load(arg_source, goes_back ? slot : row, BYTES));
  }
}
