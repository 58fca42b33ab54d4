"""Times operations over every type and shape of data beside Polars, and lists the worst."""

import argparse
import functools
import itertools
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl
import vulkan_columnar as vc
from polars.testing import assert_frame_equal
from workloads.sweep.data import SHAPES, TYPES, table
from workloads.sweep.queries import OPERATIONS, Operation


@dataclass
class Result:
    case: str
    first_ms: float
    ours_ms: float
    polars_ms: float

    @property
    def speed(self) -> float:
        return self.polars_ms / self.ours_ms

    def __str__(self) -> str:
        figures = (self.first_ms, self.ours_ms, self.polars_ms, self.speed)
        return f"| {self.case} | {' | '.join(f'{each:.3g}' for each in figures)} |"


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = call()
    return (time.perf_counter() - start) * 1e3, result


def check(ours: pl.DataFrame, theirs: pl.DataFrame, operation: Operation) -> None:
    """Types may differ, and sums of float32 a little."""
    order = [] if operation.keeps_order else theirs.columns
    sides = [each.sort(order) if order else each for each in (ours.cast(theirs.schema), theirs)]
    assert_frame_equal(*sides, rel_tol=1e-3 if pl.Float32 in theirs.dtypes else 1e-9, abs_tol=1e-6)


def cases(arguments: argparse.Namespace) -> Iterator[Result]:
    context = vc.Context(arguments.device)
    engine = vc.Engine(context, fallback="raise")
    print(f"{context.device}. Medians in ms.\n\n| | First run | Ours | Polars | Speed-up |")
    print("|---" * 5 + "|")
    for rows, kind, shape in itertools.product(arguments.rows, TYPES, SHAPES):
        chosen = {
            case: operation
            for name, operation in OPERATIONS.items()
            if kind in operation.types
            and re.search(arguments.cases, case := f"{name}, {kind}, {shape}, {rows:.0e}")
        }
        if not chosen:
            continue
        data = table(kind, shape, rows, arguments.seed)
        frame = pl.from_arrow(data, rechunk=False)
        resident = engine.pin(frame) if arguments.through_polars else context.from_arrow(data)

        def run(operation: Operation, source: Any, engine: Any = None) -> Any:
            if isinstance(source, pl.LazyFrame):
                return operation.build(source, pl).collect(engine=engine)
            return operation.build(source, vc).collect()

        for case, operation in chosen.items():
            ours = functools.partial(run, operation, resident, engine)
            ways = [
                functools.partial(run, operation, frame.lazy(), name)
                for name in ("in-memory", "streaming")
            ]
            theirs = min(ways, key=lambda way: timed(way)[0])
            first_ms, answer = timed(ours)
            try:
                check(pl.DataFrame(answer), theirs(), operation)
            except AssertionError as error:
                sys.exit(f"{case}: {error}")
            # They take turns, so that a slow spell of the machine hits both.
            turns = [(timed(ours)[0], timed(theirs)[0]) for _ in range(arguments.runs)]
            yield Result(case, first_ms, *map(statistics.median, zip(*turns, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--rows", nargs="+", type=lambda text: int(float(text)), default=[10**3, 10**5, 10**7])
    add("--cases", default="", help="a pattern, such as 'sort, .*, nulls'")
    add("--device", help="as VC_DEVICE")
    add("--through-polars", action="store_true", help="run ours as Polars' engine, pinned")
    add("--runs", type=int, default=9)
    add("--seed", type=int, default=0)
    add("--worst", type=int, default=20, help="how many to list again at the end")
    arguments = parser.parse_args()
    results = []
    for result in cases(arguments):
        print(result, flush=True)
        results.append(result)
    if not results:
        parser.error("no case matches")
    mean = statistics.geometric_mean(result.speed for result in results)
    print(f"\n{len(results)} cases, {mean:.3g} times Polars' speed by geometric mean. The worst:\n")
    print(*sorted(results, key=lambda result: result.speed)[: arguments.worst], sep="\n")


if __name__ == "__main__":
    main()
