#include "core/string_encoder.h"

#include <hwy/contrib/sort/vqsort.h>

#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>
#include <unordered_set>

#include "core/error.h"
#include "core/host_column.h"
#include "core/string_set.h"

namespace vc {
namespace {

// Sorting more distinct strings than this would make an import slow.
constexpr std::uint64_t kMostDistinct = 1 << 21;
constexpr std::uint64_t kRowsADistinct = 8;
constexpr std::uint64_t kMostInDictionary = 1 << 30;
template <typename Slot>
constexpr std::uint64_t kMostIn = std::uint64_t{1} << ((8 * sizeof(Slot)) - 1);

// Calls `visit(row, string)` for rows [begin, end).
template <typename Visit>
void visit_strings(const StringSource& source,
                   std::uint64_t begin,
                   std::uint64_t end,
                   const Visit& visit) {
  std::array<std::string_view, kStringRun> run;
  for (std::uint64_t first = begin; first < end; first += run.size()) {
    const std::size_t count = std::min<std::uint64_t>(run.size(), end - first);
    source.read(first, {run.data(), count});
    for (std::size_t i = 0; i < count; ++i) {
      visit(first + i, run[i]);
    }
  }
}

template <typename Code>
Column codes_of(const StringSource& source,
                StringsPtr strings,
                ThreadPool& threads,
                const Code& code_at,
                HostBuffer codes = nullptr) {
  const Type type = code_type(strings->count());
  codes = codes ? codes : allocate_host_buffer(source.rows * byte_width(type));
  threads.for_each_range(source.rows, [&](std::uint64_t begin, std::uint64_t end) {
    with_unsigned(byte_width(type), [&]<typename T>(T) {
      const Code own = code_at;
      std::uint8_t* out = codes.get();
      for (std::uint64_t row = begin, stop = end; row < stop; ++row) {
        store_element(out, row, static_cast<T>(own(row)));
      }
    });
  });
  Column column = make_host_column(type, source.rows, codes, source.validity);
  column.statistics.range = {.min = 0, .max = strings->count() - 1};
  column.strings = std::move(strings);
  return column;
}

using Distinct = StringSet::Added::value_type;

// By the eight bytes after those that all share, as a number. Strings that tie are sorted again.
void sort_distinct(std::span<Distinct> strings) {
  constexpr std::size_t kMostCompared = 64;
  if (strings.size() <= kMostCompared) {
    std::ranges::sort(strings);
    return;
  }
  std::string_view shared = strings[0].first;
  for (const Distinct& each : strings) {
    shared = {shared.begin(), std::ranges::mismatch(shared, each.first).in1};
  }
  std::vector<hwy::K64V64> heads(strings.size());
  for (std::size_t i = 0; i < heads.size(); ++i) {
    std::array<char, 8> bytes{};
    strings[i].first.copy(bytes.data(), bytes.size(), shared.size());
    heads[i] = {.value = i, .key = __builtin_bswap64(std::bit_cast<std::uint64_t>(bytes))};
  }
  hwy::VQSort(heads.data(), heads.size(), hwy::SortAscending());
  const std::vector<Distinct> unsorted(strings.begin(), strings.end());
  for (std::size_t begin = 0, end = 0; begin < heads.size(); begin = end) {
    for (; end < heads.size() && heads[end].key == heads[begin].key; ++end) {
      strings[end] = unsorted[heads[end].value];
    }
    // Only halving bounds the depth.
    const std::span tied = strings.subspan(begin, end - begin);
    if (tied.size() > strings.size() / 2) {
      std::ranges::sort(tied);
    } else {
      sort_distinct(tied);
    }
  }
}

// Gives nothing if there are more distinct strings than `most`, or than half the values of a Slot.
template <typename Slot>
std::optional<Column> encode_through(const StringSource& source,
                                     std::uint64_t most,
                                     ThreadPool& threads) {
  StringSet set(std::min({most, source.rows, kMostIn<Slot>}));
  const HostBuffer slots = allocate_host_buffer(source.rows * sizeof(Slot));
  std::vector<StringSet::Added> added(ceil_div(source.rows, ThreadPool::kRangeSize));
  threads.for_each_range(source.rows, [&](std::uint64_t begin, std::uint64_t end) {
    set.find(source, begin, end, added[begin / ThreadPool::kRangeSize], slots, sizeof(Slot));
  });
  if (set.is_overfull()) {
    return std::nullopt;
  }
  std::vector<Distinct> distinct;
  for (const StringSet::Added& own : added) {
    distinct.insert(distinct.end(), own.begin(), own.end());
  }
  sort_distinct(distinct);
  std::vector<std::string_view> sorted;
  std::vector<std::uint32_t> codes(set.slots());
  for (const auto& [text, slot] : distinct) {
    codes[slot] = static_cast<std::uint32_t>(sorted.size());
    sorted.push_back(text);
  }
  const bool is_as_wide =
      byte_width(code_type(std::max<std::size_t>(sorted.size(), 1))) == sizeof(Slot);
  return codes_of(
      source, make_sorted_strings(sorted), threads,
      [by_slot = codes.data(), found = slots.get()](std::uint64_t row) {
        return by_slot[load_element<Slot>(found, row)];
      },
      is_as_wide ? slots : nullptr);
}

// Among `most` equally frequent strings, this sample would have about 128 repeats.
bool may_have_at_most(const StringSource& source, std::uint64_t most) {
  const auto samples = static_cast<std::uint64_t>(8 * std::sqrt(most));
  if (source.rows <= std::max(most, samples)) {
    return true;
  }
  std::mt19937_64 random(source.rows);
  std::unordered_set<std::string_view> seen;
  const std::uint64_t spacing = source.rows / samples;
  // In pairs of neighbours, which is where sorted data repeats.
  for (std::uint64_t i = 0; i < samples; ++i) {
    const std::uint64_t row = (i * spacing) + (random() % spacing);
    visit_strings(source, row, std::min(row + 2, source.rows),
                  [&](std::uint64_t, std::string_view text) { seen.insert(text); });
  }
  return seen.size() + 64 < 2 * samples;
}

// A set that is too small soon shows it, and the smallest moves the fewest bytes. The larger ones
// are tried only if `may_fit`.
std::optional<Column> encode_at_most(const StringSource& source,
                                     std::uint64_t most,
                                     ThreadPool& threads,
                                     const std::function<bool()>& may_fit) {
  std::optional<Column> column = encode_through<std::uint8_t>(source, most, threads);
  if (column || most <= kMostIn<std::uint8_t> || !may_fit()) {
    return column;
  }
  column = encode_through<std::uint16_t>(source, most, threads);
  return column || most <= kMostIn<std::uint16_t>
             ? column
             : encode_through<std::uint32_t>(source, most, threads);
}

// Names and identifiers often do. They are then a dictionary as they stand.
bool rise_strictly(const HostStrings& strings, ThreadPool& threads) {
  std::atomic<bool> rises = true;
  threads.for_each_range(strings.count - 1, [&](std::uint64_t begin, std::uint64_t end) {
    for (std::uint64_t code = begin; code < end && rises; ++code) {
      if (strings[code] >= strings[code + 1]) {
        rises = false;
      }
    }
  });
  return rises;
}

}  // namespace

Column encode_distinct(const StringSource& source, ThreadPool& threads) {
  if (source.rows > kMostInDictionary) {
    fail(ErrorKind::Unsupported, "a column's dictionaries may have at most 2^30 values");
  }
  return encode_at_most(source, source.rows, threads, [] { return true; }).value();
}

Column encode_strings(const StringSource& source, std::uint64_t few, ThreadPool& threads) {
  const std::uint64_t most = std::max(few, std::min(source.rows / kRowsADistinct, kMostDistinct));
  if (source.rows == 0 || few != 0) {
    if (std::optional<Column> encoded =
            encode_at_most(source, most, threads, [&] { return may_have_at_most(source, most); })) {
      return *encoded;
    }
  }
  auto [host, longest] = pack_strings(source, threads);
  const bool is_sorted = few != 0 && host.count <= kMostDistinct && rise_strictly(host, threads);
  return codes_of(source, make_strings(std::move(host), longest, is_sorted), threads,
                  std::identity());
}

std::pair<HostStrings, std::uint64_t> pack_strings(const StringSource& source,
                                                   ThreadPool& threads) {
  std::vector<std::uint64_t> starts(ceil_div(source.rows, ThreadPool::kRangeSize) + 1);
  std::vector<std::uint64_t> longest(starts.size());
  threads.for_each_range(source.rows, [&](std::uint64_t begin, std::uint64_t end) {
    std::uint64_t size = 0;
    std::uint64_t most = 0;
    visit_strings(source, begin, end, [&](std::uint64_t, std::string_view text) {
      size += text.size();
      most = std::max<std::uint64_t>(most, text.size());
    });
    starts[(begin / ThreadPool::kRangeSize) + 1] = size;
    longest[begin / ThreadPool::kRangeSize] = most;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  HostStrings host{.count = source.rows,
                   .size = starts.back(),
                   .bytes = allocate_host_buffer(starts.back()),
                   .begins = allocate_host_buffer(8 * (source.rows + 1))};
  host.ends = HostBuffer(host.begins, host.begins.get() + 8);
  store_element(host.begins.get(), 0, std::uint64_t{0});
  threads.for_each_range(source.rows, [&](std::uint64_t begin, std::uint64_t end) {
    std::uint64_t position = starts[begin / ThreadPool::kRangeSize];
    visit_strings(source, begin, end, [&](std::uint64_t row, std::string_view text) {
      text.copy(reinterpret_cast<char*>(host.bytes.get()) + position, text.size());
      store_element(host.ends.get(), row, position += text.size());
    });
  });
  return {std::move(host), std::ranges::max(longest)};
}

}  // namespace vc
