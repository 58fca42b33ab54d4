// Finds or makes the records of keys in a hash table, with 32-bit atomics and no waiting.
//
// A key is KEY_PIECES pieces that are not 0, and each is claimed by its own compare-and-swap. Who
// finds another's piece in a record moves on. So whoever writes a record's last piece has matched
// all before it, and the record always ends up with one whole key.
// The host defines KEY_PIECES, RECORD_BYTES and BUCKET_RECORDS.
#ifndef LIB_CLAIM
#define LIB_CLAIM

#include "lib/hash.glsl"
#include "lib/rows.glsl"

#define KEY_WORDS ((KEY_PIECES + 1) / 2)
#define KEY_WORD_BYTES (KEY_PIECES == 1 ? 4 : 8)

// Piece `i` of a record, as a variable.
#define PIECE_AT(table, slot, i) WORD_AT(table, uint64_t(slot) * (RECORD_BYTES / 4) + (i))

// A plain load may be stale, but only by showing 0, and then the atomic tells the truth.
uvec2 stored_word(Array table, Slot slot, uint word) {
  return load(table, uint64_t(slot) * (RECORD_BYTES / KEY_WORD_BYTES) + word, KEY_WORD_BYTES).xy;
}

// Whether the record has this key, if need be by giving it the key now.
bool takes_key(Array table, Slot slot, uvec2 first_word, uint64_t key[KEY_WORDS], out bool is_new) {
  bool matches = true;
  is_new = false;
  UNROLLED for (uint word = 0; word < KEY_WORDS; ++word) {
    uvec2 wanted = to_pieces(key[word], KEY_WORD_BYTES);
    uvec2 stored = first_word;
    if (word > 0 && matches) {
      stored = stored_word(table, slot, word);
    }
    UNROLLED for (uint i = 0; i < KEY_WORD_BYTES / 4; ++i) {
      is_new = false;
      if (matches && stored[i] == 0) {
        stored[i] = atomicCompSwap(PIECE_AT(table, slot, 2 * word + i), 0, wanted[i]);
        is_new = stored[i] == 0;
      }
      matches = matches && (is_new || stored[i] == wanted[i]);
    }
  }
  return matches;
}

// Gives the live rows' slots, and in `created` those that made their record. Returns the rows that
// found no room within `most_probes`.
uint claim_slots(Array table,
                 uint64_t slots,
                 uint64_t most_probes,
                 uint64_t keys[ROWS][KEY_WORDS],
                 out Slot at[ROWS],
                 out uint created) {
  EACH_ROW {
    uint64_t hash = 0;
    UNROLLED for (uint word = 0; word < KEY_WORDS; ++word) {
      hash = fn_mix(hash + keys[r][word]);
    }
    at[r] = Slot(home_of(hash, slots / BUCKET_RECORDS)) * BUCKET_RECORDS;
  }
  created = 0;
  uint pending = live;
  ROLLED for (Slot probes = 0; pending != 0 && probes < Slot(most_probes); ++probes) {
    uvec2 first_words[ROWS];
    EACH_ROW {
      if (is_set(pending, r)) {
        first_words[r] = stored_word(table, at[r], 0);
      }
    }
    EACH_ROW {
      if (is_set(pending, r)) {
        bool is_new;
        if (takes_key(table, at[r], first_words[r], keys[r], is_new)) {
          pending &= ~(1u << r);
          created |= uint(is_new) << r;
        } else {
          at[r] = at[r] + 1 == Slot(slots) ? Slot(0) : at[r] + 1;
        }
      }
    }
  }
  return pending;
}

#endif
