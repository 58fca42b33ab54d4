#include "plan/local_time.h"

#include "core/host_column.h"
#include "plan/calendar.h"
#include "plan/flow.h"

namespace vc {
namespace {

using enum Function;

constexpr std::int64_t kCycleSeconds = kDaysIn400Years * kSecondsADay;
constexpr std::int64_t kMostOffset = 2 * kSecondsADay;
// Before and after every time that has a date.
constexpr std::int64_t kFar = std::int64_t{1} << 50;

}  // namespace

LocalTime::Stretch LocalTime::stretch_of(ValueId time, bool is_on_the_clock) {
  Program& program = site_.program;
  if (zone_.changes.empty() || site_.flow == nullptr) {
    return {.offset = program.number(Type::Int64, zone_.offsets[0]),
            .start = program.number(Type::Int64, -kFar)};
  }
  // A search wants numbers that are not negative, and one at the end that is above all.
  std::vector<std::int64_t> ends;
  std::vector<std::int64_t> starts{-kFar};
  for (std::size_t i = 0; i < zone_.changes.size(); ++i) {
    ends.push_back(kFar + zone_.changes[i] + (is_on_the_clock ? zone_.offsets[i] : 0));
    starts.push_back(zone_.changes[i]);
  }
  ends.push_back(2 * kFar);
  ValueId known = program.apply(FillNull, time, 0);
  ValueId skipped = program.number(Type::Int64, 0);
  if (const std::int64_t limit = zone_.changes.back() - kMostOffset;
      zone_.repeats && program[time].range.max >= limit) {
    const ValueId cycles = program.apply(
        FloorDivide, program.apply(Subtract, known, limit - kCycleSeconds), kCycleSeconds);
    skipped = program.apply(Multiply, program.larger(cycles, skipped), kCycleSeconds);
    known = program.apply(Subtract, {known, skipped});
  }
  Flow& flow = *site_.flow;
  const ValueId stretch =
      flow.search(make_host_column(std::move(ends)), program.apply(Add, known, kFar));
  const auto [least, most] = std::ranges::minmax(zone_.offsets);
  return {.offset = program.bounded(flow.fetch(make_host_column(zone_.offsets), stretch),
                                    {.min = least, .max = most}),
          .start = program.apply(
              Add, {flow.fetch(make_host_column(std::move(starts)), stretch), skipped})};
}

ValueId LocalTime::clock_at(ValueId instant) {
  return site_.program.apply(Add, {instant, stretch_of(instant, false).offset});
}

ValueId LocalTime::first_reaching(ValueId clock) {
  Program& program = site_.program;
  const Stretch stretch = stretch_of(clock, true);
  const ValueId instant =
      program.larger(program.apply(Subtract, {clock, stretch.offset}), stretch.start);
  const Range shown = program[clock].range;
  return program.bounded(program.null_like(instant, clock),
                         {.min = shown.min - kMostOffset, .max = shown.max + kMostOffset});
}

ValueId LocalTime::latest_reaching(ValueId clock, ValueId instant) {
  Program& program = site_.program;
  const Stretch stretch = stretch_of(instant, false);
  const ValueId same_offset = program.apply(Subtract, {clock, stretch.offset});
  return program.apply(IfElse, {program.apply(GreaterEqual, {same_offset, stretch.start}),
                                same_offset, first_reaching(clock)});
}

}  // namespace vc
