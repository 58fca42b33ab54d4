#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace vc {

// A zone's offsets from UTC. All times are in seconds.
struct TimeZone {
  // An IANA name, by the system's database, or an offset such as +05:30. Fails if it is neither.
  static const TimeZone& named(const std::string& name);

  std::vector<std::int64_t> changes;  // In UTC.
  std::vector<std::int64_t> offsets;  // Before each change, and after the last.
  // Whether the changes go on for ever, repeating those of the last 400 years listed.
  bool repeats = false;
};

}  // namespace vc
