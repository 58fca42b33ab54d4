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
static_assert(kDigits == vulkan::kWorkgroupSize, "the scan has a thread for each digit");
constexpr std::uint64_t kMostItems = 16;
// A small input has its own kernel with this many keys a thread, which takes a quarter of the time.
constexpr std::uint64_t kFewItems = 4;
// What the kernels need besides the tile.
constexpr std::uint64_t kOtherSharedBytes = 6144;
constexpr std::uint64_t kMostSamples = 4096;
// Enough groups to fill the largest GPUs a few times over. More only lengthen the steps between.
constexpr std::uint64_t kEnoughGroups = 2048;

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
  return keys.rows >= tuning.many_rows &&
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

// How a kernel divides a tile among its threads.
struct Tiling {
  std::uint64_t threads = vulkan::kWorkgroupSize;
  std::uint64_t items = 0;
  std::uint64_t staged_words = 0;

  [[nodiscard]] std::uint64_t keys() const { return threads * items; }
};

class RadixSort {
 public:
  RadixSort(Stream& stream,
            const Column& keys,
            const std::optional<Column>& payload,
            bool descending)
      : stream_(stream),
        tuning_(stream.tuning()),
        input_(keys),
        bits_(key_bits(keys, tuning_)),
        descending_(descending),
        keys_(keys, tuning_) {
    if (payload) {
      payload_.emplace(*payload, tuning_);
    }
  }

  SortedColumns run() {
    const Tiling single =
        tiling_within(std::clamp(std::bit_ceil(ceil_div(input_.rows, vulkan::kWorkgroupSize)),
                                 kFewItems, kMostItems),
                      element_words());
    if (input_.rows <= single.keys()) {
      const unsigned last_shift = 8 * (radix_passes(input_, tuning_) - 1);
      stream_.dispatch(moving_launch("sort/single_tile.comp", single, last_shift, 8), 1);
    } else if (!may_sort_prefixes(input_, tuning_) || !sort_prefixes_then_windows()) {
      run_passes(0);
    }
    return {.keys = keys_.finish(),
            .payload = payload_ ? std::optional(payload_->finish()) : std::nullopt};
  }

 private:
  [[nodiscard]] unsigned payload_width() const { return payload_ ? payload_->encoding().width : 0; }
  [[nodiscard]] std::uint64_t element_words() const {
    return std::max(keys_.encoding().width, payload_width()) == 8 ? 2 : 1;
  }
  [[nodiscard]] std::uint64_t room() const { return tuning_.shared_bytes - kOtherSharedBytes; }

  // With the whole tile in shared memory, at so many words an item.
  [[nodiscard]] Tiling tiling_within(std::uint64_t most_items, std::uint64_t words) const {
    Tiling tiling;
    tiling.items = std::min(
        {most_items, tuning_.thread_rows, std::bit_floor(room() / tiling.threads / 4 / words)});
    tiling.staged_words = tiling.keys() * words;
    return tiling;
  }

  // Long tiles make long runs to write, and little shared memory lets several groups share a
  // processor. So a tile is staged in two rounds, and is twice as long where registers allow.
  [[nodiscard]] Tiling pass_tiling(unsigned digit_bits) const {
    const std::uint64_t most_keys = std::bit_floor(room() / (payload_ ? 5 : 4));
    const bool is_long = payload_ ? digit_bits == 8 : element_words() == 1;
    Tiling tiling;
    if (is_long && input_.rows >= tuning_.many_rows && most_keys >= tiling.threads * kMostItems &&
        stream_.device().most_threads() >= 2 * tiling.threads) {
      tiling.threads *= 2;
    }
    tiling.items = std::min({kMostItems, tuning_.thread_rows, most_keys / tiling.threads});
    tiling.staged_words = tiling.keys() * element_words() / 2;
    return tiling;
  }

  // False if the rows are not sorted yet. Equal keys are still in their first order then.
  bool sort_prefixes_then_windows() {
    Tiling window = tiling_within(kMostItems, 1);
    std::optional<unsigned> prefix = plan_prefix(sample(), input_.rows, bits_, window.keys());
    if (!prefix) {
      return false;
    }
    // Windows of half the size run faster, and are taken unless their bit costs a pass.
    if (window.items == kMostItems && *prefix % 8 != 0) {
      window.items /= 2;
      ++*prefix;
    }
    const unsigned low_bits = bits_ - *prefix;
    run_passes(low_bits);

    stream_.pace(input_.rows);
    const std::uint64_t step =
        window.keys() *
        std::clamp<std::uint64_t>(input_.rows / window.keys() / kEnoughGroups, 1, 8);
    const std::uint64_t stretches = ceil_div(input_.rows, step);
    const ArrayPtr starts = stream_.recorder().allocate((stretches + 1) * sizeof(std::uint64_t));
    Launch find = key_launch("sort/find_stretches.comp", window, low_bits);
    find.argument("stretches", stretches);
    find.argument("step", step);
    find.reads("keys", keys_.current());
    find.writes("starts", starts);
    stream_.dispatch(find, ceil_div(stretches + 1, window.threads));

    const ArrayPtr gave_up = stream_.recorder().allocate_on_host(sizeof(std::uint32_t));
    store_element<std::uint32_t>(gave_up->mapped(0, 0), 0, 0);
    Launch sort = key_launch("sort/sort_windows.comp", window, low_bits);
    sort.define("PAYLOAD_BYTES", payload_width());
    sort.argument("stretches", stretches);
    sort.reads("starts", starts);
    sort.writes("keys", keys_.current());
    sort.writes("payload", payload_ ? payload_->current() : nullptr);
    sort.writes("gave_up", gave_up);
    stream_.dispatch(sort, stretches);
    stream_.wait();
    return load_element<std::uint32_t>(gave_up->mapped(0, 0), 0) == 0;
  }

  std::vector<std::uint64_t> sample() {
    std::vector<std::uint64_t> ranks(std::min(kMostSamples, input_.rows / 256));
    const ArrayPtr answer = stream_.recorder().allocate_on_host(std::span(ranks).size_bytes());
    Launch launch = key_launch("sort/sample.comp", {});
    launch.reads("keys", keys_.current());
    launch.argument("samples", ranks.size());
    launch.writes("ranks", answer);
    stream_.dispatch(launch, ceil_div(ranks.size(), vulkan::kWorkgroupSize));
    stream_.wait();
    std::memcpy(ranks.data(), answer->mapped(0, 0), answer->bytes);
    return ranks;
  }

  // Orders the bits from `shift` up. The passes share them evenly, as fewer digits make longer
  // runs.
  void run_passes(unsigned shift) {
    while (shift < bits_) {
      const auto width = static_cast<unsigned>((bits_ - shift) / ceil_div(bits_ - shift, 8));
      run_pass(shift, width);
      shift += width;
    }
  }

  // Passes share these, or each would hold its own until the end.
  const ArrayPtr& with_room(ArrayPtr& scratch, std::uint64_t bytes) {
    return scratch =
               scratch && scratch->bytes >= bytes ? scratch : stream_.recorder().allocate(bytes);
  }

  void run_pass(unsigned shift, unsigned width) {
    const Tiling tiling = pass_tiling(width);
    const std::uint64_t tiles = ceil_div(input_.rows, tiling.keys());
    const unsigned block_shift = std::min<unsigned>(std::bit_width(tiles / kEnoughGroups), 6);
    const std::uint64_t block_count = ceil_div(tiles, std::uint64_t{1} << block_shift);
    stream_.pace(input_.rows);
    Launch count = key_launch("sort/count.comp", tiling, shift, width);
    count.argument("block_shift", block_shift);
    count.reads("keys", keys_.current());
    count.writes("counts", with_room(counts_, tiles * kDigits * sizeof(std::uint32_t)));
    count.writes("blocks", with_room(blocks_, block_count * kDigits * sizeof(std::uint64_t)));
    stream_.dispatch(count, block_count);

    Launch scan("sort/scan_blocks.comp");
    scan.argument("block_count", block_count);
    scan.writes("blocks", blocks_);
    stream_.dispatch(scan, kDigits);

    Launch scatter = moving_launch("sort/scatter.comp", tiling, shift, width);
    scatter.define("WIDE_ROWS", input_.rows >> 32 != 0 || tuning_.wide_rows != 0 ? 1 : 0);
    scatter.argument("block_shift", block_shift);
    scatter.reads("counts", counts_);
    scatter.reads("blocks", blocks_);
    stream_.dispatch(scatter, tiles);
  }

  [[nodiscard]] Launch key_launch(const char* shader_file,
                                  const Tiling& tiling,
                                  unsigned shift = 0,
                                  unsigned digit_bits = 0) const {
    Launch launch(shader_file, tiling.threads);
    launch.define("ITEMS", tiling.items)
        .define("KEY_BYTES", keys_.encoding().width)
        .define("FLOAT_KEYS", is_float(input_.type) ? 1 : 0);
    launch.argument("rows", input_.rows);
    launch.argument(
        "lowest", static_cast<std::uint64_t>(input_.statistics.range.min) - keys_.encoding().base);
    launch.argument("shift", shift);
    launch.argument("digit_mask", (1U << digit_bits) - 1);
    launch.argument("flip", descending_ ? ~std::uint64_t{0} : 0);
    return launch;
  }

  Launch moving_launch(const char* shader_file,
                       const Tiling& tiling,
                       unsigned shift,
                       unsigned digit_bits) {
    Launch launch = key_launch(shader_file, tiling, shift, digit_bits);
    launch.define("PAYLOAD_BYTES", payload_width()).define("STAGED_WORDS", tiling.staged_words);
    launch.reads("keys", keys_.current());
    launch.writes("sorted_keys", keys_.advance(stream_.recorder()));
    if (payload_) {
      launch.reads("payload", payload_->current());
      launch.writes("sorted_payload", payload_->advance(stream_.recorder()));
    }
    return launch;
  }

  Stream& stream_;
  const Tuning& tuning_;
  const Column& input_;
  unsigned bits_;
  bool descending_;
  Moving keys_;
  std::optional<Moving> payload_;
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
