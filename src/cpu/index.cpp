#include "cpu/index.h"

#include <algorithm>

#include "cpu/claim.h"
#include "cpu/resident.h"
#include "cpu/tile_runner.h"

namespace vc::cpu {
namespace {

// An index's records. A type of void stands for a part that they lack.
template <typename Key, typename Value>
class Records {
 public:
  Records(std::uint8_t* data, const IndexLayout& layout, const Tuning& tuning)
      : data_(data), last_key_(layout.keys - 1), homes_(layout.slots, tuning) {}

  void prefetch_for(std::uint64_t key) const {
    prefetch(data_, kIsBitmap ? key / 8 : home_of(key) * kBytes);
  }

  // Returns whether the key is new. Several threads may insert at once.
  [[nodiscard]] bool insert(std::uint64_t key, std::uint64_t value) const {
    std::uint64_t slot = home_of(key);
    if constexpr (kIsBitmap) {
      const std::atomic_ref word(reinterpret_cast<std::uint64_t*>(data_)[slot / 64]);
      const std::uint64_t bit = std::uint64_t{1} << (slot % 64);
      return (word.load(std::memory_order_relaxed) & bit) == 0 &&
             (word.fetch_or(bit, std::memory_order_relaxed) & bit) == 0;
    } else if constexpr (kIsHashed) {
      Claim result = Claim::Taken;
      while ((result = claim(key_at(slot), static_cast<Key>(key + 1))) == Claim::Taken) {
        slot = homes_.after(slot);
      }
      if constexpr (kHasValues) {
        if (result == Claim::Made) {
          value_at(slot) = static_cast<Value>(value + 1);
        }
      }
      return result == Claim::Made;
    } else {
      return claim(value_at(slot), static_cast<Value>(value + 1)) == Claim::Made;
    }
  }

  [[nodiscard]] std::uint64_t find(std::uint64_t key) const {
    std::uint64_t slot = home_of(key);
    if constexpr (kIsHashed) {
      while (key_at(slot) != static_cast<Key>(key + 1) && key_at(slot) != 0) {
        slot = homes_.after(slot);
      }
    }
    if constexpr (kHasValues) {
      return value_at(slot);
    } else if constexpr (kIsHashed) {
      return key_at(slot) != 0 ? 1 : 0;
    } else {
      return get_bit(data_, slot) ? 1 : 0;
    }
  }

 private:
  template <typename Part>
  static constexpr std::size_t kSize =
      sizeof(std::conditional_t<std::is_void_v<Part>, char, Part>) * (std::is_void_v<Part> ? 0 : 1);
  static constexpr bool kIsHashed = kSize<Key> != 0;
  static constexpr bool kHasValues = kSize<Value> != 0;
  static constexpr bool kIsBitmap = !kIsHashed && !kHasValues;
  static constexpr std::size_t kBytes = std::bit_ceil(kSize<Key> + kSize<Value>);

  [[nodiscard]] std::uint64_t home_of(std::uint64_t key) const {
    return kIsHashed ? homes_.of(mix(key)) : std::min(key, last_key_);
  }
  [[nodiscard]] auto& key_at(std::uint64_t slot) const {
    return *reinterpret_cast<Key*>(data_ + (slot * kBytes));
  }
  [[nodiscard]] auto& value_at(std::uint64_t slot) const {
    return *reinterpret_cast<Value*>(data_ + ((slot + 1) * kBytes) - kSize<Value>);
  }

  std::uint8_t* data_;
  std::uint64_t last_key_;
  Homes homes_;
};

template <typename Visit>
void with_part(unsigned bytes, const Visit& visit) {
  if (bytes == 0) {
    visit(std::type_identity<void>());
  } else if (bytes == 4) {
    visit(std::type_identity<std::uint32_t>());
  } else {
    visit(std::type_identity<std::uint64_t>());
  }
}

// Calls `visit(records, row, key)` for each key, with its record on the way to the cache.
template <typename Visit>
void for_each_key(const std::uint8_t* data,
                  const IndexLayout& layout,
                  const Tuning& tuning,
                  Blocks keys,
                  std::size_t count,
                  Visit visit) {
  with_part(layout.key_bytes, [&]<typename Key>(std::type_identity<Key>) {
    with_part(layout.value_bytes, [&]<typename Value>(std::type_identity<Value>) {
      const Records<Key, Value> records(const_cast<std::uint8_t*>(data), layout, tuning);
      const Words words(keys);
      const Visit own = visit;
      const std::size_t rows = count;
      const std::size_t prefetched =
          layout.bytes() > kCachedBytes && rows > kPrefetchRows ? rows - kPrefetchRows : 0;
      for (std::size_t row = 0; row < rows; ++row) {
        if (row < prefetched) {
          records.prefetch_for(words[row + kPrefetchRows]);
        }
        own(records, row, words[row]);
      }
    });
  });
}

class Build final : public IndexSink {
 public:
  Build(Runtime& runtime,
        const Pipeline& pipeline,
        std::span<const ValueId> entry,
        const IndexLayout& layout)
      : runtime_(runtime), program_(pipeline, entry), layout_(layout) {}

  void consume(const Batch& batch) override {
    std::uint8_t* data = table().values();
    const Rows all{.begin = batch.begin, .end = batch.end};
    const std::uint64_t task_rows = runtime_.tuning.task_rows;
    Failures failures;
    runtime_.threads.run(all.pieces(task_rows), [&](Tasks& tasks, unsigned) {
      TileRunner runner(runtime_, program_, batch.inputs, failures,
                        {.most_rows = all.size(), .packs = true});
      bool repeats = false;
      while (const std::optional<std::uint64_t> task = tasks.next()) {
        runner.for_each_tile(all.piece(*task, task_rows), [&](std::size_t rows) {
          const Words values(runner[program_.results.back().values]);
          for_each_key(data, layout_, runtime_.tuning, runner[program_.results[0].values], rows,
                       [&repeats, values](const auto& records, std::size_t row, std::uint64_t key) {
                         repeats = !records.insert(key, values[row]) || repeats;
                       });
        });
      }
      if (repeats) {
        has_duplicates_ = true;
      }
    });
    failures.throw_first();
  }

  Index finish() override {
    return {.layout = layout_,
            .table = table().column(layout_.table().rows),
            .has_duplicates = has_duplicates_};
  }

  std::string code(const Batch& /*batch*/) override { return program_.to_string(); }

 private:
  const NewColumn& table() {
    if (!table_) {
      table_ = NewColumn::zeros(runtime_, layout_.table());
    }
    return *table_;
  }

  Runtime& runtime_;
  TileProgram program_;
  IndexLayout layout_;
  std::optional<NewColumn> table_;
  std::atomic<bool> has_duplicates_ = false;
};

const std::uint8_t* only_chunk(const Column& column) {
  return static_cast<const HostStorage&>(*column.storage).from(0).values;
}

}  // namespace

std::unique_ptr<IndexSink> open_index(Runtime& runtime,
                                      const Pipeline& pipeline,
                                      std::span<const ValueId> entry,
                                      const IndexLayout& layout) {
  return std::make_unique<Build>(runtime, pipeline, entry, layout);
}

void look_up(const Column& table,
             const IndexLayout& layout,
             const Tuning& tuning,
             Blocks keys,
             std::size_t count,
             std::uint8_t* out) {
  for_each_key(only_chunk(table), layout, tuning, keys, count,
               [out](const auto& records, std::size_t row, std::uint64_t key) {
                 store_element(out, row, records.find(key));
               });
}

void search(const Column& rising, Blocks keys, std::size_t count, std::uint8_t* out) {
  const auto* first = reinterpret_cast<const std::uint64_t*>(only_chunk(rising));
  const std::uint64_t last = rising.rows - 1;
  const Words words(keys);
  std::uint64_t found = 0;
  std::uint64_t known_key = ~std::uint64_t{0};
  for (std::size_t row = 0; row < count; ++row) {
    const std::uint64_t key = words[row];
    if (key == known_key + 1 && row != 0) {
      found += found < last && first[found] <= key ? 1 : 0;
    } else {
      // The entries rise by at least 1, so each answer bounds the next one.
      const bool follows = key >= known_key;
      const std::uint64_t high = follows ? found + std::min(key - known_key, last - found) : last;
      found = std::upper_bound(first + (follows ? found : 0), first + high, key) - first;
    }
    known_key = key;
    store_element(out, row, found);
  }
}

}  // namespace vc::cpu
