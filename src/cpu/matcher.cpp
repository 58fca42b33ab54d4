#include "cpu/matcher.h"

#include <hwy/highway.h>

#include <algorithm>

#include "core/numeric.h"

namespace vc::cpu {

namespace hn = hwy::HWY_NAMESPACE;

std::uint64_t Matcher::next(std::uint64_t state, std::uint8_t byte) const {
  return load_element<std::uint16_t>(table_.data(), (state * 256) + byte);
}

Matcher::Wait Matcher::examine(std::uint64_t state) const {
  Wait wait{.is_known = true};
  const auto is_only = [](std::uint8_t& found, const auto& holds) {
    unsigned count = 0;
    for (unsigned byte = 0; byte < 256; ++byte) {
      found = holds(byte) && ++count == 1 ? static_cast<std::uint8_t>(byte) : found;
    }
    return count == 1;
  };
  wait.has_first =
      is_only(wait.first, [&](std::uint8_t byte) { return next(state, byte) != state; });
  wait.has_second = is_only(wait.second, [&](std::uint8_t byte) {
    return next(next(state, wait.first), byte) != next(state, byte);
  });
  return wait;
}

// Strings are short, so the baseline's vectors do as well as wider ones.
const std::uint8_t* Matcher::skip(const std::uint8_t* at,
                                  const std::uint8_t* end,
                                  const Wait& wait) const {
  const hn::ScalableTag<std::uint8_t> d;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(d));
  const auto first = hn::Set(d, wait.first);
  const auto second = hn::Set(d, wait.second);
  const auto is_any_second = hn::SetMask(d, !wait.has_second);
  const std::uint8_t* last = end - 1;
  for (; heap_.data() + heap_.size() - at > lanes; at += lanes) {
    const auto found = hn::And(hn::Eq(hn::LoadU(d, at), first),
                               hn::Or(hn::Eq(hn::LoadU(d, at + 1), second), is_any_second));
    const std::ptrdiff_t lane = hn::FindFirstTrue(d, found);
    if (lane >= 0 || last - at < lanes) {
      return lane >= 0 ? std::min(at + lane, last) : last;
    }
  }
  return at;
}

std::uint64_t Matcher::run(std::span<const std::uint8_t> text, std::uint64_t state) {
  state = state < table_.size() / 64 ? state : 0;
  const std::uint8_t* end = text.data() + text.size();
  for (const std::uint8_t* at = text.data(); at != end && state > 1; state = next(state, *at++)) {
    if (state < waits_.size() && !waits_[state].is_known) {
      waits_[state] = examine(state);
    }
    if (state < waits_.size() && waits_[state].has_first) {
      at = skip(at, end, waits_[state]);
      continue;
    }
    // Most bytes leave the state as it is, and their loads then need not wait for each other.
    while (at + 1 != end && next(state, *at) == state) {
      ++at;
    }
  }
  return state;
}

}  // namespace vc::cpu
