"""Runs a query over each partition of a Spark DataFrame, on the device of its task."""

import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as spark
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

from . import _native
from ._context import Context
from ._errors import InvalidArgumentError, TypeMismatchError
from ._expr import Expr, col, when
from ._query import Query
from ._values import option_code

__all__ = ["aggregate", "map_partitions"]

_MERGES: dict[str, Callable[[Column], Column]] = {
    "sum": spark.sum,
    "min": spark.min,
    "max": spark.max,
    "mean": spark.sum,
    "count": lambda part: spark.coalesce(spark.sum(part), spark.lit(0)),
    "len": lambda part: spark.coalesce(spark.sum(part), spark.lit(0)),
    "any": spark.bool_or,
    "all": spark.bool_and,
}


@functools.cache
def _context(address: str | None, share: float) -> Context:
    """Spark reuses its Python workers, so kernels and memory outlast a task."""
    if address is None:
        return Context()
    memory = _native.list_devices()[int(address)].memory_bytes
    return Context(address, int(memory * share))


def _task_context(share: float) -> Context:
    task = TaskContext.get()
    gpus = task.resources().get("gpu") if task else None
    return _context(gpus.addresses[0] if gpus else None, share)


def map_partitions(
    frame: DataFrame,
    query: Callable[..., Query],
    *,
    broadcast: Mapping[str, DataFrame] | None = None,
) -> DataFrame:
    """The rows of `query(table, **small_tables)` for each partition.

    The small tables are collected now, and sent whole to each worker.
    """
    session, names = frame.sparkSession, frame.columns
    small = session.sparkContext.broadcast(
        {name: each.toArrow() for name, each in (broadcast or {}).items()}
    )
    share = min(float(session.conf.get("spark.task.resource.gpu.amount", "1") or 1), 1)

    def run(context: Context, rows: pa.Table) -> pa.Table:
        tables = {name: context.from_arrow(table) for name, table in small.value.items()}
        result = query(context.from_arrow(rows), **tables)
        if not isinstance(result, Query):
            raise TypeMismatchError(f"the query returned a {type(result).__name__}, not a Query")
        return pa.table(result.collect())

    no_rows = to_arrow_schema(frame.schema, timezone="UTC").empty_table()
    schema = from_arrow_schema(run(Context("cpu"), no_rows).schema, prefer_timestamp_ntz=True)
    schema = schema.toNullable()
    layout = to_arrow_schema(schema, timezone="UTC")

    def run_task(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        if rows := list(batches):
            result = run(_task_context(share), pa.Table.from_batches(rows).rename_columns(names))
            yield from result.cast(layout).to_batches()

    # mapInArrow would read a dot in a name as a path.
    return frame.toDF(*(f"c{i}" for i in range(len(names)))).mapInArrow(run_task, schema)


def _partial(function: str, value: Expr, dtype: str) -> Expr:
    if function == "mean":
        return value.mean() * value.count()
    if function == "max" and dtype.startswith("float"):
        # Spark's merge takes NaN for the greatest, so each part must too.
        return when(value.is_nan().any()).then(math.nan).otherwise(value.max())
    result: Expr = getattr(value, function)()
    return result


def aggregate(
    frame: DataFrame,
    query: Callable[..., Query] = lambda table: table,
    *,
    by: str | Sequence[str] = (),
    aggs: Mapping[str, tuple[str, str]],
    broadcast: Mapping[str, DataFrame] | None = None,
) -> DataFrame:
    """Groups the rows of `map_partitions`, first within each task and then in Spark.

    `aggs` gives each result's function and column, as in `{"total": ("sum", "price")}`.
    """
    keys = [by] if isinstance(by, str) else list(by)
    if not aggs:
        raise InvalidArgumentError("aggregate needs at least one result in aggs")
    for function, _ in aggs.values():
        option_code(function, tuple(_MERGES), "an aggregate")

    def parts(table: Query, /, **small_tables: Query) -> Query:
        rows, results = query(table, **small_tables), {}
        for i, (function, name) in enumerate(aggs.values()):
            results[f"part{i}"] = _partial(function, col(name), rows.select(name).schema[name])
            if function == "mean":
                results[f"count{i}"] = col(name).count()
        if not keys:
            return rows.select(**results)
        return rows.group_by(col(key).alias(f"key{i}") for i, key in enumerate(keys)).agg(**results)

    merged = []
    for i, (name, (function, _)) in enumerate(aggs.items()):
        total = _MERGES[function](spark.col(f"part{i}"))
        total = spark.try_divide(total, spark.sum(f"count{i}")) if function == "mean" else total
        merged.append(total.alias(name))
    groups = map_partitions(frame, parts, broadcast=broadcast).groupBy(
        *(spark.col(f"key{i}").alias(key) for i, key in enumerate(keys))
    )
    return groups.agg(*merged)
