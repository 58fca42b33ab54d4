#include "core/string_set.h"

#include <array>
#include <bit>

#include "core/bitmap.h"
#include "core/type.h"

namespace vc {
namespace {

// The slots of keys that one thread has seen lately. A look there costs a few instructions, and has
// no branch that depends on the string.
template <std::size_t kWords>
class Recent {
 public:
  using Key = std::array<std::uint64_t, kWords>;

  struct Entry {
    [[nodiscard]] bool has(const Key& other) const {
      std::uint64_t differences = is_empty;
      for (std::size_t i = 0; i < kWords; ++i) {
        differences |= key[i] ^ other[i];
      }
      return differences == 0;
    }

    Key key{};
    std::uint32_t slot = 0;
    std::uint32_t is_empty = 1;
  };

  // The rows are those that it will serve.
  static std::vector<Entry> entries_for(std::uint64_t rows) {
    return std::vector<Entry>(std::bit_ceil(std::min<std::uint64_t>(rows, 1024)));
  }

  explicit Recent(std::span<Entry> entries) : entries_(entries.data()), last_(entries.size() - 1) {}

  [[nodiscard]] Entry& entry_of(const Key& key) const {
    std::uint64_t sum = 0;
    for (const std::uint64_t word : key) {
      sum = std::rotl(sum, 17) + word;
    }
    return entries_[(sum * 0x9FB21C651E98DF25 >> 54) & last_];
  }

 private:
  Entry* entries_;
  std::size_t last_;
};

using RecentViews = Recent<2>;
using RecentTexts = Recent<5>;
constexpr std::size_t kLongestRecent = 32;
constexpr std::uint64_t kRowsToLearn = 2048;

// Its size and its first 32 bytes, some of them twice, so that nothing past its end is read.
[[gnu::always_inline]] inline RecentTexts::Key key_of(std::string_view text) {
  const char* data = text.data();
  const std::size_t size = text.size();
  if (size >= 8) {
    const auto word = [&](std::size_t at) {
      return load_element<std::uint64_t>(data + std::min(at, size - 8), 0);
    };
    return {size, word(0), word(8), word(16), word(24)};
  }
  if (size >= 4) {
    return {size, load_element<std::uint32_t>(data, 0),
            load_element<std::uint32_t>(data + size - 4, 0)};
  }
  const auto byte = [&](std::size_t at) -> std::uint64_t {
    return size != 0 ? load_element<std::uint8_t>(data, at) : 0;
  };
  return {size, byte(0), byte(size / 2), byte(size - 1)};
}

// Its loops work on copies of its members, as the compiler must assume that a byte store changes
// those.
template <typename Slot>
class RangeFinder {
 public:
  RangeFinder(StringSet& set,
              const StringSource& source,
              StringSet::Added& added,
              std::uint8_t* out,
              std::uint64_t rows)
      : set_(set),
        source_(source),
        added_(added),
        out_(out),
        recent_texts_(RecentTexts::entries_for(rows)) {}

  void find_by_texts(std::uint64_t begin, std::uint64_t end) {
    for (std::uint64_t first = begin; first < end && !set_.is_overfull(); first += kStringRun) {
      const std::size_t count = std::min<std::uint64_t>(kStringRun, end - first);
      find_among(first, count, low_bits(count), [](std::size_t, std::uint32_t) {});
    }
  }

  // A view that was just seen needs no look at its string. Returns the row where the chunk ends.
  std::uint64_t find_by_views(std::uint64_t begin, std::uint64_t end) {
    using View = RecentViews::Key;
    const std::span<const std::uint8_t> views = source_.views(begin);
    end = std::min(end, begin + (views.size() / sizeof(View)));
    std::vector entries = RecentViews::entries_for(end - begin);
    const RecentViews recent(entries);
    for (std::uint64_t first = begin; first < end && !set_.is_overfull(); first += kStringRun) {
      const std::size_t count = std::min<std::uint64_t>(kStringRun, end - first);
      const std::uint8_t* run = views.data() + ((first - begin) * sizeof(View));
      std::uint8_t* out = out_ + (first * sizeof(Slot));
      std::uint64_t missed = 0;
      for (std::size_t i = count; i-- > 0;) {
        prefetch(run, (i * sizeof(View)) + kPrefetchBytes);
        const auto view = load_element<View>(run, i);
        const RecentViews::Entry& entry = recent.entry_of(view);
        missed = (2 * missed) + (entry.has(view) ? 0 : 1);
        store_element(out, i, static_cast<Slot>(entry.slot));
      }
      if (missed != 0) {
        find_among(first, count, missed, [=](std::size_t i, std::uint32_t slot) {
          const auto view = load_element<View>(run, i);
          // Long strings have equal views only if their producer stored them once.
          if (first - begin < kRowsToLearn || i == 0) {
            recent.entry_of(view) = {.key = view, .slot = slot, .is_empty = 0};
          }
        });
      }
    }
    return end;
  }

 private:
  // Stores the slots of a run's `wanted` rows, and tells `found` those that are not null.
  template <typename Found>
  void find_among(std::uint64_t first, std::size_t count, std::uint64_t wanted, Found found) {
    source_.read(first, {texts_.data(), count});
    std::uint8_t* out = out_ + (first * sizeof(Slot));
    for (std::size_t i = 0; source_.validity && i < count; ++i) {
      if (!get_bit(source_.validity.get(), first + i)) {
        store_element(out, i, Slot{});
        wanted &= ~(std::uint64_t{1} << i);
      }
    }
    const RecentTexts recent(recent_texts_);
    for (; wanted != 0; wanted &= wanted - 1) {
      const auto i = static_cast<std::size_t>(std::countr_zero(wanted));
      const std::string_view text = texts_[i];
      prefetch(reinterpret_cast<const std::uint8_t*>(text.data()), kPrefetchBytes);
      const RecentTexts::Key key = key_of(text);
      RecentTexts::Entry& entry = recent.entry_of(key);
      if (!entry.has(key) || text.size() > kLongestRecent) [[unlikely]] {
        entry = {.key = key, .slot = set_.slot_of(text, added_), .is_empty = 0};
      }
      store_element(out, i, static_cast<Slot>(entry.slot));
      found(i, entry.slot);
    }
  }

  StringSet& set_;
  const StringSource& source_;
  StringSet::Added& added_;
  std::uint8_t* out_;
  std::vector<RecentTexts::Entry> recent_texts_;
  std::array<std::string_view, kStringRun> texts_;
};

}  // namespace

StringSet::StringSet(std::uint64_t most)
    : most_(most), slots_(std::bit_ceil(std::max<std::uint64_t>(2 * most, 1))) {}

std::uint32_t StringSet::slot_of(std::string_view text, Added& added) {
  for (std::size_t probe = std::hash<std::string_view>()(text); !is_overfull(); ++probe) {
    const auto slot = static_cast<std::uint32_t>(probe & (slots_.size() - 1));
    const std::string_view* known = slots_[slot].load(std::memory_order_acquire);
    if (known == nullptr) {
      if (slots_[slot].compare_exchange_strong(known, &added.emplace_back(text, slot).first)) {
        ++size_;
        return slot;
      }
      added.pop_back();
    }
    if (*known == text) {
      return slot;
    }
  }
  return 0;
}

void StringSet::find(const StringSource& source,
                     std::uint64_t begin,
                     std::uint64_t end,
                     Added& added,
                     const HostBuffer& out,
                     unsigned width) {
  if (is_overfull()) {
    return;
  }
  with_unsigned(width, [&]<typename Slot>(Slot) {
    RangeFinder<Slot> finder(*this, source, added, out.get(), end - begin);
    while (source.views && begin < end) {
      begin = finder.find_by_views(begin, end);
    }
    finder.find_by_texts(begin, end);
  });
}

}  // namespace vc
