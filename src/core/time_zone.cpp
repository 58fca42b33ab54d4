#include "core/time_zone.h"

#include <absl/time/time.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "core/error.h"

namespace vc {
namespace {

std::optional<std::int64_t> fixed_offset(const std::string& name) {
  absl::Time midnight;
  const bool is_offset = (name.starts_with('+') || name.starts_with('-')) &&
                         absl::ParseTime("%Ez", name, &midnight, nullptr);
  return is_offset ? std::optional(-absl::ToUnixSeconds(midnight)) : std::nullopt;
}

// The library would also take a path, and names that depend on the machine.
bool is_plain_name(const std::string& name) {
  constexpr std::string_view kAllowed =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+-/";
  return name.find_first_not_of(kAllowed) == std::string::npos && name[0] >= 'A' && name[0] <= 'Z';
}

TimeZone load(const std::string& name) {
  if (const std::optional<std::int64_t> offset = name.empty() ? 0 : fixed_offset(name)) {
    return {.changes = {}, .offsets = {*offset}};
  }
  absl::TimeZone rules;
  if (!is_plain_name(name) || !absl::LoadTimeZone(name, &rules)) {
    fail(ErrorKind::InvalidArgument,
         "unknown time zone '{}': it is neither in the system's IANA database nor an offset such "
         "as +05:30",
         name);
  }
  absl::Time time = absl::FromCivil(absl::CivilYear(1000), rules);
  TimeZone zone{.changes = {}, .offsets = {rules.At(time).offset}};
  for (absl::TimeZone::CivilTransition change; rules.NextTransition(time, &change);) {
    time = absl::FromCivil(change.from, absl::UTCTimeZone()) - absl::Seconds(zone.offsets.back());
    zone.changes.push_back(absl::ToUnixSeconds(time));
    zone.offsets.push_back(rules.At(time).offset);
    zone.repeats = change.from.year() > 2300;
  }
  return zone;
}

}  // namespace

const TimeZone& TimeZone::named(const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, TimeZone> known;
  const std::scoped_lock lock(mutex);
  const auto found = known.find(name);
  return (found != known.end() ? found : known.emplace(name, load(name)).first)->second;
}

}  // namespace vc
