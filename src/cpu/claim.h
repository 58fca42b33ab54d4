// What the CPU's hash tables share. A record's key is its words plus one, so zeros mean no key.
#pragma once

#include <atomic>

#include "core/numeric.h"
#include "core/settings.h"
#include "ops/hash.h"

namespace vc::cpu {

// A larger table is unlikely to stay in a core's cache, and so is prefetched from.
inline constexpr std::uint64_t kCachedBytes = 256 << 10;
// Rows are this far ahead of their use when their records are prefetched.
inline constexpr std::size_t kPrefetchRows = 24;

// Turns a hash into the slot at which a search starts.
class Homes {
 public:
  Homes(std::uint64_t slots, const Tuning& tuning)
      : slots_(slots), reach_(tuning.zero_hash != 0 ? 0 : slots) {}

  [[nodiscard]] std::uint64_t of(std::uint64_t hash) const {
    return static_cast<std::uint64_t>((Int128{hash} * static_cast<Int128>(reach_)) >> 64);
  }
  [[nodiscard]] std::uint64_t after(std::uint64_t slot) const {
    return slot + 1 == slots_ ? 0 : slot + 1;
  }

 private:
  std::uint64_t slots_;
  std::uint64_t reach_;
};

enum class Claim : std::uint8_t { Taken, Matched, Made };

// Gives a word of a record this value if it has none yet. Threads may race for it.
template <typename Word>
Claim claim(Word& word, Word wanted) {
  const std::atomic_ref shared(word);
  Word seen = shared.load(std::memory_order_relaxed);
  if (seen == 0 && shared.compare_exchange_strong(seen, wanted, std::memory_order_relaxed)) {
    return Claim::Made;
  }
  return seen == wanted ? Claim::Matched : Claim::Taken;
}

}  // namespace vc::cpu
