// Lays one column out in host memory as Arrow does.
#pragma once

#include <functional>

#include "core/host_buffer.h"
#include "core/table.h"
#include "core/thread_pool.h"

namespace vc {

struct ColumnReader {
  ThreadPool& threads;
  // Writes a primitive column's values, and its validity if that pointer is not null.
  std::function<void(const Column& column, std::uint8_t* values, std::uint8_t* validity)> read;
  // The same strings, with Strings that are at hand on the host and no more in number.
  std::function<Column(const Column& column)> fetch_strings;
};

struct LaidOut {
  std::uint64_t rows = 0;
  std::uint64_t offset = 0;
  std::vector<const void*> buffers{};  // The validity first, unless the type is null.
  // Whether they are offsets and bytes. The offsets are i64, whatever the format.
  bool has_offsets = false;
  std::shared_ptr<const LaidOut> dictionary{};
  std::vector<std::shared_ptr<const void>> owners{};
};

// The field with every part of its layout named, and widened where the column would not fit it.
Field with_fitting_layout(Field field, const Column& column);

// `field` has a fitting layout. A host column's buffers are shared where they can be.
LaidOut lay_out(const Field& field, const Column& column, const ColumnReader& reader);

}  // namespace vc
