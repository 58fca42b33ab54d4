#pragma once

#include <atomic>
#include <cstdint>
#include <limits>

namespace test {

// Lets so many calls succeed, and fails all later ones until it is stopped.
class Countdown {
 public:
  void start(std::int64_t successes) { left_ = successes; }
  // Returns whether a call failed.
  bool stop() { return left_.exchange(kNever) < 0; }
  [[nodiscard]] bool is_running() const { return left_ < kNever / 2; }
  bool fails() { return --left_ < 0; }

 private:
  static constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();
  std::atomic<std::int64_t> left_ = kNever;
};

}  // namespace test
