#include "gpu/sort.h"

#include <algorithm>
#include <array>
#include <bit>

#include "gpu/device_column.h"

namespace vc::gpu {
namespace {

using vulkan::ArrayPtr;

constexpr std::uint64_t kDigits = 256;
static_assert(kDigits == vulkan::kWorkgroupSize, "each thread stands for one digit");
constexpr std::uint64_t kBlockTiles = 64;
// A small input has its own kernel with this many keys a thread, which takes a quarter of the time.
constexpr std::uint64_t kFewItems = 4;
// What the scatter kernel needs besides the tile.
constexpr std::uint64_t kOtherSharedBytes = 6144;

// A column on its way through the passes, which write to two arrays in turn.
class Moving {
 public:
  Moving(const Column& column, const Tuning& tuning)
      : column_(column), storage_(storage_of(column, tuning)) {}

  [[nodiscard]] const Encoding& encoding() const { return storage_.encoding; }
  [[nodiscard]] const ArrayPtr& current() const { return storage_.values; }

  // Returns the array that the pass must fill.
  const ArrayPtr& advance(vulkan::Recorder& recorder, unsigned pass) {
    ArrayPtr& target = targets_.at(pass % 2);
    if (!target) {
      target = recorder.allocate(current()->bytes);
    }
    return storage_.values = target;
  }

  Column finish() {
    column_.storage = std::make_shared<DeviceStorage>(storage_);
    return column_;
  }

 private:
  Column column_;
  DeviceStorage storage_;
  std::array<ArrayPtr, 2> targets_;
};

class RadixSort {
 public:
  RadixSort(Stream& stream,
            const Column& keys,
            const std::optional<Column>& payload,
            bool descending)
      : stream_(stream), input_(keys), descending_(descending), keys_(keys, stream.tuning()) {
    if (payload) {
      payload_.emplace(*payload, stream.tuning());
    }
    const std::uint64_t element_bytes = std::max({4U, keys_.encoding().width, payload_width()});
    const std::uint64_t room = stream.tuning().shared_bytes - kOtherSharedBytes;
    items_ = std::min<std::uint64_t>(
        {16, stream.tuning().thread_rows, std::bit_floor(room / kDigits / element_bytes)});
    if (keys.rows <= kFewItems * vulkan::kWorkgroupSize) {
      items_ = std::min(items_, kFewItems);
    }
    tiles_ = ceil_div(keys.rows, items_ * vulkan::kWorkgroupSize);
  }

  SortedColumns run(unsigned passes) {
    if (tiles_ == 1) {
      stream_.dispatch(moving_launch("sort/single_tile.comp", passes - 1), 1);
    } else {
      counts_ = stream_.recorder().allocate(tiles_ * kDigits * sizeof(std::uint32_t));
      blocks_ = stream_.recorder().allocate(block_count() * kDigits * sizeof(std::uint64_t));
      for (unsigned pass = 0; pass < passes; ++pass) {
        run_pass(pass);
      }
    }
    return {.keys = keys_.finish(),
            .payload = payload_ ? std::optional(payload_->finish()) : std::nullopt};
  }

 private:
  void run_pass(unsigned pass) {
    stream_.pace(input_.rows);
    Launch count = digit_launch("sort/count.comp", pass);
    count.writes("counts", counts_);
    stream_.dispatch(count, tiles_);
    scan_counts();

    Launch scatter = moving_launch("sort/scatter.comp", pass);
    scatter.define("BLOCK_TILES", kBlockTiles);
    scatter.reads("counts", counts_);
    scatter.reads("blocks", blocks_);
    stream_.dispatch(scatter, tiles_);
  }

  [[nodiscard]] unsigned payload_width() const { return payload_ ? payload_->encoding().width : 0; }
  [[nodiscard]] std::uint64_t block_count() const { return ceil_div(tiles_, kBlockTiles); }

  [[nodiscard]] Launch digit_launch(const char* shader_file, unsigned pass) const {
    Launch launch(shader_file);
    launch.define("ITEMS", items_)
        .define("KEY_BYTES", keys_.encoding().width)
        .define("FLOAT_KEYS", is_float(input_.type) ? 1 : 0);
    launch.argument("rows", input_.rows);
    launch.argument(
        "lowest", static_cast<std::uint64_t>(input_.statistics.range.min) - keys_.encoding().base);
    launch.argument("shift", std::uint64_t{8} * pass);
    launch.argument("flip", descending_ ? kDigits - 1 : 0);
    launch.reads("keys", keys_.current());
    return launch;
  }

  Launch moving_launch(const char* shader_file, unsigned pass) {
    Launch launch = digit_launch(shader_file, pass);
    launch.define("PAYLOAD_BYTES", payload_width());
    launch.writes("sorted_keys", keys_.advance(stream_.recorder(), pass));
    if (payload_) {
      launch.reads("payload", payload_->current());
      launch.writes("sorted_payload", payload_->advance(stream_.recorder(), pass));
    }
    return launch;
  }

  void scan_counts() {
    Launch tiles("sort/scan_tiles.comp");
    tiles.define("BLOCK_TILES", kBlockTiles);
    tiles.argument("tiles", tiles_);
    tiles.writes("counts", counts_);
    tiles.writes("blocks", blocks_);
    stream_.dispatch(tiles, block_count());

    Launch blocks("sort/scan_blocks.comp");
    blocks.argument("block_count", block_count());
    blocks.writes("blocks", blocks_);
    stream_.dispatch(blocks, kDigits);
  }

  Stream& stream_;
  const Column& input_;
  bool descending_;
  Moving keys_;
  std::optional<Moving> payload_;
  std::uint64_t items_ = 0;  // Keys a thread.
  std::uint64_t tiles_ = 0;
  ArrayPtr counts_;
  ArrayPtr blocks_;
};

}  // namespace

unsigned radix_passes(const Column& keys, const Tuning& tuning) {
  if (is_float(keys.type) || tuning.narrow == 0) {
    return byte_width(keys.type);
  }
  return static_cast<unsigned>(ceil_div(std::bit_width(keys.statistics.range.span()), 8));
}

SortedColumns radix_sort(Stream& stream,
                         const Column& keys,
                         const std::optional<Column>& payload,
                         bool descending) {
  const unsigned passes = radix_passes(keys, stream.tuning());
  if (passes == 0 || keys.rows < 2) {
    return {.keys = keys, .payload = payload};
  }
  stream.reclaim();
  return RadixSort(stream, keys, payload, descending).run(passes);
}

}  // namespace vc::gpu
