// Finds which rows have equal strings.
#pragma once

#include <atomic>
#include <deque>
#include <vector>

#include "core/string_source.h"

namespace vc {

// A hash table that threads fill together. A string is known by its slot.
class StringSet {
 public:
  // Each thread keeps the strings that it added, and their slots.
  using Added = std::deque<std::pair<std::string_view, std::uint32_t>>;

  explicit StringSet(std::uint64_t most);

  // Whether there were more than `most`. The slots then mean nothing.
  [[nodiscard]] bool is_overfull() const { return size_.load(std::memory_order_relaxed) > most_; }
  [[nodiscard]] std::size_t slots() const { return slots_.size(); }

  std::uint32_t slot_of(std::string_view text, Added& added);
  // Stores the slot of each of rows [begin, end) at its place in `out`, as `width` bytes.
  void find(const StringSource& source,
            std::uint64_t begin,
            std::uint64_t end,
            Added& added,
            const HostBuffer& out,
            unsigned width);

 private:
  std::uint64_t most_;
  std::vector<std::atomic<const std::string_view*>> slots_;
  std::atomic<std::uint64_t> size_ = 0;
};

}  // namespace vc
