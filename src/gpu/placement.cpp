#include "gpu/placement.h"

namespace vc::gpu {
namespace {

using vulkan::ArrayPtr;
using vulkan::Place;

// A column of less than this share of the limit is kept as a table is. It may be a dictionary.
constexpr std::uint64_t kSmallShare = 256;

ArrayPtr copied(Stream& stream, const ArrayPtr& array, Place place) {
  ArrayPtr copy = stream.recorder().allocate(array->bytes, place);
  stream.recorder().copy(array, 0, copy, 0, array->bytes);
  return copy;
}

// Unused pages are dropped, and a mostly empty page is exchanged for a small one, which costs
// little because there is little to copy.
ArrayPtr trimmed(Stream& stream, const ArrayPtr& array, std::uint64_t bytes) {
  constexpr std::uint64_t kNegligibleBytes = 64 << 10;
  if (!array || array->bytes == bytes) {
    return array;
  }
  const ArrayPtr first = vulkan::truncated(*array, bytes);
  return first->pages[0]->capacity > std::max(4 * bytes, kNegligibleBytes)
             ? copied(stream, first, place_for(stream, bytes, Claim::Result))
             : first;
}

}  // namespace

Place place_for(Stream& stream, std::uint64_t bytes, Claim claim) {
  const std::uint64_t capacity = BufferPool::capacity_for(bytes);
  const auto fits = [&] {
    const MemoryUse use = stream.memory().use();
    const Claim own = bytes < use.limit / kSmallShare ? Claim::Table : claim;
    return use.live + capacity <= use.limit / 16 * static_cast<std::uint64_t>(own);
  };
  if (fits()) {
    return Place::Device;
  }
  stream.wait();
  return fits() || capacity > stream.memory().use(Place::Spill).free() ? Place::Device
                                                                       : Place::Spill;
}

Column with_first_rows(Stream& stream, Column column, DeviceStorage storage, std::uint64_t rows) {
  storage.values = trimmed(stream, storage.values, buffer_bytes(storage.encoding.width, rows));
  storage.validity = trimmed(stream, storage.validity, buffer_bytes(0, rows));
  column.rows = rows;
  column.storage = std::make_shared<DeviceStorage>(std::move(storage));
  return column;
}

Column moved(Stream& stream, Column column, Place place) {
  const auto storage = std::make_shared<DeviceStorage>(*column.stored_as<DeviceStorage>());
  for (ArrayPtr* array : {&storage->values, &storage->validity}) {
    if (*array && (*array)->place() != place &&
        (place == Place::Spill || place_for(stream, (*array)->bytes, Claim::Table) == place)) {
      *array = copied(stream, *array, place);
    }
  }
  column.storage = storage;
  return column;
}

}  // namespace vc::gpu
