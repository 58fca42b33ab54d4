#include "plan/calendar.h"

#include <array>
#include <bit>
#include <charconv>

#include "plan/flow.h"
#include "plan/local_time.h"
#include "plan/tabulate.h"

namespace vc {
namespace {

using enum Function;

// Years are counted from March here, so that a leap day is the last of its year.
constexpr std::int64_t kDaysFromYearZero = 719'468;
constexpr Int128 kMonthsTo1970 = Int128{1970} * 12;

// Arithmetic on the i64 values of one program.
class Calendar {
 public:
  explicit Calendar(Program& program) : program_(program) {}

  // Since January of the year 0.
  ValueId month_of(ValueId day) {
    // Counted in quarters of days, all centuries are as long, and so are the years within one.
    const ValueId quarters = plus(times(day, 4), (4 * kDaysFromYearZero) + 3);
    const ValueId century = over(quarters, kDaysIn400Years);
    const ValueId in_century = plus(times(over(left_over(quarters, kDaysIn400Years), 4), 4), 3);
    const ValueId years = program_.apply(Add, {times(century, 100), over(in_century, 1461)});
    const ValueId in_year = over(left_over(in_century, 1461), 4);
    const Range days = program_[day].range;
    const auto about = [](Int128 some_day) {
      return floor_div(some_day * 4800, kDaysIn400Years) + kMonthsTo1970;
    };
    return program_.bounded(
        program_.apply(Add, {times(years, 12), plus(over(plus(times(in_year, 5), 2), 153), 2)}),
        {.min = about(days.min) - 1, .max = about(days.max) + 1});
  }

  ValueId first_day_of(ValueId month) {
    const ValueId from_march = plus(month, -2);
    const ValueId in_year = over(plus(times(left_over(from_march, 12), 153), 2), 5);
    return plus(program_.apply(Add, {days_before(over(from_march, 12)), in_year}),
                -kDaysFromYearZero);
  }

  ValueId field(Function wanted, ValueId day) {
    if (wanted == Weekday) {
      return program_.convert(plus(left_over(plus(day, 3), 7), 1), Type::Int8);
    }
    const ValueId month = month_of(day);
    if (wanted == Year) {
      return program_.convert(over(month, 12), Type::Int32);
    }
    if (wanted == Month || wanted == Quarter) {
      return program_.convert(plus(over(left_over(month, 12), wanted == Month ? 1 : 3), 1),
                              Type::Int8);
    }
    const ValueId first = first_day_of(wanted == Day ? month : round_down(month, 12));
    return program_.convert(
        program_.bounded(plus(minus(day, first), 1), {.min = 1, .max = wanted == Day ? 31 : 366}),
        wanted == Day ? Type::Int8 : Type::Int16);
  }

  ValueId plus(ValueId a, Int128 b) { return program_.apply(Add, a, b); }
  ValueId times(ValueId a, Int128 b) { return program_.apply(Multiply, a, b); }
  ValueId minus(ValueId a, ValueId b) { return program_.apply(Subtract, {a, b}); }
  ValueId left_over(ValueId a, Int128 b) {
    return is_small(a, b)
               ? program_.bounded(minus(a, times(over(a, b), b)), {.min = 0, .max = b - 1})
               : program_.apply(Mod, a, b);
  }
  ValueId over(ValueId a, Int128 b) {
    const Range range = program_[a].range;
    return b == 1 ? a
                  : program_.bounded(quotient(a, b), {.min = floor_div(range.min, b),
                                                      .max = floor_div(range.max, b)});
  }
  // To `origin` plus a multiple of `step`.
  ValueId round_down(ValueId a, Int128 step, Int128 origin = 0) {
    return plus(times(over(plus(a, -origin), step), step), origin);
  }

 private:
  [[nodiscard]] bool is_small(ValueId a, Int128 b) const {
    return Range{.min = 0, .max = full_range(Type::Int32).max}.contains(
        program_[a].range.joined({.min = b, .max = b}));
  }

  // For 31 bits, a reciprocal that is rounded up to 32 bits gives the exact quotient.
  ValueId quotient(ValueId a, Int128 b) {
    const auto divisor = static_cast<std::uint64_t>(b);
    const int bits = std::bit_width(divisor - 1);
    if (std::has_single_bit(divisor)) {
      return program_.apply(ShiftRight, a, bits);
    }
    return is_small(a, b)
               ? program_.apply(ShiftRight, times(a, ((Int128{1} << (31 + bits)) / b) + 1),
                                31 + bits)
               : program_.apply(FloorDivide, a, b);
  }

  ValueId days_before(ValueId year) {
    return program_.apply(Add, {program_.apply(Add, {times(year, 365), over(year, 400)}),
                                minus(over(year, 4), over(year, 100))});
  }

  Program& program_;
};

// Many rows usually share few days, for each of which the divisions are then done once.
ValueId for_each_day(const Site& site,
                     ValueId day,
                     const std::function<ValueId(Calendar, ValueId)>& compute) {
  return tabulated(
      site, day, [&](Program& program, ValueId each) { return compute(Calendar(program), each); });
}

// One of them is 0.
struct Period {
  Int128 months = 0;
  Int128 nanoseconds = 0;
  bool is_weeks = false;
};

Period period_of(const Site& site) {
  constexpr Int128 kSecond = power_of_ten(9);
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, Period>>({
      {"y", {.months = 12}},
      {"q", {.months = 3}},
      {"mo", {.months = 1}},
      {"w", {.nanoseconds = 7 * kSecond * kSecondsADay, .is_weeks = true}},
      {"d", {.nanoseconds = kSecondsADay * kSecond}},
      {"h", {.nanoseconds = 3600 * kSecond}},
      {"m", {.nanoseconds = 60 * kSecond}},
      {"s", {.nanoseconds = kSecond}},
      {"ms", {.nanoseconds = 1'000'000}},
      {"us", {.nanoseconds = 1000}},
      {"ns", {.nanoseconds = 1}},
  });
  const std::string& text = site.expr.arguments[1]->literals[0].text;
  std::int32_t count = 0;
  const char* end = text.data() + text.size();
  const std::string_view unit(std::from_chars(text.data(), end, count).ptr, end);
  for (const auto& [name, one] : kUnits) {
    if (name == unit && count > 0) {
      return {.months = count * one.months,
              .nanoseconds = count * one.nanoseconds,
              .is_weeks = one.is_weeks};
    }
  }
  fail(ErrorKind::InvalidArgument,
       "truncate takes a count and one of y, q, mo, w, d, h, m, s, ms, us and ns, such as '15m', "
       "not '{}'",
       text);
}

// A date or a timestamp, as an i64 of seconds that has a date in every zone or else does not fit.
Exact whole_seconds(Program& program, const Typed& time) {
  ExactMath math(program);
  if (time.type == Type::Date) {
    return math.multiply(time.exact(program), math.constant(kSecondsADay));
  }
  const Range days = full_range(Type::Date);
  return math.within(
      math.of_integer(Calendar(program).over(time.id, power_of_ten(time.type.scale))),
      {.min = (days.min + 1) * kSecondsADay, .max = (days.max - 1) * kSecondsADay});
}

// Zero where it does not fit, so that no table is read out of bounds by a row that only yields
// null.
ValueId harmless(Program& program, const Exact& seconds) {
  return seconds.fits ? program.apply(IfElse, {program.apply(FillNull, *seconds.fits, 1),
                                               seconds.low, program.number(Type::Int64, 0)})
                      : seconds.low;
}

ValueId checked_seconds(const Site& site, const Typed& time) {
  const Exact seconds = whole_seconds(site.program, time);
  if (!seconds.fits) {
    return seconds.low;
  }
  return site.checked(
      harmless(site.program, seconds), *seconds.fits,
      {.kind = ErrorKind::Overflow,
       .culprit = time.id,
       .before = "the timestamp ",
       .after = fmt::format(" is too far from 1970 to have a date, in {}", to_string(site.expr))});
}

ValueId day_of(const Site& site, const Typed& time) {
  if (time.type == Type::Date) {
    return site.program.convert(time.id, Type::Int64);
  }
  return Calendar(site.program)
      .over(LocalTime(site, time.type.zone).clock_at(checked_seconds(site, time)), kSecondsADay);
}

Typed truncate_to_days(const Site& site, const Typed& time, const Period& period, Int128 days) {
  Program& program = site.program;
  const ValueId first = for_each_day(site, day_of(site, time), [&](Calendar calendar, ValueId day) {
    // Periods are counted from 1970, and weeks from its first Monday.
    return period.months != 0 ? calendar.first_day_of(calendar.round_down(
                                    calendar.month_of(day), period.months, kMonthsTo1970))
                              : calendar.round_down(day, days, period.is_weeks ? 4 : 0);
  });
  const Typed date = site.result(Type::Date, ExactMath(program).of_integer(first));
  return time.type == Type::Date ? date
                                 : site.result(time.type, start_of_day(site, date, time.type));
}

Typed truncate(const Site& site, const Typed& time) {
  Program& program = site.program;
  ExactMath math(program);
  Calendar calendar(program);
  const Period period = period_of(site);
  const Int128 second = power_of_ten(9);
  if (period.nanoseconds % (kSecondsADay * second) == 0) {
    return truncate_to_days(site, time, period, period.nanoseconds / (kSecondsADay * second));
  }
  const Int128 unit =
      time.type == Type::Date ? kSecondsADay * second : power_of_ten(9 - time.type.scale);
  if (unit % period.nanoseconds == 0) {
    return time;
  }
  const bool is_seconds = period.nanoseconds % second == 0;
  if (period.nanoseconds % unit != 0 ||
      (!is_seconds && second % period.nanoseconds != 0 && !time.type.zone.empty())) {
    site.refuse(time.type, "a type whose units, and in a zone whose seconds, fit the period");
  }
  if (!is_seconds) {
    const ValueId rest = calendar.left_over(time.id, period.nanoseconds / unit);
    return site.result(time.type, math.subtract(time.exact(program), math.of_integer(rest)));
  }
  LocalTime local(site, time.type.zone);
  const ValueId instant = checked_seconds(site, time);
  const ValueId clock = calendar.round_down(local.clock_at(instant), period.nanoseconds / second);
  return site.result(
      time.type,
      math.scale_up(math.of_integer(local.latest_reaching(clock, instant)), time.type.scale));
}

}  // namespace

Typed lower_calendar_call(const Site& site, const Typed& time) {
  Program& program = site.program;
  const Function function = site.expr.function;
  const bool is_of_clock = function == Hour || function == Minute || function == Second;
  if (time.type.kind != Kind::Timestamp && (time.type != Type::Date || is_of_clock)) {
    site.refuse(time.type, is_of_clock ? "a timestamp" : "a date or a timestamp");
  }
  if (function == Truncate) {
    return truncate(site, time);
  }
  if (!is_of_clock) {
    return Typed::primitive(
        program, for_each_day(site, day_of(site, time), [&](Calendar calendar, ValueId day) {
          return calendar.field(function, day);
        }));
  }
  Calendar calendar(program);
  const ValueId in_day = calendar.left_over(
      LocalTime(site, time.type.zone).clock_at(checked_seconds(site, time)), kSecondsADay);
  const ValueId field =
      function == Hour ? calendar.over(in_day, 3600)
                       : calendar.left_over(calendar.over(in_day, function == Minute ? 60 : 1), 60);
  return Typed::primitive(program, program.convert(field, Type::Int8));
}

Exact local_day(const Site& site, const Typed& timestamp) {
  const Exact seconds = whole_seconds(site.program, timestamp);
  const ValueId clock =
      LocalTime(site, timestamp.type.zone).clock_at(harmless(site.program, seconds));
  Exact day = ExactMath(site.program).of_integer(Calendar(site.program).over(clock, kSecondsADay));
  day.fits = seconds.fits;
  return day;
}

Exact start_of_day(const Site& site, const Typed& date, const DataType& timestamp) {
  ExactMath math(site.program);
  const ValueId instant =
      LocalTime(site, timestamp.zone).first_reaching(whole_seconds(site.program, date).low);
  return math.scale_up(math.of_integer(instant), timestamp.scale);
}

}  // namespace vc
