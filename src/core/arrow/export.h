#pragma once

#include "core/arrow/column_export.h"
#include "vulkan_columnar/vc_arrow_abi.h"

namespace vc {

// Each fills its structs only on success. The exports need nothing else alive.
void export_schema(const Table& table, ArrowSchema& out);
// Strings that pass 2 GiB get 64-bit offsets.
void export_column(const Field& field,
                   const Column& column,
                   const ColumnReader& reader,
                   ArrowSchema& schema,
                   ArrowArray& array);
// One batch, or as many as 32-bit offsets need.
void export_stream(const Table& table, const ColumnReader& reader, ArrowArrayStream& out);

}  // namespace vc
