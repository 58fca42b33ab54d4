#include "gpu/sort.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/bitmap.h"
#include "gpu/prefix_plan.h"
#include "gpu/sort_launch.h"
#include "gpu/sort_mend.h"

namespace vc::gpu {
namespace {

using vulkan::ArrayPtr;

constexpr std::uint64_t kDigits = 256;
static_assert(kDigits == vulkan::kWorkgroupSize, "the scan has a thread for each digit");
constexpr std::uint64_t kMostItems = 16;
// Up to here it is faster to compare each key with every other, and a group takes so many of them.
constexpr std::uint64_t kFewRows = 4096;
constexpr std::uint64_t kFewRowsAGroup = 16;
// What the kernels need besides the tile.
constexpr std::uint64_t kOtherSharedBytes = 6144;
constexpr std::uint64_t kMostSamples = 4096;
// Enough groups to fill the largest GPUs a few times over. More only lengthen the steps between.
constexpr std::uint64_t kEnoughGroups = 2048;

// Those in which the keys' ranks can differ. Nulls take a pass in any case.
unsigned key_bits(const Column& keys, const Tuning& tuning) {
  if (is_float(keys.type) || tuning.narrow == 0) {
    return 8 * byte_width(keys.type);
  }
  return static_cast<unsigned>(
      std::bit_width(keys.statistics.range.span() | (keys.statistics.may_have_nulls ? 1 : 0)));
}

unsigned radix_passes(const Column& keys, const Tuning& tuning) {
  return static_cast<unsigned>(ceil_div(key_bits(keys, tuning), 8));
}

bool has_few_rows(const Column& keys, const Tuning& tuning) {
  return !keys.statistics.may_have_nulls && keys.rows <= std::min(kFewRows, tuning.many_rows / 2);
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
      : whole_(column), storage_(storage_of(column, tuning)), moving_rows_(column.rows) {}

  [[nodiscard]] unsigned width() const { return storage_.encoding.width; }
  [[nodiscard]] const ArrayPtr& array() const { return storage_.values; }
  [[nodiscard]] std::uint64_t rows() const { return moving_rows_; }
  [[nodiscard]] bool has_nulls() const { return storage_.validity != nullptr; }

  // The rows that still move.
  [[nodiscard]] Column column() const {
    Column moving = whole_;
    moving.rows = moving_rows_;
    moving.statistics.may_have_nulls = has_nulls();
    moving.storage = std::make_shared<DeviceStorage>(storage_);
    return moving;
  }

  // Returns the array that the pass must fill.
  const ArrayPtr& advance(vulkan::Recorder& recorder) {
    ArrayPtr& target = targets_.at(passes_++ % 2);
    if (!target) {
      target = recorder.allocate(whole_.rows * width());
      const std::uint64_t moving_bytes = moving_rows_ * width();
      if (moving_bytes < target->bytes) {
        recorder.copy(array(), moving_bytes, target, moving_bytes, target->bytes - moving_bytes);
      }
    }
    return storage_.values = target;
  }

  // The rows from here on, whose keys are null, have reached their places.
  void settle_from(std::uint64_t row) {
    moving_rows_ = row;
    storage_.validity = nullptr;
  }

  Column finish(ArrayPtr validity) {
    storage_.validity = std::move(validity);
    whole_.storage = std::make_shared<DeviceStorage>(storage_);
    return whole_;
  }

 private:
  Column whole_;
  DeviceStorage storage_;
  std::uint64_t moving_rows_;
  std::array<ArrayPtr, 2> targets_;
  unsigned passes_ = 0;
};

// The ranks of some valid keys, and about how many such keys there are.
struct Sample {
  std::vector<std::uint64_t> ranks;
  std::uint64_t rows = 0;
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
    const bool has_nulls = keys_.has_nulls();
    if (has_few_rows(input_, tuning_)) {
      sort_few_rows();
    } else if (!may_sort_prefixes(input_, tuning_) || !sort_by_prefixes()) {
      run_passes(0);
    }
    return {.keys = keys_.finish(has_nulls ? sorted_validity() : nullptr),
            .payload = payload_ ? std::optional(payload_->finish(nullptr)) : std::nullopt};
  }

 private:
  [[nodiscard]] unsigned payload_width() const { return payload_ ? payload_->width() : 0; }
  [[nodiscard]] std::uint64_t element_words() const {
    return std::max(keys_.width(), payload_width()) == 8 ? 2 : 1;
  }
  [[nodiscard]] std::uint64_t room() const { return tuning_.shared_bytes - kOtherSharedBytes; }

  // Long tiles make long runs to write, so a tile is twice as long where registers allow. Ranking
  // unstably, as the first two passes over bare integers mostly do, needs fewer.
  [[nodiscard]] Tiling pass_tiling(unsigned digit_bits, std::uint64_t ordered_bits) const {
    const std::uint64_t most_keys = std::bit_floor(room() / (payload_ ? 5 : 4));
    const bool is_unstable = !is_float(input_.type) && std::popcount(ordered_bits) <= 8;
    const bool is_long = payload_ ? digit_bits == 8 : element_words() == 1 || is_unstable;
    Tiling tiling;
    if (is_long && input_.rows >= tuning_.many_rows && most_keys >= tiling.threads * kMostItems &&
        stream_.device().most_threads() >= 2 * tiling.threads) {
      tiling.threads *= 2;
    }
    tiling.items = std::min({kMostItems, tuning_.thread_rows, most_keys / tiling.threads});
    return tiling;
  }

  // Little shared memory lets several groups share a processor, so all but short tiles of narrow
  // rows are staged in two rounds.
  [[nodiscard]] std::uint64_t staged_words(const Tiling& tiling) const {
    const bool is_small = element_words() == 1 && tiling.threads == vulkan::kWorkgroupSize;
    return is_small ? tiling.keys() : tiling.keys() * element_words() / 2;
  }

  void sort_few_rows() {
    Launch launch = moving_launch("sort/few_rows.comp", {.items = 4}, 0);
    launch.define("GROUP_ROWS", kFewRowsAGroup);
    stream_.dispatch(launch, ceil_div(input_.rows, kFewRowsAGroup));
  }

  // False if the rows are not sorted yet. Equal keys are still in their first order then.
  bool sort_by_prefixes() {
    const Sample sample = take_sample();
    if (sample.ranks.empty()) {
      return false;
    }
    Tiling window;
    window.items =
        std::min({kMostItems, tuning_.thread_rows, std::bit_floor(room() / window.threads / 4)});
    if (auto prefix = plan_prefix(sample.ranks, sample.rows, bits_, window.keys())) {
      // Windows of half the size run faster, and are taken unless their bit costs a pass.
      if (window.items == kMostItems && *prefix % 8 != 0) {
        window.items /= 2;
        ++*prefix;
      }
      run_passes(bits_ - *prefix);
      return sort_windows(window, bits_ - *prefix);
    }
    const std::optional<unsigned> prefix = plan_telling_prefix(sample.ranks, sample.rows, bits_);
    if (!prefix || input_.rows > kMostRowsToMend) {
      return false;
    }
    run_passes(bits_ - *prefix);
    return mend_prefixes(stream_,
                         {.keys = keys_.column(),
                          .payload = payload_ ? std::optional(payload_->column()) : std::nullopt},
                         descending_, bits_ - *prefix);
  }

  bool sort_windows(const Tiling& window, unsigned low_bits) {
    const std::uint64_t rows = keys_.rows();
    stream_.pace(rows);
    const std::uint64_t step =
        window.keys() * std::clamp<std::uint64_t>(rows / window.keys() / kEnoughGroups, 1, 8);
    const std::uint64_t stretches = ceil_div(rows, step);
    const ArrayPtr starts = stream_.recorder().allocate((stretches + 1) * sizeof(std::uint64_t));
    Launch find = launch_of("sort/find_stretches.comp", window, low_bits);
    find.argument("stretches", stretches);
    find.argument("step", step);
    find.writes("starts", starts);
    stream_.dispatch(find, ceil_div(stretches + 1, window.threads));

    const ArrayPtr gave_up = stream_.recorder().allocate_on_host(sizeof(std::uint32_t));
    store_element<std::uint32_t>(gave_up->mapped(0, 0), 0, 0);
    Launch sort = launch_of("sort/sort_windows.comp", window, low_bits);
    sort.define("PAYLOAD_BYTES", payload_width());
    sort.argument("stretches", stretches);
    sort.reads("starts", starts);
    sort.writes(nullptr, keys_.array());  // They are sorted in place.
    sort.writes("payload", payload_ ? payload_->array() : nullptr);
    sort.writes("gave_up", gave_up);
    stream_.dispatch(sort, stretches);
    stream_.wait();
    return load_element<std::uint32_t>(gave_up->mapped(0, 0), 0) == 0;
  }

  Sample take_sample() {
    const std::uint64_t samples = std::min(kMostSamples, input_.rows / 256);
    const ArrayPtr answer =
        stream_.recorder().allocate_on_host(samples * 2 * sizeof(std::uint64_t));
    Launch launch = launch_of("sort/sample.comp", {}, 0);
    launch.argument("samples", samples);
    launch.writes("answer", answer);
    stream_.dispatch(launch, ceil_div(samples, vulkan::kWorkgroupSize));
    stream_.wait();
    std::vector<std::uint64_t> words(2 * samples);
    std::memcpy(words.data(), answer->mapped(0, 0), answer->bytes);
    Sample sample;
    for (std::size_t i = 0; i < words.size(); i += 2) {
      if (words[i + 1] != 0) {
        sample.ranks.push_back(words[i]);
      }
    }
    sample.rows = input_.rows * sample.ranks.size() / samples;
    return sample;
  }

  // Orders the bits from `first` up. The passes share them evenly, as fewer digits make longer
  // runs.
  void run_passes(unsigned first) {
    for (unsigned shift = first; shift < bits_ && keys_.rows() != 0;) {
      const auto width = static_cast<unsigned>((bits_ - shift) / ceil_div(bits_ - shift, 8));
      run_pass(shift, width, low_bits(shift) - low_bits(first));
      shift += width;
    }
  }

  // Passes share these, or each would hold its own until the end.
  const ArrayPtr& with_room(ArrayPtr& scratch, std::uint64_t bytes) {
    return scratch =
               scratch && scratch->bytes >= bytes ? scratch : stream_.recorder().allocate(bytes);
  }

  // The first pass also moves any nulls to the end, where the others leave them.
  void run_pass(unsigned shift, unsigned width, std::uint64_t ordered_bits) {
    const Tiling tiling = pass_tiling(width, ordered_bits);
    const std::uint64_t tiles = ceil_div(keys_.rows(), tiling.keys());
    const unsigned block_shift = std::min<unsigned>(std::bit_width(tiles / kEnoughGroups), 6);
    const std::uint64_t block_count = ceil_div(tiles, std::uint64_t{1} << block_shift);
    stream_.pace(keys_.rows());
    Launch count = launch_of("sort/count.comp", tiling, shift);
    count.argument("digit_mask", low_bits(width));
    count.argument("block_shift", block_shift);
    count.writes("counts", with_room(counts_, tiles * kDigits * sizeof(std::uint32_t)));
    count.writes("blocks", with_room(blocks_, block_count * kDigits * sizeof(std::uint64_t)));
    stream_.dispatch(count, block_count);
    const std::uint64_t valid_rows = scan_blocks(block_count);

    Launch scatter = moving_launch("sort/scatter.comp", tiling, shift);
    scatter.define("STAGED_WORDS", staged_words(tiling))
        .define("WIDE_ROWS", input_.rows >> 32 != 0 || tuning_.wide_rows != 0 ? 1 : 0);
    scatter.argument("digit_mask", low_bits(width));
    scatter.argument("ordered_bits", ordered_bits);
    scatter.argument("valid_rows", valid_rows);
    scatter.argument("block_shift", block_shift);
    scatter.reads("counts", counts_);
    scatter.reads("blocks", blocks_);
    stream_.dispatch(scatter, tiles);
    keys_.settle_from(valid_rows);
    if (payload_) {
      payload_->settle_from(valid_rows);
    }
  }

  // Returns how many keys are valid, which takes a wait if some may not be.
  std::uint64_t scan_blocks(std::uint64_t block_count) {
    Launch scan("sort/scan_blocks.comp");
    scan.argument("block_count", block_count);
    scan.writes("blocks", blocks_);
    if (!keys_.has_nulls()) {
      stream_.dispatch(scan, kDigits);
      return keys_.rows();
    }
    const ArrayPtr answer = stream_.recorder().allocate_on_host(sizeof(std::uint64_t));
    scan.writes("valid_rows", answer);
    stream_.dispatch(scan, kDigits);
    stream_.wait();
    return load_element<std::uint64_t>(answer->mapped(0, 0), 0);
  }

  ArrayPtr sorted_validity() {
    ArrayPtr validity = stream_.recorder().allocate(buffer_bytes(0, input_.rows));
    Launch launch("sort/fill_validity.comp");
    launch.argument("rows", input_.rows);
    launch.argument("valid_rows", keys_.rows());
    launch.writes("validity", validity);
    stream_.dispatch(launch, ceil_div(input_.rows, std::uint64_t{32} * vulkan::kWorkgroupSize));
    return validity;
  }

  [[nodiscard]] Launch launch_of(const char* shader_file,
                                 const Tiling& tiling,
                                 unsigned shift) const {
    return key_launch(shader_file, tiling, keys_.column(), descending_, shift);
  }

  Launch moving_launch(const char* shader_file, const Tiling& tiling, unsigned shift) {
    Launch launch = launch_of(shader_file, tiling, shift);
    launch.define("PAYLOAD_BYTES", payload_width());
    launch.writes("sorted_keys", keys_.advance(stream_.recorder()));
    if (payload_) {
      launch.reads("payload", payload_->array());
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
  const char* shortcut = has_few_rows(keys, tuning) ? ", done by counting at this size" : "";
  if (may_sort_prefixes(keys, tuning)) {
    shortcut = ", or fewer and a sort within each prefix";
  }
  return fmt::format("radix sort, {} pass{} of 8 bits{}", passes, passes == 1 ? "" : "es",
                     shortcut);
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
