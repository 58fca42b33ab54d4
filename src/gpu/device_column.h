// Columns in device memory, and their way there and back.
#pragma once

#include <cstdint>

#include "core/column.h"
#include "core/encoding.h"
#include "gpu/stream.h"

namespace vc::gpu {

struct DeviceStorage final : Storage {
  [[nodiscard]] std::uint64_t bytes() const override {
    return (values ? values->bytes : 0) + (validity ? validity->bytes : 0);
  }
  [[nodiscard]] bool is_spilled() const override {
    return values && values->place() == vulkan::Place::Spill;
  }

  Encoding encoding;
  vulkan::ArrayPtr values;
  vulkan::ArrayPtr validity;  // Present exactly if the column may have nulls.
};

// A column's storage. A column that is only being described gets the encoding it would have.
DeviceStorage storage_of(const Column& column, const Tuning& tuning);

// Gives a column without nulls its values, which have the full width of its type.
Column stored_plainly(Column column, vulkan::ArrayPtr values);

// Measures a host column and narrows it while it is copied.
Column upload(const Column& host, Stream& stream, vulkan::Transfer& transfer);

// A null pointer skips that part.
void download(const Column& column,
              vulkan::Transfer& transfer,
              std::uint8_t* values,
              std::uint8_t* validity);

}  // namespace vc::gpu
