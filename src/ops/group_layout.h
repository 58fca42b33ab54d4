// A table of groups has a record for each, made of cells that rows can update in any order. Every
// aggregate is lowered to such cells: see plan/group_aggregates.h.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ops/program.h"

namespace vc {

// A cell starts as zero, and a row that has nothing to say gives zero.
enum class CellKind : std::uint8_t {
  Add,  // Integers, whose total fits 64 bits.
  Any,  // 0 or 1. The total is zero exactly if all were.
  Max,  // Integers that are not negative.
  AddFloat,
};

struct Cell {
  CellKind kind;
  ValueId input;
  unsigned bytes = 8;   // Or 4. Placing a cell converts its input to as many.
  unsigned offset = 0;  // In the record.
};

inline constexpr std::size_t kMaxCells = 32;

struct GroupAbilities {
  bool adds_floats = false;   // Whether it has CellKind::AddFloat.
  bool has_wide_max = false;  // And CellKind::Max of 8 bytes.
  bool splits_keys = false;   // Whether a hash table holds halves, or else each word plus one.
  unsigned tables = 1;        // How many copies of a large table it fills side by side.
  // A hash table loses to a sort once there are fewer rows than this for each group.
  std::uint64_t rows_a_hashed_group = 0;
};

// A record is its key if it is hashed, then the cells that add, then the others.
struct GroupLayout {
  std::vector<ValueId> keys;  // Words that are never null. If not hashed, one: the slot.
  std::uint64_t slots = 0;
  bool is_hashed = false;
  std::uint64_t most_probes = 0;  // A hash table that needs more has run out of room.
  bool keys_rise = false;         // Whether rows come in the order of their slots.

  std::vector<Cell> cells{};
  unsigned added_words = 0;
  unsigned record_words = 0;

  // Sets the members above, for at most `rows` rows. Inputs are never null.
  void place(Program& program, std::span<const Cell> wanted, std::uint64_t rows);

  [[nodiscard]] unsigned key_words() const {
    return is_hashed ? static_cast<unsigned>(keys.size()) : 0;
  }
  // The keys, and then the cells' inputs.
  [[nodiscard]] std::vector<ValueId> values() const;
  // The column of u64 that holds the records, with no storage yet.
  [[nodiscard]] Column table() const;
};

}  // namespace vc
