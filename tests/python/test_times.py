"""Dates, timestamps and durations, against Python's datetime and zoneinfo."""

import operator
import random
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pytest
import vulkan_columnar as vc
from expected import check, each
from vulkan_columnar import col

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
UNITS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
# Clocks change by half an hour in one, and at midnight in two.
ZONES = ["America/New_York", "Australia/Lord_Howe", "America/Havana", "America/Sao_Paulo"]
FIELDS = {
    "year": lambda t: t.year,
    "quarter": lambda t: (t.month + 2) // 3,
    "month": lambda t: t.month,
    "day": lambda t: t.day,
    "weekday": lambda t: t.isoweekday(),
    "ordinal_day": lambda t: t.timetuple().tm_yday,
    "hour": lambda t: t.hour,
    "minute": lambda t: t.minute,
    "second": lambda t: t.second,
}


def random_seconds(seed, years=(1700, 2250)):
    rng = random.Random(seed)
    low, high = (int((datetime(year, 1, 1, tzinfo=UTC) - EPOCH).total_seconds()) for year in years)
    return [None, -1, 0, 951_782_400, *(rng.randrange(low, high) for _ in range(200))]


def around_changes(zone):
    """Each quarter of an hour near the changes of 2017, and of a year that no database lists."""
    seconds = []
    for year in (2017, 2950):
        start = int(datetime(year, 1, 1, tzinfo=UTC).timestamp())
        for hour in range(start, start + 365 * 86_400, 3600):
            if clock(hour, zone).utcoffset() != clock(hour + 3600, zone).utcoffset():
                seconds += range(hour - 7200, hour + 10_800, 900)
    return seconds


def clock(seconds, zone):
    return (EPOCH + timedelta(seconds=seconds)).astimezone(ZoneInfo(zone or "UTC"))


def timestamps(seconds, unit, zone=None):
    """Each in the last unit of its second, which must not round up."""
    return pa.array(each(lambda s: (s + 1) * UNITS[unit] - 1, seconds), pa.timestamp(unit, zone))


def check_fields(ctx, array, times, names):
    cases = [(getattr(col("t").dt, name)(), each(FIELDS[name], times)) for name in names]
    check(ctx.from_arrow(pa.table({"t": array})), cases)


@pytest.mark.parametrize("unit", UNITS)
def test_fields(ctx, unit):
    seconds = random_seconds(1)
    check_fields(ctx, timestamps(seconds, unit), each(lambda s: clock(s, None), seconds), FIELDS)


@pytest.mark.parametrize("days", [range(-719_162, 2_932_896, 4001), [*range(11_000, 11_030)] * 70])
def test_fields_of_dates(every_ctx, days):
    dates = [None, *(date(1970, 1, 1) + timedelta(day) for day in days)]
    check_fields(every_ctx, pa.array(dates), dates, list(FIELDS)[:6])


@pytest.mark.parametrize("zone", ZONES)
def test_fields_and_truncation_follow_the_zone(ctx, zone):
    seconds = random_seconds(2, (1850, 2900)) + around_changes(zone)
    array = timestamps(seconds, "us", zone)
    check_fields(ctx, array, each(lambda s: clock(s, zone), seconds), ("day", "hour", "minute"))

    def start_of(second, is_same):
        """Walks back while the clock is in the same period."""
        start = second // 900 * 900
        while is_same(clock(start - 900, zone), clock(start, zone)):
            start -= 900
        return start * 10**6

    near = around_changes(zone)
    t = col("t").dt
    days = [start_of(s, lambda a, b: a.date() == b.date()) for s in near]
    halves = [start_of(s, lambda _, later: later.minute % 30 != 0) for s in near]
    table = ctx.from_arrow(pa.table({"t": timestamps(near, "us", zone)}))
    check(
        table, [(t.truncate("1d").cast("int64"), days), (t.truncate("30m").cast("int64"), halves)]
    )
    check(table, [(col("t").cast("date32").cast(array.type).cast("int64"), days)])
    assert table.select(t.truncate("1mo")).schema == {"t": f"timestamp[us, tz={zone}]"}


def test_truncation(ctx):
    seconds = random_seconds(3)
    times = each(lambda s: clock(s, None).replace(tzinfo=None, microsecond=999_000), seconds)
    table = ctx.from_arrow(pa.table({"t": timestamps(seconds, "ms")}))
    epoch = datetime(1970, 1, 1)

    def floor(step):
        return lambda t: t - (t - epoch) % step

    periods = {
        "1y": lambda t: datetime(t.year, 1, 1),
        "1q": lambda t: datetime(t.year, (t.month - 1) // 3 * 3 + 1, 1),
        "1w": lambda t: datetime(t.year, t.month, t.day) - timedelta(t.weekday()),
        "3d": floor(timedelta(3)),
        "7h": floor(timedelta(hours=7)),
        "40ms": floor(timedelta(milliseconds=40)),
        "1us": lambda t: t,
    }
    check(
        table,
        [(col("t").dt.truncate(every), each(start, times)) for every, start in periods.items()],
    )
    check(
        table,
        [
            (
                col("t").cast("date32").dt.truncate("1mo"),
                each(lambda t: date(t.year, t.month, 1), times),
            )
        ],
    )


def test_arithmetic_comparison_and_casts(every_ctx):
    a, b = random_seconds(4), random_seconds(5)[::-1]
    spans = [
        None if i == 9 else timedelta(seconds=(i - 100) ** 3, milliseconds=i) for i in range(len(a))
    ]
    table = every_ctx.from_arrow(
        pa.table(
            {
                "a": timestamps(a, "s"),
                "b": timestamps(b, "us"),
                "d": pa.array(spans, pa.duration("ms")),
            }
        )
    )
    xs = each(lambda s: clock(s, None).replace(tzinfo=None), a)
    ys = each(lambda s: clock(s, None).replace(tzinfo=None, microsecond=999_999), b)
    x, y, d, noon = col("a"), col("b"), col("d"), datetime(2000, 2, 29, 12)
    check(
        table,
        [
            (x - y, each(operator.sub, xs, ys)),
            (d + x - timedelta(1), each(lambda x, d: x + d - timedelta(1), xs, spans)),
            (x < y, each(operator.lt, xs, ys)),
            (y >= noon, each(lambda y: y >= noon, ys)),
            (x.is_in([date(2000, 2, 29), noon]), each(lambda x: x == datetime(2000, 2, 29), xs)),
            (abs(d * -3), each(lambda d: abs(d * 3), spans)),
            (d // 1000, each(lambda d: timedelta(milliseconds=d // timedelta(seconds=1)), spans)),
            (d / timedelta(seconds=2), each(lambda d: d / timedelta(seconds=2), spans)),
        ],
    )
    days = y.cast("date32")
    check(
        table,
        [
            (y.cast("timestamp[s]"), each(lambda y: y.replace(microsecond=0), ys)),
            (
                d.cast("duration[s]"),
                each(lambda d: timedelta(seconds=int(d.total_seconds())), spans),
            ),
            (days - date(2000, 1, 1), each(lambda y: y.date() - date(2000, 1, 1), ys)),
            (days + d, each(lambda y, d: y.date() + d, ys, spans)),
            (days == x, each(lambda y, x: datetime(y.year, y.month, y.day) == x, ys, xs)),
        ],
    )
    valid = [span for span in spans if span is not None]
    check(table, [(d.sum(), [sum(valid, timedelta())]), (y.max(), [max(y for y in ys if y)])])


def test_keys_of_different_units_join_by_instant(ctx):
    left = ctx.from_arrow(pa.table({"t": pa.array([1, 2, 2**62], pa.timestamp("s", "+05:30"))}))
    right = ctx.from_arrow(pa.table({"t": pa.array([2 * 10**9, 1, 0], pa.timestamp("ns", "UTC"))}))
    joined = left.join(right, on="t").collect()
    assert joined["t"].to_list() == [EPOCH + timedelta(seconds=2)]
    assert joined["t"].dt.minute().to_list() == [30]


def test_what_does_not_fit_is_an_error_but_still_compares(every_ctx):
    far = every_ctx.column(pa.array([2**62, -(2**62), 0], pa.timestamp("s")))
    near = every_ctx.column(pa.array([5, 5, 5], pa.timestamp("ns")))
    assert (far > near).to_list() == [True, False, False]
    assert far.cast("date32", strict=False).to_list() == [None, None, date(1970, 1, 1)]
    for action in (lambda: far - near, lambda: far.cast("timestamp[ms]"), far.dt.year):
        with pytest.raises(vc.ValueOverflowError):
            action()


@pytest.mark.parametrize(
    "layout", [pa.date64(), pa.duration("ns"), pa.timestamp("ms", "Asia/Kolkata")], ids=str
)
def test_times_come_back(ctx, layout):
    data = pa.table(
        {"t": pa.array([86_400_000, None, -864_000_000, 0], pa.int64()).view(layout)[1:]}
    )
    assert pa.table(ctx.from_arrow(data)) == data


def test_literals_keep_their_nanoseconds(ctx):
    times = ctx.column(pa.array([1, 2], pa.timestamp("ns")))
    for literal in (np.datetime64(1, "ns"), pa.scalar(1, pa.timestamp("ns"))):
        assert (times == literal).to_list() == [True, False]


@pytest.mark.parametrize(
    ("error", "cause", "build"),
    [
        (vc.InvalidArgumentError, "unknown time zone 'Mars/Olympus'", lambda: col("odd").dt.hour()),
        (
            vc.InvalidArgumentError,
            "unknown time zone",
            lambda: col("t").cast("timestamp[s, tz=../x]"),
        ),
        (vc.TypeMismatchError, "no type holds both", lambda: col("t") < col("odd")),
        (vc.TypeMismatchError, "no add of timestamp", lambda: col("t") + col("t")),
        (vc.TypeMismatchError, "both date32 and int64", lambda: col("t").cast("date32") + 1),
        (vc.TypeMismatchError, "hour needs a timestamp", lambda: col("t").cast("date32").dt.hour()),
        (vc.InvalidArgumentError, "such as '15m', not '0d'", lambda: col("t").dt.truncate("0d")),
    ],
)
def test_misuse_is_refused(ctx, error, cause, build):
    data = pa.table(
        {
            "t": pa.array([0], pa.timestamp("s")),
            "odd": pa.array([0], pa.timestamp("s", "Mars/Olympus")),
        }
    )
    with pytest.raises(error, match=cause):
        ctx.from_arrow(data).select(build())


@pytest.mark.parametrize("first", [-(2**31), -800_000, -719_468, 536_004_345, 2**31 - 147_098])
def test_every_day_of_400_years(ctx, first):
    """Small numbers are divided in another way than negative or large ones."""
    days = np.arange(first, first + 147_098).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    dates = ctx.column(pa.array(days.astype(np.int32)).view(pa.date32()))
    assert pa.array(dates.dt.year()).cast("int64") == pa.array(months.astype(int) // 12 + 1970)
    assert pa.array(dates.dt.day()).cast("int64") == pa.array((days - months).astype(int) + 1)
