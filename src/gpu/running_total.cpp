#include "gpu/running_total.h"

#include "gpu/device_column.h"
#include "gpu/placement.h"

namespace vc::gpu {
namespace {

// So many fill 16 bytes at any width.
constexpr std::uint64_t kItems = 16;

Launch launch_for(Stream& stream,
                  const Column& column,
                  const DeviceStorage& output,
                  bool writes_rows) {
  const DeviceStorage input = storage_of(column, stream.tuning());
  const bool extends_sign =
      is_signed(column.type) && input.encoding.width < 8 && !input.encoding.is_narrow(column.type);
  Launch launch("scan/running_total.comp");
  define_floats(launch, is_float(column.type) ? stream.exact_floats() : ExactFloats{});
  launch.define("ITEMS", kItems)
      .define("ADDS_FLOATS", is_float(column.type) ? 1 : 0)
      .define("INPUT_BYTES", input.encoding.width)
      .define("EXTENDS_SIGN", extends_sign ? 1 : 0)
      .define("OUTPUT_BYTES", output.encoding.width)
      .define("WRITES_ROWS", writes_rows ? 1 : 0);
  launch.argument("rows", column.rows);
  launch.argument("input_base", input.encoding.base);
  launch.argument("output_base", output.encoding.base);
  launch.reads("input", input.values);
  launch.writes("output", output.values);
  return launch;
}

}  // namespace

Column running_total(Stream& stream, const Column& column, Column result) {
  const std::uint64_t tiles = ceil_div(column.rows, kItems * vulkan::kWorkgroupSize);
  const Type word = is_float(column.type) ? Type::Float64 : Type::UInt64;
  const Column wide{.type = word,
                    .rows = tiles,
                    .statistics = {.range = full_range(word), .may_have_nulls = false}};
  Column totals = stored_plainly(wide, stream.recorder().allocate(tiles * sizeof(std::uint64_t)));
  if (tiles > 1) {
    stream.pace(column.rows);
    stream.dispatch(launch_for(stream, column, storage_of(totals, stream.tuning()), false), tiles);
    totals = running_total(stream, totals, wide);
  }
  auto storage = std::make_shared<DeviceStorage>(storage_of(result, stream.tuning()));
  storage->values =
      allocate_placed(stream, buffer_bytes(storage->encoding.width, column.rows), Claim::Result);
  if (tiles != 0) {
    Launch launch = launch_for(stream, column, *storage, true);
    launch.reads("tile_totals", storage_of(totals, stream.tuning()).values);
    stream.pace(column.rows);
    stream.dispatch(launch, tiles);
  }
  result.storage = std::move(storage);
  return result;
}

}  // namespace vc::gpu
