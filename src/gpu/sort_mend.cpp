#include "gpu/sort_mend.h"

#include <algorithm>
#include <bit>

#include "gpu/sort.h"
#include "gpu/sort_launch.h"

namespace vc::gpu {
namespace {

using vulkan::ArrayPtr;

// With a larger share of the rows to mend, all passes over all rows are about as fast.
constexpr std::uint64_t kRowsForEachMended = 4;
// Three copies of its number, key and payload, and the counts of two sorts.
constexpr std::uint64_t kMostBytesAMendedRow = 72;

// The numbers of all rows of the prefixes that are out of order, and of a few more, in no order.
std::optional<Column> list_disorder(Stream& stream,
                                    const Column& keys,
                                    bool descending,
                                    unsigned low_bits) {
  vulkan::Recorder& recorder = stream.recorder();
  const Tiling tiling{.items = std::min<std::uint64_t>(8, stream.tuning().thread_rows)};
  const std::uint64_t mark_count = std::max<std::uint64_t>(std::bit_ceil(keys.rows), 32);
  const ArrayPtr marks = recorder.allocate_zeroed(mark_count / 8);
  stream.pace(keys.rows);
  Launch mark = key_launch("sort/mark_disorder.comp", tiling, keys, descending, low_bits);
  mark.argument("mark_mask", mark_count - 1);
  mark.writes("marks", marks);
  stream.dispatch(mark, ceil_div(keys.rows, tiling.keys()));

  const std::uint64_t room =
      std::min(keys.rows / kRowsForEachMended, stream.memory().use().free() / kMostBytesAMendedRow);
  const ArrayPtr count = recorder.allocate_zeroed(sizeof(std::uint32_t));
  const ArrayPtr numbers = recorder.allocate((room + 1) * sizeof(std::uint32_t));
  Launch list = key_launch("sort/list_marked.comp", tiling, keys, descending, low_bits);
  list.argument("mark_mask", mark_count - 1);
  list.argument("room", room);
  list.reads("marks", marks);
  list.writes("count", count);
  list.writes("list", numbers);
  stream.dispatch(list, ceil_div(keys.rows, tiling.keys()));

  const ArrayPtr answer = recorder.allocate_on_host(count->bytes);
  recorder.copy(count, 0, answer, 0, count->bytes);
  stream.wait();
  const std::uint64_t listed = load_element<std::uint32_t>(answer->mapped(0, 0), 0);
  if (listed > room) {
    return std::nullopt;
  }
  return stored_plainly(
      {.type = Type::UInt32,
       .rows = listed,
       .statistics = {.range = {.min = 0, .max = keys.rows - 1}, .may_have_nulls = false}},
      vulkan::truncated(*numbers, listed * sizeof(std::uint32_t)));
}

void move_listed(Stream& stream,
                 const Column& list,
                 const Column& source,
                 const Column& target,
                 bool goes_back) {
  Launch launch("sort/move_listed.comp");
  launch.define("BYTES", source.stored_as<DeviceStorage>()->encoding.width);
  launch.argument("count", list.rows);
  launch.argument("goes_back", goes_back ? 1 : 0);
  launch.reads("list", list.stored_as<DeviceStorage>()->values);
  launch.reads("source", source.stored_as<DeviceStorage>()->values);
  launch.writes("target", target.stored_as<DeviceStorage>()->values);
  stream.dispatch(launch, ceil_div(list.rows, vulkan::kWorkgroupSize));
}

Column take_out(Stream& stream, const Column& list, const Column& whole) {
  auto storage = std::make_shared<DeviceStorage>(*whole.stored_as<DeviceStorage>());
  storage->values = stream.recorder().allocate(list.rows * storage->encoding.width);
  Column part = whole;
  part.rows = list.rows;
  part.storage = std::move(storage);
  move_listed(stream, list, whole, part, false);
  return part;
}

}  // namespace

bool mend_prefixes(Stream& stream, const SortedColumns& rows, bool descending, unsigned low_bits) {
  const std::optional<Column> unordered = list_disorder(stream, rows.keys, descending, low_bits);
  if (!unordered || unordered->rows == 0) {
    return unordered.has_value();
  }
  const Column list = radix_sort(stream, *unordered, std::nullopt, false).keys;
  const SortedColumns mended =
      radix_sort(stream, take_out(stream, list, rows.keys),
                 rows.payload ? std::optional(take_out(stream, list, *rows.payload)) : std::nullopt,
                 descending);
  move_listed(stream, list, mended.keys, rows.keys, true);
  if (rows.payload) {
    move_listed(stream, list, mended.payload.value(), *rows.payload, true);
  }
  return true;
}

}  // namespace vc::gpu
