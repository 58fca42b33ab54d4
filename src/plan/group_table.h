// Makes and reads tables of groups. A flow of `slots` has a row for each of a table's slots.
#pragma once

#include "plan/flow.h"

namespace vc {

Cell count_cell(Flow& flow);
// Runs the flow into an array with one integer cell, and gives that cell of each slot as a u64.
Column group_by_slot(Flow& flow, ValueId slot, std::uint64_t slots, Cell cell, const char* purpose);

// Word `word` of the row's record, as a u64.
ValueId read_word(Flow& slots, const Column& table, const GroupLayout& layout, unsigned word);
// A u64 with the cell's bits.
ValueId read_cell(Flow& slots, const Column& table, const GroupLayout& layout, const Cell& cell);
// The words of a hashed record's key. They mean something where its first word is not 0.
std::vector<ValueId> read_key(Flow& slots, const Column& table, const GroupLayout& layout);

}  // namespace vc
