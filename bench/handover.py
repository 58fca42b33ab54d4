"""Times Polars, DataFusion or Spark alone, and when it hands its work to this library."""

import argparse
import functools
import importlib
import statistics
import time
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import pyarrow as pa
import vulkan_columnar as vc
from workloads.comparison import assert_same_rows
from workloads.dataset import Dataset
from workloads.timing import WARM_UP_SECONDS, fastest_way
from workloads.tpch import duckdb_sql
from workloads.tpch.data import generate

# A query's name, and its calls by their titles. Those of the engine alone come first.
type Queries = Iterator[tuple[str, dict[str, Callable[[], Any]]]]

# By the way to run: its target, and how many times faster it must be in total and on each query.
GOALS = {"ours, pinned": ("W3", 15, 0), "ours, with upload": ("W4", 2, 0.5)}


def polars(data: Dataset, context: vc.Context) -> Queries:
    pl, engine = importlib.import_module("polars"), vc.Engine(context, fallback="raise")
    frames = {name: pl.from_arrow(table) for name, table in data.tables.items()}
    plain, pinned = (
        SimpleNamespace(**{name: lazy(each) for name, each in frames.items()}, **data.parameters)
        for lazy in (pl.DataFrame.lazy, engine.pin)
    )
    ways = {name: (plain, name) for name in ("streaming", "in-memory")}
    ways |= {"ours, pinned": (pinned, engine), "ours, with upload": (plain, engine)}

    def run(query: Callable, tables: SimpleNamespace, engine: Any) -> Any:
        return query(tables).collect(engine=engine)

    for name, query in importlib.import_module("workloads.tpch.polars_queries").QUERIES.items():
        yield name, {title: functools.partial(run, query, *way) for title, way in ways.items()}


def datafusion(data: Dataset, context: vc.Context) -> Queries:
    session = importlib.import_module("datafusion").SessionContext()
    for name, table in data.tables.items():
        session.register_record_batches(name, [[batch] for batch in table.to_batches()])
    ours = functools.partial(vc.datafusion.collect, context=context, fallback="raise")

    def run(sql: str, collect: Callable) -> pa.Table:
        return pa.Table.from_batches(collect(session.sql(sql)))

    for name in duckdb_sql.QUERIES:
        timed = functools.partial(
            functools.partial, run, duckdb_sql.portable(name, data.parameters)
        )
        yield name, {"alone": timed(lambda frame: frame.collect()), "ours": timed(ours)}


def without_views(table: pa.Table) -> pa.Table:
    """Spark takes no string views."""
    fields = [f.with_type(pa.string()) if f.type == pa.string_view() else f for f in table.schema]
    return table.cast(pa.schema(fields))


def spark(data: Dataset, context: vc.Context) -> Queries:
    functions = importlib.import_module("pyspark.sql.functions")
    cluster = importlib.import_module("workloads.spark_cluster").cluster
    columns = ["l_partkey", "l_returnflag", "l_extendedprice", "l_comment"]
    pattern, aggs = "(care|quick|sly).*(dep|req|acc).*s", {"total": ("sum", "l_extendedprice")}
    with cluster(has_gpus=context.device != "CPU", megabytes=4096) as session:
        items = session.createDataFrame(without_views(data.tables["lineitem"].select(columns)))
        items = items.repartition(4).cache()
        parts = session.createDataFrame(data.tables["part"].select(["p_partkey", "p_size"])).cache()
        cases = {
            "group-by": (["l_returnflag"], lambda rows: rows, lambda table: table, {}),
            "join, group-by": (
                ["l_partkey"],
                lambda rows: rows.join(parts, rows.l_partkey == parts.p_partkey),
                lambda table, parts: table.join(parts, left_on="l_partkey", right_on="p_partkey"),
                {"parts": parts},
            ),
            "pattern, group-by": (
                ["l_returnflag", "l_comment"],
                lambda rows: rows.filter(rows.l_comment.rlike(pattern)),
                lambda table: table.filter(vc.col("l_comment").str.contains(pattern)),
                {},
            ),
        }

        def run(
            names: list[str], theirs: Callable, ours: Callable, small: dict, is_ours: bool
        ) -> Any:
            rows, key = items.select(*names, "l_extendedprice"), "p_size" if small else names[0]
            if is_ours:
                totals = vc.spark.aggregate(rows, ours, by=key, aggs=aggs, broadcast=small)
            else:
                totals = theirs(rows).groupBy(key).agg(functions.sum("l_extendedprice"))
            return (
                totals.toDF("key", "total").selectExpr("key", "double(total)").sort("key").toArrow()
            )

        for name, case in cases.items():
            timed = functools.partial(functools.partial, run, *case)
            yield name, {"alone": timed(False), "ours": timed(True)}


def median_ms(call: Callable[[], Any], runs: int, warm_up_seconds: float) -> float:
    warm_at, times = time.perf_counter() + warm_up_seconds, []
    while len(times) < runs:
        start = time.perf_counter()
        call()
        times += [time.perf_counter() - start] * (start >= warm_at)
    return statistics.median(times) * 1e3


def time_query(calls: dict[str, Callable[[], Any]], runs: int) -> dict[str, float]:
    """The engine's fastest way counts. Ours must give its answer."""
    theirs = {title: call for title, call in calls.items() if not title.startswith("ours")}
    alone = theirs[fastest_way(theirs)[0]]
    expected, times = pa.table(alone()), {"alone": median_ms(alone, runs, 0)}
    for title, call in calls.items():
        if title not in theirs:
            assert_same_rows(pa.table(call()), expected, is_ordered=False)
            times[title] = median_ms(call, runs, WARM_UP_SECONDS)
    return times


def verdict(title: str, times: dict[str, dict[str, float]], has_goal: bool) -> str:
    gains = {name: each["alone"] / each[title] for name, each in times.items()}
    total, worst = gains.pop("Total"), min(gains, key=gains.get)
    facts = (
        f"- {title}: {total:.3g} times as fast in total, and {gains[worst]:.3g} at worst ({worst})."
    )
    if not has_goal or title not in GOALS:
        return facts
    name, in_total, on_each = GOALS[title]
    return f"{facts} {name} {'met' if total >= in_total and gains[worst] >= on_each else 'MISSED'}."


def main() -> None:
    engines = {each.__name__: each for each in (polars, datafusion, spark)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=engines)
    parser.add_argument("--scale", type=float, default=10, help="of TPC-H")
    parser.add_argument("--money", choices=["decimal", "float64"])
    parser.add_argument("--runs", type=int, default=9)
    arguments = parser.parse_args()
    # DataFusion's float sums differ from run to run, so its Q15 may find no row.
    arguments.money = arguments.money or (
        "decimal" if arguments.engine == "datafusion" else "float64"
    )
    context, times = vc.Context(), {}
    print(f"{context.device}, TPC-H at scale {arguments.scale:g}. Medians in ms.\n")

    def show(name: str, row: dict[str, float]) -> None:
        if not times:
            print(f"| | {' | '.join(row)} |\n{'|---' * (1 + len(row))}|")
        times[name] = row
        print(f"| {name} | {' | '.join(f'{ms:.4g}' for ms in row.values())} |", flush=True)

    for name, calls in engines[arguments.engine](
        generate(arguments.scale, arguments.money), context
    ):
        show(name, row := time_query(calls, arguments.runs))
    show("Total", {title: sum(each[title] for each in times.values()) for title in row})
    has_goal = context.info().is_gpu and (arguments.scale, arguments.money) == (10, "float64")
    print("", *(verdict(title, times, has_goal) for title in list(row)[1:]), sep="\n")


if __name__ == "__main__":
    main()
