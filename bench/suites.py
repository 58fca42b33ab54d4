"""Times a suite of queries on this library, Polars and DuckDB, and prints the table.

With --results, each engine can run in a process of its own, in any order. A time counts only once
its answer agrees with DuckDB's, of which the file keeps a summary.
"""

import argparse
import dataclasses
import functools
import importlib
import importlib.util
import json
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from workloads import engines, report
from workloads.clicks import data as clicks
from workloads.dataset import Dataset
from workloads.db_benchmark import data as db_benchmark
from workloads.results import QUERY_NAMES, Results
from workloads.timing import time_query

ENGINES = ["duckdb", "polars", "ours"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suite", nargs="?", choices=QUERY_NAMES, help="without one, only reports on --results")
    add("--scale", type=float, default=10, help="of TPC-H")
    add("--money", choices=["decimal", "float64"], default="decimal", help="of TPC-H")
    add(
        "--rows",
        type=lambda text: int(float(text)),
        default=10**8,
        help="of db-benchmark or clicks",
    )
    add("--keys", type=int, default=100, help="the values of db-benchmark's small group keys")
    add("--nulls", type=float, default=0, help="their share in db-benchmark, such as 0.05")
    add("--sorted", action="store_true", help="sort db-benchmark's rows by their keys")
    add("--seed", type=int, default=0, help="of db-benchmark or clicks")
    add("--plain-keys", action="store_true", help="no enums for peers; their faster time counts")
    add("--queries", nargs="+", help="such as q1 q6, or g1 j5")
    add("--engines", nargs="+", choices=ENGINES, default=ENGINES)
    add("--device", help="as VC_DEVICE")
    add("--runs", type=int, default=9)
    add("--peer-seconds", type=float, default=1e9, help="after 3 runs, a peer's limit for a query")
    add("--explain", action="store_true", help="print our plans, with each step's rows and time")
    add("--results", type=Path, help="a JSON file that keeps timings between runs")
    add("--chart", type=Path, help="an SVG file to draw all the results in")
    arguments = parser.parse_args()
    if not arguments.suite and not (arguments.results and arguments.results.exists()):
        parser.error("name a suite, or a file of --results that exists")
    if arguments.suite and (
        unknown := set(arguments.queries or []) - set(QUERY_NAMES[arguments.suite])
    ):
        parser.error(f"{arguments.suite} has no query {min(unknown)}")
    if min(arguments.runs, arguments.rows, arguments.keys, arguments.scale) <= 0:
        parser.error("--runs, --rows, --keys and --scale must be positive")
    return arguments


def describe_data(
    a: argparse.Namespace,
) -> tuple[str, str | None, dict[str, Callable[[], Dataset]]]:
    """A title, the target for this data, and the generator for each first letter of a query."""
    if a.suite == "tpch":
        # It needs pyarrow's Parquet reader, which db-benchmark can do without.
        tpch = importlib.import_module("workloads.tpch.data")
        title = f"TPC-H, scale {a.scale:g}, {a.money} money"
        return (
            title,
            "W1" if a.scale == 10 else None,
            {"q": lambda: tpch.generate(a.scale, a.money)},
        )
    if a.suite == "clicks":
        title = f"Page views, {a.rows:,} rows, seed {a.seed}"
        return title, None, {"c": lambda: clicks.generate(a.rows, a.seed)}
    title = (
        f"db-benchmark, {a.rows:,} {'sorted ' if a.sorted else ''}rows, {a.keys} keys, "
        f"{100 * a.nulls:g}% nulls, seed {a.seed}"
    )
    generators = {
        "g": lambda: db_benchmark.for_group_by(a.rows, a.keys, a.nulls, a.sorted, a.seed),
        "j": lambda: db_benchmark.for_join(a.rows, a.nulls, a.sorted, a.seed),
    }
    return title, "W2" if a.rows == 10**8 else None, generators


def run_engine(
    choice: str, data: Dataset, queries: list[str], arguments: argparse.Namespace, results: Results
) -> Iterator[str]:
    """Yields a line of news after each query. The engine's tables are freed when it ends."""
    if choice == "ours":
        engine = engines.Ours(importlib.import_module("vulkan_columnar").Context(arguments.device))
    else:
        engine = engines.Polars() if choice == "polars" else engines.DuckDB()
    name = engine.name
    if arguments.plain_keys and data.categories and choice != "ours":
        name, data = f"{name}, plain keys", dataclasses.replace(data, categories={})
    start = time.perf_counter()
    engine.load(arguments.suite, data)
    results.import_seconds.setdefault(name, {})[queries[0][0]] = time.perf_counter() - start
    timings = results.timings.setdefault(name, {})
    for query in queries:
        try:
            timings[query] = time_query(engine, query, arguments.runs, arguments.peer_seconds)
            news = f"{timings[query]['wall_ms']:.2f} ms"
            if arguments.explain and choice == "ours":
                print(f"\n{query} {engine.build(query).explain(analyze=True)}", flush=True)
        except Exception as error:  # One failure must not cost the other queries' timings.
            news = f"{type(error).__name__}: {error}"
            timings[query] = {"error": news}
        yield f"{name}, {query}: {news} {results.fault(name, query) or ''}"


def run_suite(
    arguments: argparse.Namespace, generators: dict, results: Results, save: Callable
) -> None:
    queries = arguments.queries or QUERY_NAMES[arguments.suite]
    bar = None
    if sys.stderr.isatty() and importlib.util.find_spec("tqdm"):
        steps = len(queries) * len(arguments.engines)
        bar = importlib.import_module("tqdm").tqdm(total=steps, unit="query", leave=False)
    for letter, generate in generators.items():
        if chosen := [query for query in queries if query.startswith(letter)]:
            data = generate()
            for choice in arguments.engines:
                for news in run_engine(choice, data, chosen, arguments, results):
                    save()
                    if bar is None:
                        print(news, file=sys.stderr)
                    else:
                        bar.set_postfix_str(news, refresh=False)
                        bar.update()
            del data
    if bar is not None:
        bar.close()


def save_results(cases: dict[str, Results], path: Path | None) -> None:
    if path:
        draft = path.with_name(f"{path.name}.part")
        draft.write_text(json.dumps(cases, default=dataclasses.asdict))
        draft.replace(path)


def main() -> None:
    arguments = parse_arguments()
    path = arguments.results
    saved = json.loads(path.read_text()) if path and path.exists() else {}
    shown = cases = {title: Results(**fields) for title, fields in saved.items()}
    if arguments.suite:
        title, target, generators = describe_data(arguments)
        shown = {title: cases.setdefault(title, Results(arguments.suite, target))}
        run_suite(arguments, generators, cases[title], functools.partial(save_results, cases, path))
    print("\n\n".join(report.markdown(*case) for case in shown.items()))
    if arguments.chart:
        importlib.import_module("workloads.chart").draw(cases, arguments.chart)
    faults = [
        f"{name}, {query}: {timing.get('error', 'the answer differs from that of DuckDB')}"
        for results in shown.values()
        for name, timings in results.timings.items()
        for query, timing in timings.items()
        if results.fault(name, query) in ("WRONG", "FAILED")
    ]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
