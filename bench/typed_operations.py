"""Every operation on strings, decimals and times once, with 5% nulls, beside Arrow's kernels."""

import datetime
import functools
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from operations import Columns
from targets import Row
from tpch_shapes import as_decimals

from bench import Bench

MEMBERS = [str(number) for number in range(0, 1000, 10)]
HOUR = datetime.timedelta(hours=1)


def _on_strings(name: str) -> dict[str, tuple[Callable, Callable]]:
    ways: dict[str, tuple[Callable, Callable]] = {
        "equal": (lambda s: s == "123", lambda s: pc.equal(s, "123")),
        "less": (lambda s: s < "123", lambda s: pc.less(s, "123")),
        "is_in": (
            lambda s: s.is_in(MEMBERS).fill_null(False),
            lambda s: pc.is_in(s, pa.array(MEMBERS)),
        ),
        "starts_with": (lambda s: s.str.starts_with("12"), lambda s: pc.starts_with(s, "12")),
        "ends_with": (lambda s: s.str.ends_with("12"), lambda s: pc.ends_with(s, "12")),
        "like": (lambda s: s.str.like("%1_2%"), lambda s: pc.match_like(s, "%1_2%")),
        "regex": (
            lambda s: s.str.contains("1.*2$"),
            lambda s: pc.match_substring_regex(s, "1.*2$"),
        ),
        "len_chars": (lambda s: s.str.len_chars(), lambda s: pc.utf8_length(s).cast(pa.int64())),
        "slice": (lambda s: s.str.slice(1, 2), lambda s: pc.utf8_slice_codeunits(s, 1, 3)),
        "cast to int64": (lambda s: s.cast("int64"), lambda s: s.cast(pa.int64())),
        "sort": (lambda s: s.sort(), lambda s: s.take(pc.sort_indices(s))),
        "n_unique": (lambda s: s.n_unique(), lambda s: pc.count_distinct(s, mode="all")),
        "max": (lambda s: s.max(), pc.max),
    }

    def on_column(way: Callable) -> Callable:
        return lambda t: way(getattr(t, name))

    return {f"{name} strings: {title}": tuple(map(on_column, pair)) for title, pair in ways.items()}


OPERATIONS: dict[str, tuple[Callable, Callable]] = {
    **_on_strings("coded"),
    **_on_strings("distinct"),
    "cast to string": (lambda t: t.number.cast("string"), lambda t: t.number.cast(pa.string())),
    "decimal add": (lambda t: t.money + t.money, lambda t: pc.add(t.money, t.money)),
    "decimal multiply": (
        lambda t: t.money * t.money,
        lambda t: pc.multiply(t.money, t.money).view(pa.decimal128(30, 4)),
    ),
    "decimal round": (
        lambda t: t.money.round(1).cast(pa.decimal128(15, 2)),
        lambda t: pc.round(t.money, 1),
    ),
    "decimal sum": (lambda t: t.money.sum(), lambda t: pc.sum(t.money)),
    "timestamp add": (lambda t: t.time + HOUR, lambda t: pc.add(t.time, HOUR)),
    "year in a zone": (lambda t: t.time.dt.year(), lambda t: pc.year(t.time).cast(pa.int32())),
    "hour in a zone": (lambda t: t.time.dt.hour(), lambda t: pc.hour(t.time).cast(pa.int8())),
    "truncate in a zone": (
        lambda t: t.time.dt.truncate("1mo"),
        lambda t: pc.floor_temporal(t.time, unit="month"),
    ),
}


def rows(bench: Bench) -> Iterator[Row]:
    def draw(end: int) -> pa.Array:
        return bench.with_nulls(bench.random.integers(0, end, bench.rows), 0.05)

    def make() -> dict[str, Any]:
        return {
            "coded": draw(1000).cast(pa.string()),
            "distinct": draw(10**16).cast(pa.string()),
            "number": draw(10**12),
            "money": as_decimals(draw(10**12)),
            "time": draw(2 * 10**15).view(pa.timestamp("us", "Europe/Paris")),
        }

    columns = functools.cache(lambda: Columns(bench, make()))
    for name, ways in OPERATIONS.items():
        yield Row("", name, lambda ways=ways: columns().case(*ways))
