#include "cpu/bytes.h"

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/host_column.h"
#include "cpu/matcher.h"
#include "ops/hash.h"

namespace vc::cpu {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Bytes = std::span<const std::uint8_t>;

// Strings are short, so the baseline's vectors do as well as wider ones.
constexpr hn::CappedTag<std::uint8_t, 16> kVector;
constexpr std::size_t kLanes = hn::MaxLanes(kVector);

Bytes all_of(const Column& column) {
  if (column.rows == 0) {
    return {};
  }
  const Chunk chunk = static_cast<const HostStorage&>(*column.storage).from(0);
  return {chunk.values + chunk.offset, chunk.rows};
}

Bytes part_of(Bytes all, std::uint64_t begin, std::uint64_t size) {
  const Bytes rest = all.subspan(std::min<std::uint64_t>(begin, all.size()));
  return rest.first(std::min<std::uint64_t>(size, rest.size()));
}

// For a block of rows, unless their strings seem to lie in order.
void prefetch_scattered(Bytes all,
                        Words begins,
                        Words sizes,
                        std::size_t first,
                        std::size_t count) {
  const auto rises = [&](std::size_t row) {
    return begins[first + row] <= begins[first + row + 1];
  };
  if (first + kBlock > count || std::ranges::all_of(std::array{0, 12, 24, 36, 48}, rises)) {
    return;
  }
  for (std::size_t row = first; row < first + kBlock; ++row) {
    prefetch(all.data(), begins[row]);
    prefetch(all.data(), begins[row] + sizes[row]);
  }
}

bool starts_char(std::uint8_t byte) {
  return (byte & 0xC0) != 0x80;
}

// Eight bytes, with zeros past the end. Two loads that overlap are quicker than a loop.
[[gnu::always_inline]] inline std::uint64_t first_word(Bytes text) {
  const std::size_t size = text.size();
  const std::uint8_t* data = text.data();
  if (size >= 8) {
    return load_element<std::uint64_t>(data, 0);
  }
  if (size >= 4) {
    return load_element<std::uint32_t>(data, 0) |
           std::uint64_t{load_element<std::uint32_t>(data + size - 4, 0)} << (8 * (size - 4));
  }
  const auto placed = [&](std::size_t at) { return std::uint64_t{data[at]} << (8 * at); };
  return size == 0 ? 0 : placed(0) | placed(size / 2) | placed(size - 1);
}

// Reading on past the text spares a branch on its size, which is hard to predict.
std::uint64_t first_bytes(Bytes text, Bytes heap) {
  const std::size_t size = std::min<std::size_t>(text.size(), 8);
  const std::uint64_t word = first_word({text.data(), heap.data() + heap.size()});
  const std::uint64_t dropped = ~std::uint64_t{0} >> (8 * std::min<std::size_t>(size, 7));
  return (__builtin_bswap64(word) & ~dropped) | size;
}

std::uint64_t hash_bytes(Bytes text, std::uint64_t seed) {
  std::uint64_t hash = mix(seed + text.size());
  for (; text.size() >= 8; text = text.subspan(8)) {
    hash = mix(hash ^ load_element<std::uint64_t>(text.data(), 0));
  }
  return text.empty() ? hash : mix(hash ^ first_word(text));
}

std::uint64_t count_chars(Bytes text, std::uint64_t /*unused*/) {
  if (text.size() >= kLanes) {
    auto all = hn::LoadU(kVector, &text[text.size() - kLanes]);
    for (std::size_t done = 0; done + kLanes < text.size(); done += kLanes) {
      all = hn::Or(all, hn::LoadU(kVector, &text[done]));
    }
    if (hn::AllFalse(kVector, hn::TestBit(all, hn::Set(kVector, 0x80)))) {
      return text.size();
    }
  } else if (((first_word(text) | first_word(text.last(text.size() / 2))) & 0x8080808080808080) ==
             0) {
    return text.size();
  }
  return std::ranges::count_if(text, starts_char);
}

std::uint64_t find_char(Bytes text, std::uint64_t number) {
  return std::ranges::find_if(
             text, [&](std::uint8_t byte) { return starts_char(byte) && number-- == 0; }) -
         text.begin();
}

[[gnu::always_inline]] inline std::uint64_t common_prefix(Bytes text, Bytes other) {
  const std::size_t size = std::min(text.size(), other.size());
  // The last vector overlaps the one before it.
  for (std::size_t next = 0; size >= kLanes; next += kLanes) {
    const std::size_t at = std::min(next, size - kLanes);
    const std::ptrdiff_t lane = hn::FindFirstTrue(
        kVector, hn::Ne(hn::LoadU(kVector, &text[at]), hn::LoadU(kVector, &other[at])));
    if (lane >= 0 || at == size - kLanes) {
      return lane >= 0 ? at + lane : size;
    }
  }
  for (std::size_t done = 0; done < size; done += 8) {
    const std::uint64_t differences =
        first_word(text.subspan(done, size - done)) ^ first_word(other.subspan(done, size - done));
    if (differences != 0) {
      return done + (std::countr_zero(differences) / 8);
    }
  }
  return size;
}

std::uint64_t read_digits(Bytes text, std::uint64_t /*unused*/) {
  return std::accumulate(
      text.begin(), text.end(), std::uint64_t{0}, [](std::uint64_t number, std::uint8_t byte) {
        return byte >= '0' && byte <= '9' ? (10 * number) + (byte - '0') : number;
      });
}

// A type for each function, so that each gets a loop of its own.
template <auto kFunction>
struct Inlined {
  std::uint64_t operator()(Bytes text, std::uint64_t third) const { return kFunction(text, third); }
};

}  // namespace

void compute_bytes(Function function,
                   const ByteInputs& inputs,
                   std::span<const Blocks, 3> operands,
                   Blocks live,
                   std::size_t count,
                   std::uint8_t* out) {
  const Bytes others = all_of(inputs.others);
  const auto for_each_row = [&](const auto& compute) {
    const Bytes all = all_of(inputs.bytes);
    const Words begins(operands[0]);
    const Words sizes(operands[1]);
    const Words thirds(operands[2]);
    std::memset(out, 0, 8 * count);
    for (std::size_t first = 0; first < count; first += kBlock) {
      prefetch_scattered(all, begins, sizes, first + kBlock, count);
      if (function == Function::CommonPrefix) {
        prefetch_scattered(others, thirds, sizes, first + kBlock, count);
      }
      for (std::uint64_t left = live.word(first / kBlock); left != 0; left &= left - 1) {
        const std::size_t row = first + std::countr_zero(left);
        prefetch(all.data(), begins[row] + kPrefetchBytes);
        store_element<std::uint64_t>(out, row,
                                     compute(part_of(all, begins[row], sizes[row]), thirds[row]));
      }
    }
  };
  switch (function) {
    case Function::FirstBytes:
      return for_each_row([heap = all_of(inputs.bytes)](Bytes text, std::uint64_t) {
        return first_bytes(text, heap);
      });
    case Function::HashBytes:
      return for_each_row(Inlined<hash_bytes>());
    case Function::CountChars:
      return for_each_row(Inlined<count_chars>());
    case Function::FindChar:
      return for_each_row(Inlined<find_char>());
    case Function::CommonPrefix:
      return for_each_row([others](Bytes text, std::uint64_t other) {
        prefetch(others.data(), other + kPrefetchBytes);
        return common_prefix(text, part_of(others, other, text.size()));
      });
    case Function::RunAutomaton: {
      Matcher matcher(all_of(inputs.bytes), inputs.table);
      return for_each_row(
          [&](Bytes text, std::uint64_t state) { return matcher.run(text, state); });
    }
    default:
      return for_each_row(Inlined<read_digits>());
  }
}

}  // namespace vc::cpu
