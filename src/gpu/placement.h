// Decides what the device's memory is kept for, once there is too little of it.
#pragma once

#include "gpu/device_column.h"

namespace vc::gpu {

// The sixteenths of the limit that may be in use after an allocation. Columns are read in order,
// which the bus does well, so they give way first.
enum class Claim : std::uint8_t { Import = 11, Result = 13, Table = 15 };

// The host only if it has the room that the device lacks. It may wait for pending work.
vulkan::Place place_for(Stream& stream, std::uint64_t bytes, Claim claim);

inline vulkan::ArrayPtr allocate_placed(Stream& stream, std::uint64_t bytes, Claim claim) {
  return stream.recorder().allocate(bytes, place_for(stream, bytes, claim));
}

// Gives a result that was allocated for more rows its storage, and lets go of what it does not
// need.
Column with_first_rows(Stream& stream, Column column, DeviceStorage storage, std::uint64_t rows);

// A copy of the column in that place, or the column itself if it is there or has no room there.
Column moved(Stream& stream, Column column, vulkan::Place place);

}  // namespace vc::gpu
