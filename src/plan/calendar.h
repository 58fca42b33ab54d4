// The fields of dates and timestamps, and truncation, in the proleptic Gregorian calendar.
#pragma once

#include "plan/typed.h"

namespace vc {

inline constexpr std::int64_t kSecondsADay = 86'400;
inline constexpr std::int64_t kDaysIn400Years = 146'097;

// A call with Signature::Calendar.
Typed lower_calendar_call(const Site& site, const Typed& time);

// The day of a timestamp in its zone, and the reverse: the first instant of a date there.
Exact local_day(const Site& site, const Typed& timestamp);
Exact start_of_day(const Site& site, const Typed& date, const DataType& timestamp);

}  // namespace vc
