// The sink that puts keys and values into an index. It can raise the flag if a key comes twice.
// Looking before each atomic spares it when millions of rows have one key.
#include "lib/claim.glsl"

// Generated: filters the tile's rows, and sets the keys and values of the live ones.
void produce_entries();

uint64_t keys[ROWS][KEY_WORDS];
uint64_t values[ROWS];

// Each returns whether the key is new.
bool set_bit(uint64_t key) {
  uint bit = 1u << (uint(key) % 32);
  return (WORD_AT(arg_table, key / 32) & bit) == 0 &&
         (atomicOr(WORD_AT(arg_table, key / 32), bit) & bit) == 0;
}

bool put_in_array(uint64_t key, uvec2 value) {
  bool is_new = PIECE_AT(arg_table, key, 0) == 0 &&
                atomicCompSwap(PIECE_AT(arg_table, key, 0), 0, value.x) == 0;
  if (is_new && VALUE_BYTES == 8) {
    PIECE_AT(arg_table, key, 1) = value.y;
  }
  return is_new;
}

void main() {
  enter_tile(group_index() * SUBGROUPS + subgroup());
  produce_entries();
  uint created = 0;
#if IS_HASHED
  Slot at[ROWS];
  claim_slots(arg_table, arg_slots, arg_slots, keys, at, created);
#endif
  EACH_ROW {
    uvec2 value = to_pieces(values[r], VALUE_BYTES);
#if !IS_HASHED
    if (is_set(live, r)) {
      created |= uint(VALUE_BYTES == 0 ? set_bit(keys[r][0]) : put_in_array(keys[r][0], value))
                 << r;
    }
#elif VALUE_BYTES != 0
    if (is_set(created, r)) {
      store(arg_table, (uint64_t(at[r]) + 1) * (RECORD_BYTES / VALUE_BYTES) - 1, VALUE_BYTES,
            uvec4(value, 0, 0));
    }
#endif
  }
#if FINDS_DUPLICATES
  if (created != live) {
    raise_flag(arg_flag);
  }
#endif
  report_if_loops_were_cut();
}
