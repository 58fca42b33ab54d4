#pragma once

#include <cstdint>
#include <functional>

#include "core/table.h"
#include "vulkan_columnar/vc_arrow_abi.h"

namespace vc {

// Writes a column's values, and its validity if that pointer is not null, in Arrow's layout.
using ColumnReader =
    std::function<void(const Column& column, std::uint8_t* values, std::uint8_t* validity)>;

// Each fills `out` only on success. The exports need nothing else alive, and share a host
// column's buffers where they can.
void export_field(const Field& field, ArrowSchema& out);
void export_schema(const Schema& schema, ArrowSchema& out);
void export_column(const Column& column, const ColumnReader& read, ArrowArray& out);
void export_stream(const Table& table, const ColumnReader& read, ArrowArrayStream& out);

}  // namespace vc
