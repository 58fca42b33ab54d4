#include "gpu/sort.h"

#include <algorithm>
#include <array>
#include <bit>

#include "gpu/device_column.h"
#include "gpu/prefix_plan.h"

namespace vc::gpu {
namespace {

using vulkan::ArrayPtr;

constexpr std::uint64_t kDigits = 256;
static_assert(kDigits == vulkan::kWorkgroupSize, "each thread stands for one digit");
constexpr std::uint64_t kBlockTiles = 64;
constexpr std::uint64_t kMostItems = 16;
// A small input has its own kernel with this many keys a thread, which takes a quarter of the time.
constexpr std::uint64_t kFewItems = 4;
// What the kernels need besides the tile.
constexpr std::uint64_t kOtherSharedBytes = 6144;
constexpr std::uint64_t kMostSamples = 4096;

// Those in which the keys' ranks can differ.
unsigned key_bits(const Column& keys, const Tuning& tuning) {
  if (is_float(keys.type) || tuning.narrow == 0) {
    return 8 * byte_width(keys.type);
  }
  return static_cast<unsigned>(std::bit_width(keys.statistics.range.span()));
}

unsigned radix_passes(const Column& keys, const Tuning& tuning) {
  return static_cast<unsigned>(ceil_div(key_bits(keys, tuning), 8));
}

bool may_sort_prefixes(const Column& keys, const Tuning& tuning) {
  const std::uint64_t tiles = keys.rows / (kMostItems * vulkan::kWorkgroupSize);
  const std::uint64_t fewest_passes = ceil_div(std::bit_width(tiles | 1), 8);
  return keys.rows >= tuning.prefix_rows &&
         fewest_passes + kPassesAWindowCosts < radix_passes(keys, tuning);
}

// A column on its way through the passes, which write to two arrays in turn.
class Moving {
 public:
  Moving(const Column& column, const Tuning& tuning)
      : column_(column), storage_(storage_of(column, tuning)) {}

  [[nodiscard]] const Encoding& encoding() const { return storage_.encoding; }
  [[nodiscard]] const ArrayPtr& current() const { return storage_.values; }

  // Returns the array that the pass must fill.
  const ArrayPtr& advance(vulkan::Recorder& recorder) {
    ArrayPtr& target = targets_.at(passes_++ % 2);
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
  unsigned passes_ = 0;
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
    // Ranking a float64 takes so many registers that half the keys a thread run faster.
    const std::uint64_t most = keys.type == Type::Float64 ? kMostItems / 2 : kMostItems;
    items_ = items_within(keys.rows <= kFewItems * vulkan::kWorkgroupSize ? kFewItems : most,
                          payload ? 1 : 0);
    tiles_ = ceil_div(keys.rows, items_ * vulkan::kWorkgroupSize);
  }

  SortedColumns run() {
    const unsigned passes = radix_passes(input_, stream_.tuning());
    if (tiles_ == 1) {
      stream_.dispatch(moving_launch("sort/single_tile.comp", 8 * (passes - 1)), 1);
    } else {
      counts_ = stream_.recorder().allocate(tiles_ * kDigits * sizeof(std::uint32_t));
      blocks_ = stream_.recorder().allocate(block_count() * kDigits * sizeof(std::uint64_t));
      if (!may_sort_prefixes(input_, stream_.tuning()) || !sort_prefixes_then_windows()) {
        run_passes(0, passes);
      }
    }
    return {.keys = keys_.finish(),
            .payload = payload_ ? std::optional(payload_->finish()) : std::nullopt};
  }

 private:
  // The keys a thread that fit shared memory, if each needs `more_bytes` there besides itself.
  [[nodiscard]] std::uint64_t items_within(std::uint64_t most, std::uint64_t more_bytes) const {
    const std::uint64_t bytes =
        std::max({4U, keys_.encoding().width, payload_width()}) + more_bytes;
    const std::uint64_t room = stream_.tuning().shared_bytes - kOtherSharedBytes;
    return std::min({most, stream_.tuning().thread_rows, std::bit_floor(room / kDigits / bytes)});
  }

  // False if the rows are not sorted yet. Equal keys are still in their first order then.
  bool sort_prefixes_then_windows() {
    const std::uint64_t items = items_within(kMostItems, sizeof(std::uint16_t));
    const std::optional<PrefixPlan> plan = plan_prefix(
        sample(), input_.rows, key_bits(input_, stream_.tuning()), items * vulkan::kWorkgroupSize);
    if (!plan) {
      return false;
    }
    run_passes(plan->low_bits, plan->passes);
    return sort_windows(*plan, items);
  }

  std::vector<std::uint64_t> sample() {
    std::vector<std::uint64_t> ranks(std::min(kMostSamples, input_.rows / 256));
    const ArrayPtr answer = stream_.recorder().allocate_on_host(std::span(ranks).size_bytes());
    Launch launch = key_launch("sort/sample.comp", 0, 0);
    launch.reads("keys", keys_.current());
    launch.argument("samples", ranks.size());
    launch.writes("ranks", answer);
    stream_.dispatch(launch, ceil_div(ranks.size(), vulkan::kWorkgroupSize));
    stream_.wait();
    std::memcpy(ranks.data(), answer->mapped(0, 0), answer->bytes);
    return ranks;
  }

  bool sort_windows(const PrefixPlan& plan, std::uint64_t items) {
    stream_.pace(input_.rows);
    const std::uint64_t windows = ceil_div(input_.rows, plan.step);
    const ArrayPtr starts = stream_.recorder().allocate((windows + 1) * sizeof(std::uint64_t));
    Launch find = key_launch("sort/find_windows.comp", plan.low_bits, items);
    find.reads("keys", keys_.current());
    find.argument("windows", windows);
    find.argument("step", plan.step);
    find.writes("starts", starts);
    stream_.dispatch(find, ceil_div(windows + 1, vulkan::kWorkgroupSize));

    const ArrayPtr gave_up = stream_.recorder().allocate_on_host(sizeof(std::uint32_t));
    store_element<std::uint32_t>(gave_up->mapped(0, 0), 0, 0);
    Launch sort = key_launch("sort/sort_windows.comp", plan.low_bits, items);
    sort.define("PAYLOAD_BYTES", payload_width());
    sort.argument("windows", windows);
    sort.reads("starts", starts);
    sort.writes("keys", keys_.current());
    sort.writes("payload", payload_ ? payload_->current() : nullptr);
    sort.writes("gave_up", gave_up);
    stream_.dispatch(sort, windows);
    stream_.wait();
    return load_element<std::uint32_t>(gave_up->mapped(0, 0), 0) == 0;
  }

  void run_passes(unsigned first_bit, unsigned passes) {
    for (unsigned shift = first_bit; shift < first_bit + (8 * passes); shift += 8) {
      stream_.pace(input_.rows);
      Launch count = key_launch("sort/count.comp", shift, items_);
      count.reads("keys", keys_.current());
      count.writes("counts", counts_);
      stream_.dispatch(count, tiles_);
      scan_counts();

      Launch scatter = moving_launch("sort/scatter.comp", shift);
      scatter.define("BLOCK_TILES", kBlockTiles);
      // Tests reach 64-bit row numbers by storing wide.
      scatter.define("WIDE_ROWS", input_.rows >> 32 != 0 || stream_.tuning().narrow == 0 ? 1 : 0);
      scatter.reads("counts", counts_);
      scatter.reads("blocks", blocks_);
      stream_.dispatch(scatter, tiles_);
    }
  }

  [[nodiscard]] unsigned payload_width() const { return payload_ ? payload_->encoding().width : 0; }
  [[nodiscard]] std::uint64_t block_count() const { return ceil_div(tiles_, kBlockTiles); }

  [[nodiscard]] Launch key_launch(const char* shader_file,
                                  unsigned shift,
                                  std::uint64_t items) const {
    Launch launch(shader_file);
    launch.define("ITEMS", items)
        .define("KEY_BYTES", keys_.encoding().width)
        .define("FLOAT_KEYS", is_float(input_.type) ? 1 : 0);
    launch.argument("rows", input_.rows);
    launch.argument(
        "lowest", static_cast<std::uint64_t>(input_.statistics.range.min) - keys_.encoding().base);
    launch.argument("shift", shift);
    launch.argument("flip", descending_ ? ~std::uint64_t{0} : 0);
    return launch;
  }

  Launch moving_launch(const char* shader_file, unsigned shift) {
    Launch launch = key_launch(shader_file, shift, items_);
    launch.define("PAYLOAD_BYTES", payload_width());
    launch.reads("keys", keys_.current());
    launch.writes("sorted_keys", keys_.advance(stream_.recorder()));
    if (payload_) {
      launch.reads("payload", payload_->current());
      launch.writes("sorted_payload", payload_->advance(stream_.recorder()));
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

std::string sort_strategy(const Column& keys, const Tuning& tuning) {
  const unsigned passes = radix_passes(keys, tuning);
  return fmt::format(
      "radix sort, {} pass{} of 8 bits{}", passes, passes == 1 ? "" : "es",
      may_sort_prefixes(keys, tuning) ? ", or fewer and a sort in shared memory" : "");
}

SortedColumns radix_sort(Stream& stream,
                         const Column& keys,
                         const std::optional<Column>& payload,
                         bool descending) {
  if (key_bits(keys, stream.tuning()) == 0 || keys.rows < 2) {
    return {.keys = keys, .payload = payload};
  }
  stream.reclaim();
  return RadixSort(stream, keys, payload, descending).run();
}

}  // namespace vc::gpu
