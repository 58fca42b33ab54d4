"""Every operation on numbers once, with 5% nulls, through Python and beside Arrow's kernels."""

import functools
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from measure import Case, Run
from targets import Row

from bench import Bench

MEMBERS = list(range(-50_000, 50_000, 1000))


def _floor_divide(a: pa.Array, b: pa.Array) -> pa.Array:
    return pc.floor(pc.divide(a.cast(pa.float64()), b)).cast(a.type)


def _sorted(x: pa.Array) -> pa.Array:
    return x.take(pc.sort_indices(x))


# Each is written over the same columns, for the library and for Arrow.
OPERATIONS: dict[str, tuple[Callable, Callable]] = {
    "add": (lambda t: t.i + t.j, lambda t: pc.add(t.i, t.j)),
    "subtract": (lambda t: 7 - t.i, lambda t: pc.subtract(7, t.i)),
    "multiply": (lambda t: t.x * t.y, lambda t: pc.multiply(t.x, t.y)),
    "divide": (lambda t: t.x / t.y, lambda t: pc.divide(t.x, t.y)),
    "rem": (
        lambda t: t.i.rem(t.j),
        lambda t: pc.subtract(t.i, pc.multiply(t.j, pc.divide(t.i, t.j))),
    ),
    "mod": (
        lambda t: t.i % t.j,
        lambda t: pc.subtract(t.i, pc.multiply(t.j, _floor_divide(t.i, t.j))),
    ),
    "floor division": (lambda t: t.i // t.j, lambda t: _floor_divide(t.i, t.j)),
    "negate": (lambda t: -t.i, lambda t: pc.negate(t.i)),
    "abs": (lambda t: abs(t.x), lambda t: pc.abs(t.x)),
    "sqrt": (lambda t: t.y.sqrt(), lambda t: pc.sqrt(t.y)),
    "round": (lambda t: t.x.round(), lambda t: pc.round(t.x)),
    "compare": (lambda t: t.x < t.y, lambda t: pc.less(t.x, t.y)),
    "and": (lambda t: t.p & t.q, lambda t: pc.and_kleene(t.p, t.q)),
    "or": (lambda t: t.p | t.q, lambda t: pc.or_kleene(t.p, t.q)),
    "xor": (lambda t: t.p ^ t.q, lambda t: pc.xor(t.p, t.q)),
    "not": (lambda t: ~t.p, lambda t: pc.invert(t.p)),
    "is_null": (lambda t: t.x.is_null(), lambda t: pc.is_null(t.x)),
    "is_not_null": (lambda t: t.x.is_not_null(), lambda t: pc.is_valid(t.x)),
    "fill_null": (lambda t: t.x.fill_null(0), lambda t: pc.fill_null(t.x, 0)),
    "is_nan": (lambda t: t.x.is_nan(), lambda t: pc.is_nan(t.x)),
    "is_between": (
        lambda t: t.i.is_between(0, 500),
        lambda t: pc.and_(pc.greater_equal(t.i, 0), pc.less_equal(t.i, 500)),
    ),
    "is_in, 100 members": (
        lambda t: t.i.is_in(MEMBERS),
        lambda t: pc.if_else(pc.is_valid(t.i), pc.is_in(t.i, pa.array(MEMBERS)), None),
    ),
    "when": (
        lambda t: t.table.select(t.vc.when("p").then("x").otherwise("y")).collect()["x"],
        lambda t: pc.if_else(pc.fill_null(t.p, False), t.x, t.y),
    ),
    "cast": (lambda t: t.x.cast("int32"), lambda t: pc.cast(t.x, pa.int32(), safe=False)),
    "filter": (lambda t: t.x.filter(t.p), lambda t: t.x.filter(t.p)),
    "slice, copied": (lambda t: t.x.slice(3), lambda t: pa.concat_arrays([t.x.slice(3)])),
    "gather": (lambda t: t.x.gather(t.rows), lambda t: t.x.take(t.rows)),
    "sort": (lambda t: t.i.sort(), lambda t: _sorted(t.i)),
    "argsort": (lambda t: t.i.arg_sort(), lambda t: pc.sort_indices(t.i).view(pa.int64())),
    "cumulative sum": (
        lambda t: t.i.cum_sum(),
        lambda t: pc.cumulative_sum(t.i, skip_nulls=True),
    ),
    "concat": (lambda t: t.vc.concat([t.x, t.y]), lambda t: pa.concat_arrays([t.x, t.y])),
    "unique, in order": (lambda t: t.j.unique(maintain_order=True), lambda t: pc.unique(t.j)),
    "n_unique": (lambda t: t.i.n_unique(), lambda t: pc.count_distinct(t.i, mode="all")),
    "median": (lambda t: t.y.median(), lambda t: pc.quantile(t.y)[0]),
    "variance": (lambda t: t.x.var(), lambda t: pc.variance(t.x, ddof=1)),
    "sum": (lambda t: t.y.sum(), lambda t: pc.sum(t.y)),
    "min": (lambda t: t.x.min(), lambda t: pc.min(t.x)),
    "max": (lambda t: t.i.max(), lambda t: pc.max(t.i)),
    "mean": (lambda t: t.i.mean(), lambda t: pc.mean(t.i)),
    "count": (lambda t: t.x.count(), lambda t: pc.sum(pc.is_valid(t.x))),
    "first": (lambda t: t.rows.first(), lambda t: t.rows[0]),
    "last": (lambda t: t.rows.last(), lambda t: t.rows[-1]),
    "any": (lambda t: t.p.any(), lambda t: pc.any(t.p)),
    "all": (lambda t: t.p.all(), lambda t: pc.all(t.p)),
}


def _plain(result: Any) -> Any:
    if isinstance(result, pa.Scalar):
        return result.as_py()
    return pa.array(result) if hasattr(result, "__arrow_c_array__") else result


class Columns:
    """The same columns on the host and on the device."""

    def __init__(self, bench: Bench, columns: dict[str, pa.Array]) -> None:
        self._timer = bench.context.timer
        self._on_host = SimpleNamespace(**columns)
        table = bench.context.table(columns)
        self._resident = SimpleNamespace(
            vc=bench.vc, table=table, **{name: table[name] for name in columns}
        )

    def case(self, ours: Callable, arrow: Callable) -> Case:
        def answer(result: Any) -> list:
            return [_plain(result)]

        contenders = {
            "python": lambda: Run(lambda: ours(self._resident), answer, self._timer),
            "arrow": lambda: Run(lambda: arrow(self._on_host), answer),
        }
        return Case(answer(arrow(self._on_host)), contenders)


def _numbers(bench: Bench) -> dict[str, pa.Array]:
    random, count = np.random.default_rng(bench.seed), bench.rows
    values = {
        "i": random.integers(-(10**6), 10**6, count),
        "j": random.integers(1, 1000, count),
        "x": random.normal(0, 1000, count),
        "y": random.random(count) + 0.5,
        "p": random.random(count) < 0.5,
        "q": random.random(count) < 0.5,
    }
    columns = {name: bench.with_nulls(each, 0.05) for name, each in values.items()}
    return columns | {"rows": pa.array(random.integers(0, count, count))}


def rows(bench: Bench) -> Iterator[Row]:
    columns = functools.cache(lambda: Columns(bench, _numbers(bench)))
    for name, ways in OPERATIONS.items():
        yield Row("", name, lambda ways=ways: columns().case(*ways))
