// The sink for a pipeline that keeps every row: output row i is input row i.
#include "lib/rows.glsl"

// Generated: computes the outputs of the live rows, and calls begin_output() and the put functions.
void produce_rows();

uint in_batch;

void begin_output() {}

void store_pack(Array column, uint p, uint width, uvec4 pack) {
  if (pack_bits(in_batch, p) != 0) {
    store(column, arg_position / PACK + first_pack + uint64_t(p * LANES), PACK * width, pack);
  }
}

void put_rows(Array column, uint width, uint rows[ROWS]) {
  EACH_PACK {
    uvec4 pack = uvec4(0);
    EACH_IN_PACK {
      pack[i * width / 4 % 4] |= (rows[p * PACK + i] & low_mask(width * 8)) << (i * width % 4 * 8);
    }
    store_pack(column, p, width, pack);
  }
}

// A kernel with an 8-byte column has packs of two rows.
void put_rows(Array column, uint width, uint64_t rows[ROWS]) {
  EACH_PACK {
    store_pack(column, p, width,
               uvec4(unpackUint2x32(rows[p * PACK]), unpackUint2x32(rows[p * PACK + 1])));
  }
}

void put_bits(Array bitmap, uint mask) {
  mask &= in_batch;
#if PACK >= 8
  EACH_PACK {
    if (pack_bits(in_batch, p) != 0) {
      uint64_t pack = arg_position / PACK + first_pack + uint64_t(p * LANES);
      store(bitmap, pack, PACK / 8, uvec4(pack_bits(mask, p)));
    }
  }
#else
  // Neighbouring threads pool their packs into bytes, of which a word holds all four.
  const uint sharers = 8 / PACK;
  uint bytes = 0;
  EACH_PACK bytes |= pack_bits(mask, p) << (p * 8);
  bytes <<= lane() % sharers * PACK;
  UNROLLED for (uint distance = 1; distance < sharers; distance *= 2) {
    bytes |= value_of_lane(bytes, lane() ^ distance);
  }
  EACH_PACK {
    if (lane() % sharers == 0 && pack_bits(in_batch, p) != 0) {
      store(bitmap, (arg_position + row_number(p * PACK)) / 8, 1, uvec4(bytes >> (p * 8)));
    }
  }
#endif
}

void main() {
  enter_tile(group_index() * SUBGROUPS + subgroup());
  in_batch = live;
  produce_rows();
  report_if_loops_were_cut();
}
