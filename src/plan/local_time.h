// Between instants and a zone's clock, both in seconds since 1970, as i64.
#pragma once

#include "core/time_zone.h"
#include "plan/typed.h"

namespace vc {

class LocalTime {
 public:
  LocalTime(const Site& site, const std::string& zone)
      : site_(site), zone_(TimeZone::named(zone)) {}

  ValueId clock_at(ValueId instant);
  // The first instant at which the clock has reached that time.
  ValueId first_reaching(ValueId clock);
  // The same, unless the clock showed that time after it was last changed before `instant`.
  ValueId latest_reaching(ValueId clock, ValueId instant);

 private:
  // The stretch between two changes that a time lies in.
  struct Stretch {
    ValueId offset;
    ValueId start;  // An instant.
  };

  Stretch stretch_of(ValueId time, bool is_on_the_clock);

  const Site& site_;
  const TimeZone& zone_;
};

}  // namespace vc
