"""The cases that have a speed target."""

import functools
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import keyed
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from c_api import TYPES, Operand
from measure import Case, Run
from tpch_shapes import q1, q6

from bench import NUMERIC_TYPES, Bench

ADD, LESS, SUM = 0, 2, 0


@dataclass
class Row:
    """A row of the table. `goal` is a time in ms, a rate, or a share of another time."""

    key: str
    title: str
    build: Callable[[], Case]
    goal: float | None = None
    unit: str = "ms"
    base: "Row | None" = None  # Whose time the goal is a multiple of.

    @property
    def label(self) -> str:
        return f"{self.key} {self.title}"


def elementwise(bench: Bench, operation: str, a: np.ndarray, b: np.ndarray) -> Case:
    # No value fails its cast: float64 gets values that float32 can hold.
    target = "float64" if a.dtype != np.float64 else "float32"
    if operation == "cast" and target == "float32":
        a = bench.full_range(target).astype(np.float64)
    with np.errstate(over="ignore"):
        expected = {"add": np.add, "compare": np.less, "cast": lambda x, _: x.astype(target)}[
            operation
        ](a, b)

    def through_c() -> Run:
        c = bench.c
        x = c.column(a)
        if operation == "cast":
            return c.run(c.eager("vc_cast", x, TYPES.index(target), True), x)
        y = c.column(b)
        function, op = ("vc_arith", ADD) if operation == "add" else ("vc_compare", LESS)
        return c.run(c.eager(function, op, Operand(x), Operand(y)), x, y)

    return Case([expected], {"c": through_c})


def total(bench: Bench, nulls: float) -> Case:
    values = bench.full_range("uint32")
    x = bench.with_nulls(values, nulls)

    def through_c() -> Run:
        column = bench.c.column(x)
        return bench.c.run(bench.c.reducer(column, SUM), column)

    def query(vc: Any, table: Any) -> Any:
        # Polars would wrap at 32 bits.
        wide = vc.col("x") if vc.__name__ != "polars" else vc.col("x").cast(vc.UInt64)
        return table.select(wide.sum()).collect

    case = Case([pc.sum(x).as_py()], bench.dataframes({"x": x}, query, "select sum(x) from t"))
    case.contenders |= {"c": through_c, "arrow": lambda: Run(lambda: pc.sum(x).as_py())}
    if not nulls:
        case.contenders["cub"] = lambda: bench.cuda.sum(values)
    return case


def compaction(bench: Bench, nulls: float) -> Case:
    values, mask = bench.full_range("uint32"), bench.full_range("int8") < 0
    x, keep = bench.with_nulls(values, nulls), pa.array(mask)

    def through_c() -> Run:
        columns = bench.c.column(x), bench.c.column(keep)
        return bench.c.run(bench.c.eager("vc_filter", *columns), *columns)

    contenders = bench.dataframes(
        {"x": x, "keep": keep},
        lambda _, table: table.filter("keep").select("x").collect,
        "create or replace table r as select x from t where keep",
    )
    contenders |= {"c": through_c, "arrow": lambda: Run(lambda: x.filter(keep))}
    if not nulls:
        contenders["cub"] = lambda: bench.cuda.filter(values, mask)
    return Case([x.filter(keep)], contenders)


def chain(bench: Bench) -> Case:
    x = bench.full_range("int32")

    def query(vc: Any, table: Any) -> Callable[[], tuple]:
        is_polars = vc.__name__ == "polars"
        kept = table.filter(vc.col("x") > 0)
        lazy = kept.select(vc.col("x").cast(vc.Float64 if is_polars else "float64")).sort("x")

        def work() -> tuple:
            ordered = lazy.collect()
            again = ordered.lazy() if is_polars else ordered
            return ordered, again.select(vc.col("x").sum()).collect()

        return work

    def with_numpy() -> tuple:
        ordered = np.sort(x[x > 0].astype(np.float64))
        return ordered, float(ordered.sum())

    contenders = bench.dataframes(
        {"x": x},
        query,
        "create or replace table r as select x::double as x from t where x > 0 order by 1",
        "select sum(x) from r",
    )
    return Case(list(with_numpy()), contenders | {"cub": lambda: bench.cuda.chain(x)})


def upload(bench: Bench, values: Callable[[], np.ndarray]) -> Case:
    x = pa.array(values())

    def through_c() -> Run:
        return Run(lambda: bench.c.column(x), lambda r: [bench.c.read(r)], None, lambda _: x.nbytes)

    def through_python() -> Run:
        return Run(
            lambda: bench.context.column(x), lambda r: [pa.array(r)], None, lambda _: x.nbytes
        )

    return Case([x], {"c": through_c, "python": through_python})


def download(bench: Bench) -> Case:
    x = bench.full_range("float64")

    def through_c() -> Run:
        column, out = bench.c.column(x), np.empty_like(x)
        return Run(lambda: bench.c.read_into(column, out, None), lambda _: [out], None, size)

    def through_python() -> Run:
        column = bench.context.column(pa.array(x))
        return Run(lambda: pa.array(column), stored_bytes=size)

    def size(_: Any) -> int:
        return x.nbytes

    return Case([x], {"c": through_c, "python": through_python})


def streamed_sum(bench: Bench, *, is_imported: bool) -> Case:
    """Of a table that the device has no room for, or of an Arrow stream."""
    x = bench.random.random(bench.rows)

    def through_python() -> Run:
        vc, table = bench.vc, pa.table({"x": x})
        context = vc.Context(memory_limit=x.nbytes // 10 if is_imported else None)
        imported = context.from_arrow(table) if is_imported else None

        def work() -> float:
            rows = imported if is_imported else context.scan_arrow(table.to_reader(1 << 20))
            return rows.select(vc.col("x").sum()).collect().item()

        return Run(work, stored_bytes=lambda _: x.nbytes)

    return Case([float(x.sum())], {"python": through_python})


def small(bench: Bench, operation: str) -> Case:
    a, b = bench.full_range("int32", 1000), bench.full_range("int32", 1000)

    def through_c() -> Run:
        c = bench.c
        x, y, keep = c.column(a), c.column(b), c.column(a < b)
        work, *inputs = {
            "add": (c.eager("vc_arith", ADD, Operand(x), Operand(y)), x, y),
            "filter": (c.eager("vc_filter", x, keep), x, keep),
            "sum": (c.reducer(x, SUM), x),
            "sort": (c.eager("vc_sort", x, 0), x),
        }[operation]
        return c.run(work, *inputs)

    expected = {"add": a + b, "filter": a[a < b], "sum": int(a.sum()), "sort": np.sort(a)}
    return Case([expected[operation]], {"c": through_c})


def cold_start(bench: Bench) -> Case:
    """The C example, which checks its own result, from start to exit with all caches empty."""

    def start(*command: Any) -> None:
        with tempfile.TemporaryDirectory() as cache:
            names = ("VC_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH", "MESA_SHADER_CACHE_DIR")
            environment = os.environ | dict.fromkeys(names, cache)
            subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)

    return Case(None, {"c": lambda: Run(lambda: start(bench.build / "examples" / "first_query"))})


def rows(bench: Bench) -> Iterator[Row]:
    return cpu_rows(bench) if bench.is_cpu else gpu_rows(bench)


def keyed_rows(bench: Bench) -> Iterator[Row]:
    """With a GPU's goals. Each `build` also takes the shape of the keys."""
    bind = functools.partial
    for key, dtype, has_payload, goal in (
        ("G7", "uint32", False, 2.4),
        ("G7", "uint32", True, 3.2),
        ("G8", "uint64", False, 3.2),
        ("G8", "uint64", True, 4.6),
        ("G9", "int64", True, 2.7),
    ):
        title = f"sort {dtype}{' below 1e6' * (key == 'G9')}{' with a payload' * has_payload}"
        yield Row(key, title, bind(keyed.sort, bench, dtype, has_payload=has_payload), goal)
    yield Row("G10", "top 100 of float64", bind(keyed.top_k, bench), 0.4)
    total, join = bind(keyed.grouped_sum, bench), bind(keyed.join_and_sum, bench)
    for groups in (4, 100, 4096):
        yield Row("G11", f"sum by {groups} dense keys", bind(total, groups), 0.4)
    yield Row("G12", "sum by 1e6 dense keys", bind(total, 10**6), 1.8)
    yield Row("G12", "sum of float64 by 1e6 dense keys", bind(total, 10**6, dtype="float64"), 3.5)
    yield Row("G13", "sum by 1e6 sparse keys", bind(total, 10**6, is_sparse=True), 4)
    yield Row("G14", "join to 1e6 dense keys, sum", bind(join, 10**6, is_sparse=False), 1.1)
    yield Row("G15", "join to 1e6 sparse keys, sum", bind(join, 10**6, is_sparse=True), 1.7)
    yield Row("G15", "join to 1e7 sparse keys, sum", bind(join, 10**7, is_sparse=True), 2.6)
    for groups in (1000, 6000, 20_000, 100_000):
        yield Row("Cliff", f"sum by {groups} dense keys", bind(total, groups), 3)
    yield Row("Cliff", "sum by distinct dense keys", bind(total, bench.rows), 15)
    yield Row("Cliff", "sum by distinct sparse keys", bind(total, bench.rows, is_sparse=True), 15)


def with_other_shapes(row: Row) -> Iterator[Row]:
    yield row
    shapes = (
        ("n", "nulls", "5% nulls", 1.3),
        ("z", "zipf", "Zipf keys", 2),
        ("d", "dominant", "one key in 90%", 2),
    )
    for letter, shape, words, goal in shapes if row.key != "Cliff" else ():
        build = functools.partial(row.build, shape=shape)
        yield Row(row.key + letter, f"{row.title}, {words}", build, goal, "times", row)


def cpu_rows(bench: Bench) -> Iterator[Row]:
    bind = functools.partial
    for money in ("float64", "int64"):
        yield Row(
            "C2", f"Q6 shape on {money}", bind(q6, bench, money, 0), 0.5, "of Polars or DuckDB"
        )
        yield Row("C2n", f"the same on {money} with 5% nulls", bind(q6, bench, money, 0.05))
    for money in ("float64", "decimal"):
        yield Row("C2", f"Q1 shape on {money}", bind(q1, bench, money), 0.5, "of Polars or DuckDB")
    yield Row("", "sum of uint32", bind(total, bench, 0))
    yield Row("", "filter uint32 by a mask, half kept", bind(compaction, bench, 0))
    yield Row("", "filter, cast, sort, sum", bind(chain, bench))
    for row in keyed_rows(bench):
        yield Row("C3", row.title, row.build, 1, "of Polars or DuckDB")
    for operation in ("add", "filter", "sum", "sort"):
        yield Row("", f"{operation} 1,000 rows", bind(small, bench, operation))


def gpu_rows(bench: Bench) -> Iterator[Row]:
    bind = functools.partial
    copy = {"cub": lambda: bench.cuda.copy(8 * bench.rows)}
    yield Row("G1", "CUDA's copy", lambda: Case(None, copy), unit="TB/s")
    for dtype in NUMERIC_TYPES:
        data = functools.cache(lambda dtype=dtype: [bench.full_range(dtype) for _ in "ab"])
        for operation in ("add", "compare", "cast"):
            build = bind(lambda op, data: elementwise(bench, op, *data()), operation, data)
            yield Row("G1", f"{operation} {dtype}", build, 2.4, "TB/s")
    for key, title, build, goal in (
        ("G2", "sum of uint32", bind(total, bench), 0.17),
        ("G3", "filter uint32 by a mask, half kept", bind(compaction, bench), 0.30),
        ("G4", "Q6 shape on float64", bind(q6, bench, "float64"), 0.50),
        ("G5", "Q6 shape on int64", bind(q6, bench, "int64"), 0.25),
        ("G5", "Q6 shape on decimals", bind(q6, bench, "decimal"), 0.25),
    ):
        yield (row := Row(key, title, bind(build, 0), goal))
        yield Row(f"{key}n", f"{title}, 5% nulls", bind(build, 0.05), 1.3, "times", row)
    yield Row("G6", "filter, cast, sort, sum", bind(chain, bench), 0.5, "of CUB")
    for row in keyed_rows(bench):
        yield from with_other_shapes(row)
    for title, values in (
        ("float64", bind(bench.full_range, "float64")),
        ("int64", bind(bench.full_range, "int64")),
        ("int32", bind(bench.full_range, "int32")),
        ("int64 below 1e4", bind(bench.random.integers, 0, 10**4, bench.rows)),
    ):
        yield Row("G16", f"upload {title}", bind(upload, bench, values), 35, "GB/s")
    yield Row("G16", "download float64", bind(download, bench), 20, "GB/s")
    for title, direction in (("upload", "from_host"), ("download", "to_host")):
        pinned = {"cub": bind(lambda d: bench.cuda.copy(8 * bench.rows, **{d: True}), direction)}
        yield Row("G16", f"CUDA's pinned {title}", bind(Case, None, pinned), unit="GB/s")
    for title, is_imported in (("a table beyond the memory limit", True), ("a stream", False)):
        build = bind(streamed_sum, bench, is_imported=is_imported)
        yield Row("G16", f"sum of {title}", build, 30, "GB/s")
    for operation in ("add", "filter", "sum", "sort"):
        yield Row("G17", f"{operation} 1,000 rows", bind(small, bench, operation), 0.04)
    yield Row("G18", "new process to first result", bind(cold_start, bench), 700)
