// The CPU back end's columns: host columns whose memory lasts and whose statistics are known.
#pragma once

#include "core/host_column.h"
#include "cpu/runtime.h"

namespace vc::cpu {

// Borrows the column's buffers if something keeps them alive, and otherwise copies them.
Column make_resident(Runtime& runtime, const Column& column);

// Copies a host column out in Arrow's layout. A null pointer skips that part.
void read_column(Runtime& runtime,
                 const Column& column,
                 std::uint8_t* values,
                 std::uint8_t* validity);

// The uninitialised buffers of a column that is being made.
class NewColumn {
 public:
  NewColumn(Runtime& runtime, Type type, const Statistics& statistics, std::uint64_t capacity);

  static NewColumn copy_of(Runtime& runtime, const Column& column);
  // For a column without nulls that is only described.
  static NewColumn zeros(Runtime& runtime, const Column& like);

  [[nodiscard]] std::uint8_t* values() const { return values_.get(); }
  // Null if the statistics allow no nulls.
  [[nodiscard]] std::uint8_t* validity() const { return validity_.get(); }
  // A view of the first rows, which shares the buffers.
  [[nodiscard]] Column column(std::uint64_t rows) const;

 private:
  Type type_;
  Statistics statistics_;
  HostBuffer values_;
  HostBuffer validity_;
};

}  // namespace vc::cpu
