"""The operations, in the methods that this library and Polars share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl
import pyarrow as pa

from .data import TYPES

INTEGERS = {"int8", "uint16", "int32", "int64"}
REALS = {"float32", "float64"}
NUMBERS = INTEGERS | REALS
TIMES = {"date", "timestamp"}
STRINGS = {"short strings", "long strings"}
ORDERED = set(TYPES) - {"bool"}
COPIES = 500
FEW_ROWS = 200_000
MEMBERS = list(range(0, 100, 3))


@dataclass
class Operation:
    # It takes a table or a lazy frame, and the package.
    build: Callable[[Any, Any], Any]
    types: set[str]
    keeps_order: bool = True

    def inputs(self, data: pa.Table) -> pa.Table:
        """The columns without which it cannot be built."""

        def is_needed(name: str) -> bool:
            try:
                self.build(pl.from_arrow(data[:0]).drop(name).lazy(), pl).collect_schema()
            except (pl.exceptions.ColumnNotFoundError, TypeError):
                return True
            return False

        return data.select(list(filter(is_needed, data.column_names)))


def _each(compute: Callable[[Any, Any], Any], types: set[str]) -> Operation:
    return Operation(lambda t, x: t.select(compute(x.col("a"), x.col("b"))), types)


def _by(key: str, compute: Callable[[Any, Any], Any], types: set[str]) -> Operation:
    def build(t: Any, x: Any) -> Any:
        return t.group_by(key).agg(result=compute(x.col("a"), x.col("value")))

    return Operation(build, types, keeps_order=False)


def _join(how: str) -> Operation:
    def build(t: Any, x: Any) -> Any:
        right = t.filter(x.col("key") < 100).group_by("a").agg(n=x.col("key").max())
        return t.select("a", "value").join(right, "a", how)

    return Operation(build, ORDERED, keeps_order=False)


def _many_maxima(t: Any, x: Any) -> Any:
    few = t.head(FEW_ROWS)
    return few.select((x.col("a") * i).max().alias(str(i)) for i in range(COPIES))


OPERATIONS = {
    "add": _each(lambda a, b: a + b, NUMBERS | {"decimal"}),
    "divide": _each(lambda a, b: a / (b + 1), REALS | {"int64"}),
    "floor division": _each(lambda a, b: a // (b + 1), INTEGERS),
    "compare": _each(lambda a, b: a < b, ORDERED),
    "equal": _each(lambda a, b: a == b, set(TYPES)),
    "and": _each(lambda a, b: a & b, {"bool"}),
    "fill_null": _each(lambda a, b: a.fill_null(b), set(TYPES)),
    "round": _each(lambda a, _: a.round(), REALS),
    "is_in": _each(lambda a, _: a.is_in(MEMBERS), INTEGERS),
    "year": _each(lambda a, _: a.dt.year(), TIMES),
    "truncate": _each(lambda a, _: a.dt.truncate("1mo"), TIMES),
    "contains": _each(lambda a, _: a.str.contains("123", literal=True), STRINGS),
    "regex": _each(lambda a, _: a.str.contains("1[0-4].*9$"), STRINGS),
    "ends_with": _each(lambda a, _: a.str.ends_with("12"), STRINGS),
    "len_chars": _each(lambda a, _: a.str.len_chars(), STRINGS),
    "slice": _each(lambda a, _: a.str.slice(1, 2), STRINGS),
    "when": Operation(
        lambda t, x: t.select(x.when("keep").then("a").otherwise("b").alias("a")), set(TYPES)
    ),
    "sum": _each(lambda a, _: a.sum(), {"bool", "int8", "int64", "decimal"} | REALS),
    "max": _each(lambda a, _: a.max(), set(TYPES)),
    "std": _each(lambda a, _: a.std(), NUMBERS),
    "median": _each(lambda a, _: a.median(), NUMBERS),
    "n_unique": _each(lambda a, _: a.n_unique(), set(TYPES)),
    "cum_sum": _each(lambda a, _: a.cum_sum(), {"int8", "int64", "float64", "decimal"}),
    "filter": Operation(lambda t, _: t.filter("keep").select("a"), set(TYPES)),
    "sort": Operation(lambda t, _: t.select("a").sort("a", nulls_last=True), set(TYPES)),
    "sort by two": Operation(
        lambda t, _: t.select("a", "key").sort("key", "a", nulls_last=True), set(TYPES)
    ),
    "first 100": Operation(
        lambda t, _: t.select("a").sort("a", descending=True, nulls_last=True).head(100), ORDERED
    ),
    "unique": Operation(lambda t, _: t.select("a").unique(), set(TYPES), keeps_order=False),
    "sum by": _by("a", lambda _, value: value.sum(), set(TYPES)),
    "grouped max": _by("key", lambda a, _: a.max(), set(TYPES)),
    "grouped mean": _by("key", lambda a, _: a.mean(), NUMBERS),
    "grouped median": _by("key", lambda a, _: a.median(), NUMBERS),
    "grouped n_unique": _by("key", lambda a, _: a.n_unique(), set(TYPES)),
    "inner join": _join("inner"),
    "left join": _join("left"),
    "anti join": _join("anti"),
    f"{COPIES} columns": Operation(_many_maxima, {"int64", "float64"}),
}
