// Row code that finds things: values in an index, and places in a rising column.
#ifndef LIB_LOOKUP
#define LIB_LOOKUP

#include "lib/hash.glsl"
#include "lib/rows.glsl"

// See ops/index_layout.h. Each returns the rows whose key was found.
uint look_up_bits(Array table, uint wanted, uint64_t keys[ROWS], out uint64_t values[ROWS]) {
  uint found = 0;
  EACH_ROW {
    values[r] = 0;
    found |= uint(fetch_bit(table, is_set(wanted, r), keys[r])) << r;
  }
  return found;
}

uint look_up_array(Array table,
                   uint value_bytes,
                   uint wanted,
                   uint64_t keys[ROWS],
                   out uint64_t values[ROWS]) {
  uint found = 0;
  EACH_ROW {
    uvec2 pieces = unpackUint2x32(fetch(table, value_bytes, is_set(wanted, r), keys[r]));
    values[r] = from_pieces(pieces, value_bytes);
    found |= uint(pieces.x != 0) << r;
  }
  return found;
}

// A search starts at a bucket of 16 bytes, which one load brings in. All of a thread's searches
// take their steps together, so that their loads are in flight at once.
uint look_up_hashed(Array table,
                    uint64_t buckets,
                    uint key_bytes,
                    uint value_bytes,
                    uint wanted,
                    uint64_t keys[ROWS],
                    out uint64_t values[ROWS]) {
  uint record = value_bytes == 0 ? key_bytes / 4 : max(key_bytes, value_bytes) / 2;
  Slot at[ROWS];
  uvec2 stored[ROWS];
  EACH_ROW {
    at[r] = Slot(home_of(fn_mix(keys[r]), buckets));
    stored[r] = uvec2(0);
  }
  uint found = 0;
  ROLLED for (uint pending = wanted; pending != 0;) {
    uvec4 loaded[ROWS];
    EACH_ROW {
      loaded[r] = uvec4(0);
      if (is_set(pending, r)) {
        loaded[r] = load(table, at[r], 16);
      }
    }
    uint ended = 0;
    EACH_ROW {
      uvec2 key = to_pieces(keys[r], key_bytes);
      UNROLLED for (uint i = 0; i < 4; ++i) {
        if (i % record == 0 && loaded[r][i] == key.x &&
            (key_bytes < 8 || loaded[r][(i + 1) % 4] == key.y)) {
          uint last = i + record - 1;
          stored[r] =
              uvec2(loaded[r][(value_bytes == 8 ? last - 1 : last) % 4], loaded[r][last % 4]);
          found |= 1u << r;
        }
      }
      ended |= uint(loaded[r][4 - record] == 0) << r;
      at[r] = at[r] + 1 == Slot(buckets) ? Slot(0) : at[r] + 1;
    }
    pending &= ~(found | ended);
  }
  EACH_ROW values[r] = value_bytes == 0 ? 0ul : from_pieces(stored[r], value_bytes);
  // What lies under a null may look like an empty record.
  return found & wanted;
}

// Op::Search. The entries rise by at least 1, so each answer bounds the next one closely.
void search_rows(Array column,
                 uint width,
                 uint64_t base,
                 uint64_t rows,
                 uint64_t keys[ROWS],
                 out uint64_t found[ROWS]) {
  uint64_t low = 0;
  uint64_t known_key = ~0ul;
  EACH_ROW {
    if (is_set(live, r)) {
      bool follows = keys[r] >= known_key;
      low = follows ? low : 0;
      uint64_t high = follows ? min(low + keys[r] - known_key, rows - 1) : rows - 1;
      ROLLED while (low < high) {
        uint64_t middle = (low + high) / 2;
        bool is_passed = packUint2x32(load(column, middle, width).xy) + base <= keys[r];
        low = is_passed ? middle + 1 : low;
        high = is_passed ? high : middle;
      }
      known_key = keys[r];
    }
    found[r] = low;
  }
}

#endif
