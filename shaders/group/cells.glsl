// The cells of a group's record, and how they are updated in the table. See ops/group_layout.h.
#ifndef GROUP_CELLS
#define GROUP_CELLS

#if HAS_ATOMIC64
#extension GL_EXT_shader_atomic_int64 : require
#endif

#include "lib/claim.glsl"

struct Cell {
  uint kind;
  uint bytes;   // In the table.
  uint offset;  // Within a record.
  // The 32-bit words that a workgroup's share takes: 0 for a flag. A lone word of a sum is signed
  // if the cell is wider.
  uint words;
  uint place;  // Among the shared arrays of its sort.
};

// Generated. Every call has a constant argument, so the driver keeps only what applies.
Cell cell(uint c);

#define EACH_CELL UNROLLED for (uint c = 0; c < CELLS; ++c)
// A share of each cell. An array cannot be empty.
#define Shares uint64_t[max(CELLS, 1)]

uint64_t cut_to_share(uint c, uint64_t value) {
  return cell(c).words == 2 ? value : uint64_t(uint(value));
}

uint64_t combine(uint c, uint64_t a, uint64_t b) {
  return cut_to_share(c, cell(c).kind == CELL_ADD   ? a + b
                         : cell(c).kind == CELL_ANY ? a | b
                                                    : max(a, b));
}

uint64_t word_address(Slot slot, uint offset) {
  return locate(arg_table, uint64_t(slot) * RECORD_BYTES + offset);
}

#if HAS_ATOMIC64
// clang-format off
layout(buffer_reference, buffer_reference_align = 8) buffer Atomic64 { uint64_t value; };
// clang-format on
#endif

// Word `word` of those that add. Two narrow cells share one, and neither carries.
void add_word(Slot slot, uint word, uint64_t addend) {
  uint64_t address = word_address(slot, 8 * (FIRST_ADDED_WORD + word));
#if HAS_ATOMIC64
  if (addend != 0) {
    atomicAdd(Atomic64(address).value, addend);
  }
#else
  uvec2 halves = unpackUint2x32(addend);
  if (halves.x != 0) {
    halves.y += uint(atomicAdd(At32(address).value, halves.x) + halves.x < halves.x);
  }
  if (halves.y != 0) {
    atomicAdd(At32(address + 4).value, halves.y);
  }
#endif
}

uint64_t addend_of(Shares shares, uint word) {
  uint64_t addend = 0;
  EACH_CELL {
    if (cell(c).kind != CELL_MAX && cell(c).offset / 8 == FIRST_ADDED_WORD + word) {
      bool extends = cell(c).bytes == 8 && cell(c).words == 1;
      addend |= (extends ? uint64_t(int(shares[c])) : shares[c]) << (cell(c).offset % 8 * 8);
    }
  }
  return addend;
}

// Most values are not their group's largest so far, and a load is cheaper than an atomic.
void raise_maxima(Slot slot, Shares shares) {
  EACH_CELL {
    if (cell(c).kind == CELL_MAX) {
      uint64_t address = word_address(slot, cell(c).offset);
      if (cell(c).bytes == 4 && At32(address).value < uint(shares[c])) {
        atomicMax(At32(address).value, uint(shares[c]));
      }
#if HAS_ATOMIC64
      if (cell(c).bytes == 8 && Atomic64(address).value < shares[c]) {
        atomicMax(Atomic64(address).value, shares[c]);
      }
#endif
    }
  }
}

void update_record(Slot slot, Shares shares) {
  UNROLLED for (uint word = 0; word < ADDED_WORDS; ++word) {
    add_word(slot, word, addend_of(shares, word));
  }
  raise_maxima(slot, shares);
}

#if STAGED_WORDS > 1

shared uint64_t staged_words[SUBGROUPS][LANES * STAGED_WORDS];
shared Slot staged_slots[SUBGROUPS][LANES];

// The whole subgroup calls this. Memory takes the atomics of one instruction on one sector as a
// single request, so neighbouring lanes add the words of one record, and not each its own record's.
void update_records(bool is_due, Slot slot, Shares shares) {
  UNROLLED for (uint first = 0; first < ADDED_WORDS; first += STAGED_WORDS) {
    lanes_barrier();
    staged_slots[subgroup()][lane()] = slot;
    UNROLLED for (uint i = 0; i < STAGED_WORDS; ++i) {
      staged_words[subgroup()][lane() * STAGED_WORDS + i] =
          is_due ? addend_of(shares, first + i) : 0;
    }
    lanes_barrier();
    UNROLLED for (uint i = 0; i < STAGED_WORDS; ++i) {
      uint mine = i * LANES + lane();
      uint64_t addend = staged_words[subgroup()][mine];
      if (addend != 0) {
        add_word(staged_slots[subgroup()][mine / STAGED_WORDS], first + mine % STAGED_WORDS,
                 addend);
      }
    }
  }
  if (is_due) {
    raise_maxima(slot, shares);
  }
}

#else

void update_records(bool is_due, Slot slot, Shares shares) {
  if (is_due) {
    update_record(slot, shares);
  }
}

#endif

#endif
