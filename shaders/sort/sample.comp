// Gives the host the rank of one random key from each of equal spans of the rows, and whether it
// is valid.
#include "sort/digits.glsl"

void main() {
  uint index = group_index() * WORKGROUP + thread();
  if (index < arg_samples) {
    uint64_t span = arg_rows / arg_samples;
    uint64_t mixed = (index + 1) * 0x9E3779B97F4A7C15ul;
    uint64_t row = index * span + ((mixed ^ (mixed >> 29)) * 0xBF58476D1CE4E5B9ul >> 16) % span;
    // An array on the host is never paged.
    At128(arg_answer + 16 * index).value =
        uvec4(unpackUint2x32(uint64_t(rank_at(row))), validity_from(row) % 2, 0);
  }
}
