#include "ops/group_layout.h"

#include <bit>

namespace vc {
namespace {

// Memory is read and updated in sectors of this many words, which a small record should not cross.
constexpr unsigned kSectorWords = 4;

Cell sized(Program& program, Cell cell, std::uint64_t rows) {
  if (cell.kind == CellKind::AddFloat) {
    return cell;
  }
  const Range range = program[cell.input].range;
  const Int128 times = cell.kind == CellKind::Max ? 1 : rows;
  cell.bytes = range.min >= 0 && range.max * times <= full_range(Type::UInt32).max ? 4 : 8;
  const Type wide = range.min < 0 ? Type::Int64 : Type::UInt64;
  cell.input = program.convert(cell.input, cell.bytes == 4 ? Type::UInt32 : wide);
  return cell;
}

}  // namespace

void GroupLayout::place(Program& program, std::span<const Cell> wanted, std::uint64_t rows) {
  cells.clear();
  for (const Cell& cell : wanted) {
    cells.push_back(sized(program, cell, rows));
  }
  record_words = key_words();
  const auto place_all = [&](bool adds) {
    unsigned offset = 8 * record_words;
    for (const unsigned bytes : {8, 4}) {
      for (Cell& cell : cells) {
        if (cell.bytes == bytes && (cell.kind <= CellKind::Any) == adds) {
          cell.offset = offset;
          offset += bytes;
        }
      }
    }
    record_words = static_cast<unsigned>(ceil_div(offset, 8));
  };
  place_all(true);
  added_words = record_words - key_words();
  place_all(false);
  record_words = record_words < kSectorWords ? std::bit_ceil(record_words) : record_words;
}

std::vector<ValueId> GroupLayout::values() const {
  std::vector<ValueId> all = keys;
  for (const Cell& cell : cells) {
    all.push_back(cell.input);
  }
  return all;
}

Column GroupLayout::table() const {
  return {.type = Type::UInt64,
          .rows = slots * record_words,
          .statistics = {.range = full_range(Type::UInt64), .may_have_nulls = false}};
}

}  // namespace vc
