#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace vc::cpu {

// Runs an automaton over strings, and skips with SIMD where it is only waiting for a literal.
class Matcher {
 public:
  // `heap` holds all the strings. `table` is Automaton::next.
  Matcher(std::span<const std::uint8_t> heap, std::span<const std::uint64_t> table)
      : heap_(heap), table_(table) {}

  // Any state is harmless.
  std::uint64_t run(std::span<const std::uint8_t> text, std::uint64_t state);

 private:
  // A state that only `first` leaves, and to which the next byte returns unless it is `second`.
  struct Wait {
    bool is_known = false;
    bool has_first = false;
    bool has_second = false;
    std::uint8_t first = 0;
    std::uint8_t second = 0;
  };

  [[nodiscard]] std::uint64_t next(std::uint64_t state, std::uint8_t byte) const;
  [[nodiscard]] Wait examine(std::uint64_t state) const;
  // The first of the bytes that may end the wait, or else the last, of which there is one.
  [[nodiscard]] const std::uint8_t* skip(const std::uint8_t* at,
                                         const std::uint8_t* end,
                                         const Wait& wait) const;

  std::span<const std::uint8_t> heap_;
  std::span<const std::uint64_t> table_;
  std::array<Wait, 64> waits_{};  // Of the first states.
};

}  // namespace vc::cpu
