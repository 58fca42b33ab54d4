// The rows are cut into a part for each thread. Each part fills a table of its own, and the tables
// are merged in order, so a float sum has the same bits on every run with as many threads. Rows
// that come in the order of their slots share one table instead.
#include "cpu/group.h"

#include <algorithm>

#include "cpu/claim.h"
#include "cpu/resident.h"
#include "cpu/tile_runner.h"

namespace vc::cpu {
namespace {

// Calls `visit` with the function that brings a value into a cell of that kind.
template <typename Visit>
void with_update(const Cell& cell, const Visit& visit) {
  const auto integers = [&]<typename T>(T) {
    if (cell.kind == CellKind::Max) {
      visit(T{}, [](T total, T value) { return std::max(total, value); });
    } else {
      visit(T{}, std::plus<T>());
    }
  };
  if (cell.kind == CellKind::AddFloat) {
    visit(double{}, std::plus<double>());
  } else if (cell.bytes == 4) {
    integers(std::uint32_t{});
  } else {
    integers(std::uint64_t{});
  }
}

// A cell, and its value for each row, `step` bytes after that for the row before.
struct Feed {
  unsigned offset = 0;
  const std::uint8_t* values = nullptr;
  std::size_t step = 0;
};

// Row i goes to record `records[i]`. With few groups an update waits for the one before it, so
// several cells of one kind wait together.
template <std::size_t Count>
void update_alike(const Cell& like,
                  std::array<Feed, Count> feeds,
                  std::span<std::uint8_t* const> records,
                  bool prefetches) {
  with_update(like, [=]<typename T>(T, auto update) {
    const std::array<Feed, Count> own = feeds;  // A copy, which no store can change.
    const std::size_t prefetched =
        prefetches && records.size() > kPrefetchRows ? records.size() - kPrefetchRows : 0;
    std::uint8_t* const* next = records.data();
    for (std::size_t i = 0, count = records.size(); i < count; ++i) {
      if (i < prefetched) {
        prefetch(next[i + kPrefetchRows], 0);
      }
      std::uint8_t* record = next[i];
#pragma GCC unroll 3
      for (const auto& [offset, values, step] : own) {
        store_element<T>(
            record + offset, 0,
            update(load_element<T>(record + offset, 0), load_element<T>(values + (i * step), 0)));
      }
    }
  });
}

template <typename FeedOf>
void update_cells(std::span<const Cell> cells,
                  std::span<std::uint8_t* const> records,
                  bool prefetches,
                  const FeedOf& feed_of) {
  for (std::size_t i = 0; i < cells.size(); prefetches = false) {
    const Cell& like = cells[i];
    const auto is_alike = [&](std::size_t other) {
      return other < cells.size() && cells[other].kind == like.kind &&
             cells[other].bytes == like.bytes;
    };
    if (is_alike(i + 1) && is_alike(i + 2)) {
      update_alike<3>(like, {feed_of(i), feed_of(i + 1), feed_of(i + 2)}, records, prefetches);
      i += 3;
    } else if (is_alike(i + 1)) {
      update_alike<2>(like, {feed_of(i), feed_of(i + 1)}, records, prefetches);
      i += 2;
    } else {
      update_alike<1>(like, {feed_of(i)}, records, prefetches);
      ++i;
    }
  }
}

// Sends the rows that are not live to a record that nothing reads.
void divert_dead_rows(const TileRunner& runner,
                      std::span<std::uint8_t*> records,
                      std::uint8_t* bin) {
  for (std::size_t first = 0; first < records.size(); first += kBlock) {
    for (std::uint64_t dead =
             ~runner.live().word(first / kBlock) & low_bits(records.size() - first);
         dead != 0; dead &= dead - 1) {
      records[first + std::countr_zero(dead)] = bin;
    }
  }
}

// Finds and updates the records of one table.
class Table {
 public:
  Table(std::uint8_t* data, const GroupLayout& layout, const Tuning& tuning)
      : data_(data),
        layout_(layout),
        bytes_(sizeof(std::uint64_t) * layout.record_words),
        homes_(layout.slots, tuning),
        prefetches_(layout.slots * bytes_ > kCachedBytes && !layout.keys_rise) {}

  // Gives each row's record, or false if one finds no room. `key(row, word)` is the stored word.
  template <typename Key>
  [[nodiscard]] bool find_records(std::span<std::uint8_t*> records, Key key) const {
    return layout_.keys.size() == 1 ? probe(records, key, std::integral_constant<std::size_t, 1>())
                                    : probe(records, key, layout_.keys.size());
  }

  [[nodiscard]] std::uint8_t* record(std::uint64_t slot) const { return data_ + (slot * bytes_); }
  [[nodiscard]] std::size_t record_bytes() const { return bytes_; }
  // Whether the first cell's update should, because no search has brought the records in.
  [[nodiscard]] bool prefetches_cells() const { return prefetches_ && !layout_.is_hashed; }

 private:
  template <typename Key, typename Count>
  [[nodiscard]] bool probe(std::span<std::uint8_t*> records, Key key, Count words) const {
    const Table table = *this;  // A copy, which no store can change.
    const std::uint8_t* end = record(layout_.slots);
    const std::uint64_t most_probes = layout_.most_probes;
    for (std::size_t row = 0; row < records.size(); ++row) {
      std::uint64_t hash = 0;
      for (std::size_t word = 0; word < words; ++word) {
        hash = mix(hash + key(row, word));
      }
      records[row] = table.record(table.homes_.of(hash));
    }
    for (std::size_t row = 0; row < records.size(); ++row) {
      if (table.prefetches_ && row + kPrefetchRows < records.size()) {
        prefetch(records[row + kPrefetchRows], 0);
      }
      const auto takes_key = [&](std::uint8_t* record) {
        std::size_t word = 0;
        while (word < words && claim(reinterpret_cast<std::uint64_t*>(record)[word],
                                     key(row, word)) != Claim::Taken) {
          ++word;
        }
        return word == words;
      };
      std::uint8_t* record = records[row];
      for (std::uint64_t probes = 1; !takes_key(record); ++probes) {
        if (probes == most_probes) {
          return false;
        }
        record = record + table.bytes_ == end ? table.data_ : record + table.bytes_;
      }
      records[row] = record;
    }
    return true;
  }

  std::uint8_t* data_;
  const GroupLayout& layout_;
  std::size_t bytes_;
  Homes homes_;
  bool prefetches_;
};

class Group final : public GroupSink {
 public:
  Group(Runtime& runtime, const Pipeline& pipeline, const GroupLayout& layout)
      : runtime_(runtime), layout_(layout), program_(pipeline, layout.values()) {}

  void consume(const Batch& batch) override {
    const Rows all{.begin = batch.begin, .end = batch.end};
    // A table of its own is worth a part's while only if it has as many rows to add.
    const std::uint64_t fewest_rows =
        std::max(runtime_.tuning.task_rows, layout_.keys_rise ? 0 : layout_.slots / 4);
    const std::uint64_t part_rows =
        round_up(std::max(ceil_div(all.size(), runtime_.threads.size()), fewest_rows), kBlock);
    const std::uint64_t parts = all.pieces(part_rows);
    allocate(layout_.keys_rise ? 1 : parts);
    // A part's first slot may be the last of the part before it, so it gets a record of its own.
    std::vector<std::uint64_t> spare(parts * layout_.record_words);
    std::vector<std::uint8_t*> firsts(layout_.keys_rise ? parts : 0);
    Failures failures;
    runtime_.threads.for_each(parts, [&](std::uint64_t part) {
      const Table table = table_of(layout_.keys_rise ? 0 : part);
      TileRunner runner(runtime_, program_, batch.inputs, failures,
                        {.most_rows = part_rows, .packs = layout_.is_hashed || layout_.keys_rise});
      std::vector<std::uint8_t*> records;
      std::array<std::uint8_t, sizeof(std::uint64_t) * kMaxCells> bin{};
      runner.for_each_tile(all.piece(part, part_rows), [&](std::size_t rows) {
        records.resize(rows);
        if (!find_records(table, runner, records)) {
          return;
        }
        if (layout_.keys_rise) {
          firsts[part] = firsts[part] != nullptr ? firsts[part] : records[0];
          std::ranges::replace(
              records, firsts[part],
              reinterpret_cast<std::uint8_t*>(&spare[part * layout_.record_words]));
        }
        divert_dead_rows(runner, records, bin.data());
        add_rows(runner, records, table.prefetches_cells());
      });
    });
    failures.throw_first();
    for (std::size_t part = 0; part < firsts.size(); ++part) {
      merge_records({&firsts[part], firsts[part] != nullptr ? 1U : 0U},
                    reinterpret_cast<const std::uint8_t*>(&spare[part * layout_.record_words]));
    }
  }

  std::optional<Column> finish() override {
    allocate(1);
    if (layout_.is_hashed) {
      for (std::size_t part = 1; part < tables_.size() && !is_full_; ++part) {
        runtime_.for_each_task({.end = layout_.slots},
                               [&](const Rows& slots) { merge_hashed(part, slots); });
      }
    } else if (tables_.size() > 1) {
      runtime_.for_each_task({.end = layout_.slots},
                             [&](const Rows& slots) { merge_arrays(slots); });
    }
    return is_full_ ? std::nullopt : std::optional(tables_[0].column(layout_.table().rows));
  }

  std::string code(const Batch& /*batch*/) override { return program_.to_string(); }

 private:
  // Records that are merged together while they are in the first-level cache.
  static constexpr std::uint64_t kMergedSlots = 512;

  void allocate(std::size_t tables) {
    while (tables_.size() < tables) {
      tables_.push_back(NewColumn::zeros(runtime_, layout_.table()));
    }
  }

  [[nodiscard]] Table table_of(std::size_t part) const {
    return {tables_[part].values(), layout_, runtime_.tuning};
  }

  bool find_records(const Table& table,
                    const TileRunner& runner,
                    std::span<std::uint8_t*> records) {
    const Words first(runner[program_.results[0].values]);
    if (!layout_.is_hashed) {
      // A row that is not live, or has failed a check, may have any key.
      std::ranges::generate(
          records, [table, first, last = layout_.slots - 1, row = std::size_t{0}]() mutable {
            return table.record(std::min(first[row++], last));
          });
      return true;
    }
    const auto key = [&runner, first, results = program_.results.data()](std::size_t row,
                                                                         std::size_t word) {
      return (word == 0 ? first : Words(runner[results[word].values]))[row] + 1;
    };
    if (!is_full_ && !table.find_records(records, key)) {
      is_full_ = true;
    }
    return !is_full_;
  }

  void add_rows(const TileRunner& runner,
                std::span<std::uint8_t* const> records,
                bool prefetches) const {
    update_cells(layout_.cells, records, prefetches, [&](std::size_t i) {
      const Blocks values = runner[program_.results[layout_.keys.size() + i].values];
      return Feed{layout_.cells[i].offset, values.data,
                  values.stride == 0 ? 0 : layout_.cells[i].bytes};
    });
  }

  // The sources lie one after another.
  void merge_records(std::span<std::uint8_t* const> targets, const std::uint8_t* sources) const {
    update_cells(layout_.cells, targets, false, [&](std::size_t i) {
      const unsigned offset = layout_.cells[i].offset;
      return Feed{offset, sources + offset, sizeof(std::uint64_t) * layout_.record_words};
    });
  }

  void merge_arrays(const Rows& slots) const {
    std::vector<std::uint8_t*> targets;
    for (std::uint64_t i = 0; i < slots.pieces(kMergedSlots); ++i) {
      const Rows piece = slots.piece(i, kMergedSlots);
      targets.resize(piece.size());
      std::ranges::generate(targets, [table = table_of(0), slot = piece.begin]() mutable {
        return table.record(slot++);
      });
      for (std::size_t part = 1; part < tables_.size(); ++part) {
        merge_records(targets, table_of(part).record(piece.begin));
      }
    }
  }

  // The keys of one table differ, so threads that merge its slots never meet in a record's cells.
  void merge_hashed(std::size_t part, const Rows& slots) {
    const Table source = table_of(part);
    const std::size_t words = layout_.record_words;
    std::vector<std::uint64_t> used(kMergedSlots * words);
    std::vector<std::uint8_t*> targets;
    for (std::uint64_t i = 0; i < slots.pieces(kMergedSlots) && !is_full_; ++i) {
      const Rows piece = slots.piece(i, kMergedSlots);
      std::size_t count = 0;
      for (std::uint64_t slot = piece.begin; slot < piece.end; ++slot) {
        const auto* record = reinterpret_cast<const std::uint64_t*>(source.record(slot));
        for (std::size_t word = 0; word < words; ++word) {
          used[(count * words) + word] = record[word];
        }
        count += record[0] != 0 ? 1 : 0;
      }
      targets.resize(count);
      const auto key = [keys = used.data(), words](std::size_t row, std::size_t word) {
        return keys[(row * words) + word];
      };
      if (table_of(0).find_records(targets, key)) {
        merge_records(targets, reinterpret_cast<const std::uint8_t*>(used.data()));
      } else {
        is_full_ = true;
      }
    }
  }

  Runtime& runtime_;
  const GroupLayout& layout_;
  TileProgram program_;
  std::vector<NewColumn> tables_;
  std::atomic<bool> is_full_ = false;
};

}  // namespace

GroupAbilities group_abilities(const Runtime& runtime) {
  return {.adds_floats = true,
          .has_wide_max = true,
          .tables = runtime.threads.size(),
          .rows_a_hashed_group = std::max(runtime.threads.size(), 4U)};
}

std::unique_ptr<GroupSink> open_group(Runtime& runtime,
                                      const Pipeline& pipeline,
                                      const GroupLayout& layout) {
  return std::make_unique<Group>(runtime, pipeline, layout);
}

}  // namespace vc::cpu
