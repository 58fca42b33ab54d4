#include "gpu/group_front.h"

#include <bit>

namespace vc::gpu {
namespace {

// Copies and a cache take no more than this, so that several workgroups share a processor.
constexpr std::uint64_t kModestBytes = 16 << 10;
constexpr std::uint64_t kMostCached = 1024;
constexpr std::uint64_t kLanes = 32;
// What imitating subgroups takes.
constexpr std::uint64_t kImitationBytes = 2048;

std::uint32_t words_of(const Cell& cell, const Range& input) {
  if (cell.kind == CellKind::Any) {
    return 0;
  }
  const Int128 rows = GroupFront::kMostRows;
  const bool is_small =
      cell.kind == CellKind::Add &&
      full_range(Type::Int32).contains(Range{.min = input.min * rows, .max = input.max * rows});
  return is_small ? 1 : cell.bytes / 4;
}

}  // namespace

GroupFront::GroupFront(const Program& program,
                       const GroupLayout& layout,
                       const vulkan::PhysicalDevice& device,
                       const Tuning& tuning) {
  for (const Cell& cell : layout.cells) {
    const std::uint32_t words = words_of(cell, program[cell.input].range);
    const bool is_wide_max = cell.kind == CellKind::Max && words == 2;
    std::uint32_t& others = is_wide_max ? maxima_ : words_;
    std::uint32_t& count = words == 0 ? flags_ : others;
    cells_.push_back({.kind = static_cast<std::uint32_t>(cell.kind),
                      .bytes = cell.bytes,
                      .offset = cell.offset,
                      .words = words,
                      .place = count});
    count += &count == &words_ ? words : 1;
  }
  const std::uint64_t entry_bits = std::max((32 * words_) + (64 * maxima_) + flags_, 1U);
  const std::uint64_t room =
      tuning.shared_bytes - (device.features.subgroups ? 0 : kImitationBytes);
  // Rounded, so that few kernels serve all counts.
  const std::uint64_t slots = std::max<std::uint64_t>(layout.slots, 1);
  entries_ = round_up(slots, std::max<std::uint64_t>(std::bit_ceil(slots) / 4, 4));
  entries_ = entries_ * entry_bits <= 8 * room ? entries_ : round_up(slots, kLanes);
  is_cache_ = round_up(entries_, kLanes) * entry_bits > 8 * room;
  if (!is_cache_) {
    copies_ = std::clamp<std::uint64_t>(
        std::bit_floor(8 * std::min(kModestBytes, room) / 2 / (entries_ * entry_bits)), 1, kLanes);
    entries_ = round_up(entries_ * copies_, kLanes);
    // A processor has room for few such fronts, so more threads share each.
    if (entries_ * entry_bits > 8 * kModestBytes && device.features.subgroups) {
      threads_ = std::min<std::uint64_t>(device.most_threads(), 1024);
    }
    return;
  }
  if (device.features.subgroups) {
    staged_words_ = std::min<std::uint64_t>(std::bit_ceil(layout.added_words), 4);
  }
  const std::uint64_t staging =
      staged_words_ > 1 ? 8 * (staged_words_ + 1) * vulkan::kWorkgroupSize : 0;
  entries_ = std::min(
      std::bit_floor(8 * std::min(kModestBytes, room - staging) / (entry_bits + 32)), kMostCached);
  if (entries_ < kLanes) {
    staged_words_ = 0;
    entries_ = kLanes;
  }
}

void GroupFront::define(Launch& launch) const {
  launch.define("CELLS", cells_.size())
      .define("FRONT_WORDS", words_)
      .define("FRONT_MAXIMA", maxima_)
      .define("FRONT_FLAGS", flags_)
      .define("IS_CACHE", is_cache_ ? 1 : 0)
      .define("ENTRIES", entries_)
      .define("COPIES", copies_)
      .define("STAGED_WORDS", staged_words_);
  launch.add_to_key(cells_);
}

}  // namespace vc::gpu
