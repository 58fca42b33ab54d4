#include "ops/index_layout.h"

#include <fmt/format.h>

#include <bit>

namespace vc {
namespace {

// An array needs one read a key and no comparison, and keys in order read it in order.
constexpr std::uint64_t kArraysLeeway = 4;
constexpr std::uint64_t kNegligibleBytes = 64 << 10;

unsigned bytes_for(std::uint64_t codes, const Tuning& tuning) {
  return codes <= kMostNarrowCodes && tuning.wide_rows == 0 ? 4U : 8U;
}

}  // namespace

IndexLayout IndexLayout::array(std::uint64_t keys,
                               std::optional<std::uint64_t> most_value,
                               const Tuning& tuning) {
  return {.keys = keys,
          .most_value = most_value.value_or(0),
          .slots = keys,
          .value_bytes = most_value ? bytes_for(*most_value + 1, tuning) : 0};
}

IndexLayout IndexLayout::chosen(std::uint64_t keys,
                                std::optional<std::uint64_t> most_value,
                                std::uint64_t rows,
                                const Tuning& tuning) {
  const IndexLayout array = IndexLayout::array(keys, most_value, tuning);
  IndexLayout hashed = array;
  hashed.key_bytes = bytes_for(keys, tuning);
  hashed.slots = round_up((30 * std::min(rows, keys) / 10) + 1, 8);
  if (tuning.join_strategy != 0) {
    const bool is_forced = static_cast<Strategy>(tuning.join_strategy) == Strategy::Array;
    return is_forced && keys <= kMostForcedSlots ? array : hashed;
  }
  return keys <= kMaxRows && array.bytes() <= (kArraysLeeway * hashed.bytes()) + kNegligibleBytes
             ? array
             : hashed;
}

unsigned IndexLayout::record_bytes() const {
  return key_bytes + value_bytes == 0 ? 0 : std::bit_ceil(key_bytes + value_bytes);
}

std::uint64_t IndexLayout::bytes() const {
  return round_up(buffer_bytes(record_bytes(), slots), sizeof(std::uint64_t));
}

Column IndexLayout::table() const {
  return {.type = Type::UInt64,
          .rows = bytes() / sizeof(std::uint64_t),
          .statistics = {.range = full_range(Type::UInt64), .may_have_nulls = false}};
}

std::string IndexLayout::to_string() const {
  if (record_bytes() == 0) {
    return fmt::format("a bitmap of {} keys", slots);
  }
  return fmt::format("{} of {} slots of {} bytes", is_hashed() ? "a hash table" : "an array", slots,
                     record_bytes());
}

}  // namespace vc
