"""A short check of results and speed. It makes its data on the device, and needs no package."""

import dataclasses
import statistics
import time
from collections.abc import Iterator

from .._context import Context
from .._expr import Expr, col
from .._expr import len as row_count
from .._query import Query
from .._table import Table
from .._values import checked_int

_GROUPS = 1000
# A prime above any count of rows, so that multiplying by it shuffles them.
_MIXER = 2_654_435_761
_RUNS = 9
# An idle GPU takes some tenths of a second to raise its clocks.
_WARM_UP_SECONDS = 0.7


@dataclasses.dataclass
class _Case:
    title: str
    query: Query
    error: Expr  # True for each row of the result that is wrong.
    rows: int


def _cases(context: Context, rows: int) -> Iterator[_Case]:
    """`x` is a shuffle of the numbers below `rows`, so the answers have formulas."""
    size, x, key = rows // _GROUPS, col("x"), col("key")
    keys, copies = (
        Table(
            context._context, context._context.table([name], [context._context.indices(range(n))])
        )
        for name, n in (("key", _GROUPS), ("copy", size))
    )
    shuffled = (col("index") * _MIXER % rows).cast("int32")
    numbers = copies.join(keys, how="cross").with_row_index().select(x=shuffled)
    table = numbers.with_columns(key=x % _GROUPS, price=x / 4).collect()
    half = rows // 2
    total = table.filter(x < half).select((col("price") * 8).sum())
    yield _Case(
        "filter, multiply, sum", total, abs(col("price") / (half * (half - 1)) - 1) > 1e-9, 1
    )
    sums = table.group_by("key").agg(x.sum())
    yield _Case("sum by 1,000 keys", sums, x != key * size + rows * (size - 1) // 2, _GROUPS)
    partners = table.filter(x % 16 == 0).select("x", twice=x.cast("int64") * 2).collect()
    joined, count = table.join(partners, "x").select(col("twice").sum()), len(partners)
    yield _Case("join and sum", joined, col("twice") != 16 * count * ((rows - 1) // 16), 1)
    yield _Case("sort", table.select("x").sort("x"), x != col("index"), rows)


def _is_right(case: _Case) -> bool:
    result = case.query.collect()
    wrong = result.with_row_index().filter(case.error.fill_null(True)).select(row_count())
    return len(result) == case.rows and wrong.collect().item() == 0


def _milliseconds(query: Query) -> float:
    warm_at, times = time.perf_counter() + _WARM_UP_SECONDS, list[float]()
    while len(times) < _RUNS:
        start = time.perf_counter()
        query.collect()
        times += [time.perf_counter() - start] * (start > warm_at)
    return statistics.median(times) * 1e3


def run(device: str | None, rows: int) -> bool:
    """Whether all results were right."""
    rows = checked_int(rows, "--rows", lowest=_GROUPS, bits=31) // _GROUPS * _GROUPS
    contexts, is_all_right = [Context(device)], True
    if contexts[0].device != "CPU":
        contexts.append(Context("cpu"))
    for context in contexts:
        print(
            f"{context.device}, {context.info().driver}: {rows:,} rows, the median of {_RUNS} runs"
        )
        for case in _cases(context, rows):
            is_right = _is_right(case)
            outcome = f"{_milliseconds(case.query):9.2f} ms, right" if is_right else "WRONG"
            print(f"  {case.title:<24}{outcome}", flush=True)
            is_all_right &= is_right
    return is_all_right
