// A sample sort: one parallel pass deals the rows into buckets that fit a core's cache, in order,
// and Highway's quicksort then sorts each bucket where it lies. Null keys have a last bucket, which
// needs no sorting.
#include "cpu/sort.h"

#include <hwy/contrib/sort/vqsort.h>

#include <bit>
#include <numeric>
#include <random>
#include <utility>

#include "core/bitmap.h"
#include "cpu/resident.h"
#include "cpu/tile_runner.h"
#include "ops/keys.h"

namespace vc::cpu {
namespace {

// Each bucket takes a line of the cache while the rows are dealt.
constexpr std::uint64_t kMostBuckets = 1024;
constexpr std::uint64_t kSamplesEach = 16;

std::uint64_t planned_buckets(std::uint64_t rows, const Tuning& tuning) {
  return std::clamp<std::uint64_t>(rows / (tuning.task_rows / 2), 1, kMostBuckets);
}

// Reads a column of keys as u64 that rise in the order wanted.
class RankReader {
 public:
  RankReader(Runtime& runtime, const TileProgram& ranks, Column keys)
      : keys_(std::move(keys)),
        slot_(ranks.results[0].values),
        runner_(runtime, ranks, {&keys_, 1}, failures_, {.most_rows = keys_.rows, .packs = false}) {
  }

  // Calls `visit(tile, ranks)`, with the ranks in whole blocks.
  template <typename Visit>
  void for_each_tile(const Rows& rows, const Visit& visit) {
    for (Rows tile = runner_.first_tile(rows); tile.size() != 0; tile = runner_.next_tile(rows)) {
      runner_.run(tile);
      visit(tile, runner_[slot_]);
    }
  }

  void read(const Rows& rows, std::uint64_t* out) {
    for_each_tile(rows, [&](const Rows& tile, Blocks ranks) {
      std::memcpy(out + (tile.begin - rows.begin), ranks.data, tile.size() * sizeof(*out));
    });
  }

 private:
  Column keys_;
  Slot slot_;
  Failures failures_;
  TileRunner runner_;
};

// Sorts rising row numbers by their ranks. Quicksort is not stable, so it gets words that hold as
// much of the rank as fits above the row number. Rows that tie in that much are sorted again.
void sort_by_rank(std::span<std::uint64_t> rows, std::span<const std::uint64_t> ranks) {
  std::uint64_t min = ~std::uint64_t{0};
  std::uint64_t max = 0;
  for (const std::uint64_t row : rows) {
    min = std::min(min, ranks[row]);
    max = std::max(max, ranks[row]);
  }
  if (min >= max) {
    return;
  }
  const std::uint64_t row_bits = std::bit_width(ranks.size() - 1);
  const std::uint64_t dropped =
      std::max<std::uint64_t>(std::bit_width(max - min) + row_bits, 64) - 64;
  for (std::uint64_t& row : rows) {
    row |= (ranks[row] - min) >> dropped << row_bits;
  }
  hwy::VQSort(rows.data(), rows.size(), hwy::SortAscending());
  const std::uint64_t row_mask = low_bits(row_bits);
  for (std::size_t begin = 0, end = 0; begin < rows.size(); begin = end) {
    const std::uint64_t last_tied = rows[begin] | row_mask;
    do {
      rows[end++] &= row_mask;
    } while (end < rows.size() && (dropped == 0 || rows[end] <= last_tied));
    if (dropped != 0 && end - begin > 1) {
      sort_by_rank(rows.subspan(begin, end - begin), ranks);
    }
  }
}

class SampleSort {
 public:
  SampleSort(Runtime& runtime, std::vector<Column> columns, bool descending)
      : runtime_(runtime),
        has_nulls_(columns[0].statistics.may_have_nulls),
        inputs_(std::move(columns)),
        all_{.end = inputs_[0].rows},
        descending_(descending),
        ranks_({.program = program_}, lower_ranks()) {}

  std::vector<Column> run() {
    if (is_in_order()) {
      return inputs_;
    }
    if (planned_buckets(all_.size(), runtime_.tuning) == 1 && !has_nulls_) {
      for (const Column& input : inputs_) {
        outputs_.push_back(NewColumn::copy_of(runtime_, input));
      }
      starts_ = {0, all_.size()};
    } else {
      choose_splitters();
      deal();
    }
    if (has_nulls_) {
      fill_validity(starts_[splitters_.size()]);
    }
    sort_buckets();
    std::vector<Column> sorted(outputs_.size());
    std::ranges::transform(outputs_, sorted.begin(),
                           [&](const NewColumn& each) { return each.column(all_.size()); });
    return sorted;
  }

 private:
  std::vector<ValueId> lower_ranks() {
    return {
        lower_rank(program_, lower_canonical(program_, program_.load(0, inputs_[0])), descending_)};
  }

  // Most rows in no order show that in their first block.
  [[nodiscard]] bool is_in_order() const {
    std::atomic<bool> holds = !has_nulls_;
    const auto check = [&](const Rows& rows) {
      std::uint64_t last = 0;
      RankReader(runtime_, ranks_, inputs_[0])
          .for_each_tile(rows, [&](const Rows& tile, Blocks ranks) {
            const std::span words(reinterpret_cast<const std::uint64_t*>(ranks.data), tile.size());
            if (last > words.front() || !std::ranges::is_sorted(words)) {
              holds = false;
            }
            last = words.back();
          });
    };
    check({.end = std::min<std::uint64_t>(all_.end, kBlock)});
    if (holds) {
      runtime_.for_each_task(all_, [&](const Rows& rows) {
        if (holds) {
          check({.begin = rows.begin, .end = std::min(rows.end + 1, all_.end)});
        }
      });
    }
    return holds;
  }

  // Then each rank is a bucket.
  [[nodiscard]] bool has_few_ranks() const {
    return has_range(inputs_[0].type) && inputs_[0].statistics.range.span() < kMostBuckets;
  }

  void fill_validity(std::uint64_t valid_rows) const {
    std::memset(outputs_[0].validity(), 0, buffer_bytes(0, all_.size()));
    append_bits(nullptr, 0, valid_rows, outputs_[0].validity(), 0);
  }

  void choose_splitters() {
    if (has_few_ranks()) {
      splitters_.resize(inputs_[0].statistics.range.span() + 2);
      std::iota(splitters_.begin(), splitters_.end(), 0);
      return;
    }
    std::vector<std::uint64_t> sample(planned_buckets(all_.size(), runtime_.tuning) * kSamplesEach);
    std::size_t taken = 0;
    RankReader reader(runtime_, ranks_, inputs_[0]);
    std::mt19937_64 random(all_.size());
    for (std::size_t i = 0; i < sample.size(); ++i) {
      const std::uint64_t row = random() % all_.size();
      const Chunk chunk = inputs_[0].stored_as<HostStorage>()->from(row);
      if (chunk.validity == nullptr || get_bit(chunk.validity, chunk.offset)) {
        reader.read({.begin = row, .end = row + 1}, &sample[taken++]);
      }
    }
    sample.resize(taken);
    hwy::VQSort(sample.data(), sample.size(), hwy::SortAscending());
    for (std::size_t i = kSamplesEach; i < sample.size(); i += kSamplesEach) {
      if (sample[i] > splitters_.back()) {
        splitters_.push_back(sample[i]);
      }
      // A frequent key gets a bucket of its own, which needs no sorting however large it is.
      if (sample[i] == sample[i - (kSamplesEach / 2)] && sample[i] + 1 > splitters_.back()) {
        splitters_.push_back(sample[i] + 1);
      }
    }
  }

  void classify_nulls(const Rows& tile, std::span<std::uint64_t> buckets) const {
    inputs_[0].stored_as<HostStorage>()->for_each_piece(
        tile.begin, tile.end, [&](const Chunk& piece, std::uint64_t before) {
          for (std::uint64_t i = 0; piece.validity != nullptr && i < piece.rows; ++i) {
            std::uint64_t& bucket = buckets[before + i];
            bucket = get_bit(piece.validity, piece.offset + i) ? bucket : splitters_.size();
          }
        });
  }

  // Notes each row's bucket, and counts the rows of each.
  void classify(const Rows& rows, std::uint16_t* buckets, std::span<std::uint64_t> counts) const {
    const Kernel search = search_kernel();
    const std::uint64_t size = splitters_.size();
    std::array operands = {Blocks{}, Blocks{reinterpret_cast<const std::uint8_t*>(&size)},
                           Blocks{reinterpret_cast<const std::uint8_t*>(splitters_.data())}};
    std::vector<std::uint64_t> found(runtime_.tuning.tile_bytes / sizeof(std::uint64_t));
    RankReader(runtime_, ranks_, inputs_[0])
        .for_each_tile(rows, [&](const Rows& tile, Blocks ranks) {
          operands[0] = ranks;
          if (has_few_ranks()) {
            std::memcpy(found.data(), ranks.data, tile.size() * sizeof(found[0]));
          } else {
            search(operands.data(), tile.pieces(kBlock),
                   reinterpret_cast<std::uint8_t*>(found.data()));
          }
          if (has_nulls_) {
            classify_nulls(tile, found);
          }
          std::uint16_t* next = buckets + tile.begin;
          for (const std::uint64_t bucket : std::span(found).first(tile.size())) {
            *next++ = static_cast<std::uint16_t>(bucket);
            ++counts[bucket];
          }
        });
  }

  void scatter(std::size_t column,
               const Rows& rows,
               const std::uint16_t* buckets,
               std::vector<std::uint64_t> places) const {
    const auto& storage = *inputs_[column].stored_as<HostStorage>();
    with_unsigned(byte_width(inputs_[column].type), [&]<typename T>(T) {
      storage.for_each_piece(rows.begin, rows.end, [&](const Chunk piece, std::uint64_t before) {
        const std::uint16_t* bucket = buckets + rows.begin + before;
        std::uint64_t* next = places.data();
        std::uint8_t* out = outputs_[column].values();
        for (std::uint64_t i = 0; i < piece.rows; ++i) {
          store_element(out, next[bucket[i]]++, load_element<T>(piece.values, piece.offset + i));
        }
      });
    });
  }

  void deal() {
    const std::uint64_t part_rows = std::max(
        runtime_.tuning.task_rows, round_up(all_.size() / runtime_.threads.size() / 4, kBlock));
    const HostBuffer notes = runtime_.allocate(all_.size() * sizeof(std::uint16_t));
    auto* buckets = reinterpret_cast<std::uint16_t*>(notes.get());
    // For each part and bucket, first how many rows it has and then where they go.
    std::vector places(all_.pieces(part_rows), std::vector<std::uint64_t>(splitters_.size() + 1));
    runtime_.threads.for_each(places.size(), [&](std::uint64_t part) {
      classify(all_.piece(part, part_rows), buckets, places[part]);
    });
    starts_ = {0};
    for (std::size_t bucket = 0; bucket <= splitters_.size(); ++bucket) {
      std::uint64_t place = starts_.back();
      for (std::vector<std::uint64_t>& part : places) {
        place += std::exchange(part[bucket], place);
      }
      starts_.push_back(place);
    }
    for (const Column& input : inputs_) {
      outputs_.emplace_back(runtime_, input.type, input.statistics, input.rows);
    }
    runtime_.threads.for_each(places.size(), [&](std::uint64_t part) {
      for (std::size_t column = 0; column < inputs_.size(); ++column) {
        scatter(column, all_.piece(part, part_rows), buckets, places[part]);
      }
    });
  }

  // Equal integers cannot be told apart, so with no payload they need no stable sort.
  [[nodiscard]] bool sorts_keys_alone() const {
    return inputs_.size() == 1 && has_range(inputs_[0].type) && byte_width(inputs_[0].type) > 1;
  }

  void sort_keys(const Rows& rows) const {
    with_integer(inputs_[0].type, [&]<typename T>(T) {
      if constexpr (sizeof(T) > 1) {
        T* keys = reinterpret_cast<T*>(outputs_[0].values()) + rows.begin;
        descending_ ? hwy::VQSort(keys, rows.size(), hwy::SortDescending())
                    : hwy::VQSort(keys, rows.size(), hwy::SortAscending());
      }
    });
  }

  // `spare` is as long as the rows.
  void reorder(const Rows& rows, std::span<const std::uint64_t> order, std::uint64_t* spare) const {
    for (std::size_t column = 0; column < inputs_.size(); ++column) {
      with_unsigned(byte_width(inputs_[column].type), [&]<typename T>(T) {
        T* values = reinterpret_cast<T*>(outputs_[column].values()) + rows.begin;
        std::memcpy(spare, values, rows.size() * sizeof(T));
        std::ranges::transform(order, values,
                               [=](std::uint64_t row) { return load_element<T>(spare, row); });
      });
    }
  }

  void sort_buckets() {
    runtime_.threads.run(splitters_.size(), [&](Tasks& tasks, unsigned) {
      RankReader reader(runtime_, ranks_, outputs_[0].column(all_.size()));
      std::vector<std::uint64_t> ranks;
      std::vector<std::uint64_t> order;
      while (const std::optional<std::uint64_t> bucket = tasks.next()) {
        const Rows rows{.begin = starts_[*bucket], .end = starts_[*bucket + 1]};
        if (rows.size() < 2 || has_one_key(*bucket)) {
          continue;
        }
        if (sorts_keys_alone()) {
          sort_keys(rows);
          continue;
        }
        ranks.resize(rows.size());
        order.resize(rows.size());
        reader.read(rows, ranks.data());
        std::iota(order.begin(), order.end(), 0);
        sort_by_rank(order, ranks);
        reorder(rows, order, ranks.data());
      }
    });
  }

  [[nodiscard]] bool has_one_key(std::uint64_t bucket) const {
    // After the last splitter comes 2^64, which wraps.
    return (bucket + 1 < splitters_.size() ? splitters_[bucket + 1] : 0) == splitters_[bucket] + 1;
  }

  Runtime& runtime_;
  bool has_nulls_;
  std::vector<Column> inputs_;  // The keys, and any payload.
  Rows all_;
  bool descending_;
  Program program_;
  TileProgram ranks_;
  std::vector<std::uint64_t> splitters_{0};  // Each bucket's lowest rank.
  std::vector<std::uint64_t> starts_;        // And its first row.
  std::vector<NewColumn> outputs_;
};

}  // namespace

SortedColumns sample_sort(Runtime& runtime,
                          const Column& keys,
                          const std::optional<Column>& payload,
                          bool descending) {
  if (keys.rows == 0) {
    return {.keys = keys, .payload = payload};
  }
  const std::vector<Column> sorted =
      SampleSort(runtime, payload ? std::vector{keys, *payload} : std::vector{keys}, descending)
          .run();
  return {.keys = sorted[0], .payload = payload ? std::optional(sorted[1]) : std::nullopt};
}

std::string sort_strategy(const Column& keys, const Tuning& tuning) {
  const std::uint64_t buckets = planned_buckets(keys.rows, tuning);
  return buckets == 1 ? "quicksort" : fmt::format("sample sort, about {} buckets", buckets);
}

}  // namespace vc::cpu
