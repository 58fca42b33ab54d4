"""Times operations over every type and shape of data beside the peers, and lists the worst."""

import argparse
import itertools
import math
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl
import pyarrow as pa
import vulkan_columnar as vc
from polars.testing import assert_frame_equal
from workloads.sweep.data import SHAPES, TYPES, table
from workloads.sweep.peers import PEERS, Way, polars
from workloads.sweep.queries import OPERATIONS, Operation

HEADER = "| | First run | Ours | GB/s | Best peer | Its time | Speed-up |\n" + "|---" * 7 + "|"


@dataclass
class Result:
    case: str
    arrow_bytes: int  # Of the columns that the operation names, and of its result.
    peer: str
    first_ms: float
    ours_ms: float
    peer_ms: float

    @property
    def speed(self) -> float:
        return self.peer_ms / self.ours_ms

    @property
    def rate(self) -> float:
        return self.arrow_bytes / self.ours_ms / 1e6

    def __str__(self) -> str:
        return (
            f"| {self.case} | {self.first_ms:.3g} | {self.ours_ms:.3g} | {self.rate:.3g} "
            f"| {self.peer} | {self.peer_ms:.3g} | {self.speed:.3g} |"
        )


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = call()
    return (time.perf_counter() - start) * 1e3, result


def check(found: pl.DataFrame, expected: pl.DataFrame, operation: Operation) -> None:
    """Names and types may differ, and sums of float32 a little."""
    found.columns = expected.columns
    order = [] if operation.keeps_order else expected.columns
    sides = [
        each.sort(order) if order else each for each in (found.cast(expected.schema), expected)
    ]
    tolerance = 1e-3 if pl.Float32 in expected.dtypes else 1e-9
    assert_frame_equal(*sides, rel_tol=tolerance, abs_tol=1e-6)


def our_ways(context: vc.Context, data: pa.Table, through: str) -> Callable[[Operation], Callable]:
    if through == "polars":
        engine = vc.Engine(context, fallback="raise")
        pinned = engine.pin(pl.from_arrow(data, rechunk=False))
        return lambda operation: lambda: operation.build(pinned, pl).collect(engine=engine)
    resident = context.from_arrow(data)
    if through == "collect":
        return lambda operation: operation.build(resident, vc).collect
    return lambda operation: lambda: operation.build(resident, vc).collect()


def fastest_right(ways: list[Way], expected: pl.DataFrame, operation: Operation) -> Way | None:
    """A peer may differ by a rule of its own, or refuse a sum that overflows."""

    best, best_ms = None, math.inf
    for way in ways:
        try:
            # One run can mislead, so ways that are close get another.
            if timed(way.run)[0] < 3 * best_ms and (way_ms := timed(way.run)[0]) < best_ms:
                check(way.to_frame(way.run()), expected, operation)
                best, best_ms = way, way_ms
        except Exception as error:
            print(f"{way.peer} is left out: {error}".splitlines()[0], file=sys.stderr)
    return best


def cases(arguments: argparse.Namespace) -> Iterator[Result]:
    context = vc.Context(arguments.device)
    print(f"{context.device}, through {arguments.through}. Medians in ms.\n\n{HEADER}")
    for rows, kind, shape in itertools.product(arguments.rows, TYPES, SHAPES):
        chosen = {
            case: name
            for name, operation in OPERATIONS.items()
            if kind in operation.types
            and re.search(arguments.cases, case := f"{name}, {kind}, {shape}, {rows:.0e}")
        }
        if not chosen:
            continue
        data = table(kind, shape, rows, arguments.seed)
        prepare, reference = our_ways(context, data, arguments.through), polars(data)
        peers = [PEERS[name](data) for name in arguments.peers]
        for case, name in chosen.items():
            operation = OPERATIONS[name]
            ours, expected = prepare(operation), reference(name)[0].run()
            first_ms, answer = timed(ours)
            try:
                check(pl.DataFrame(answer), expected, operation)
            except AssertionError as error:
                sys.exit(f"{case}: {error}")
            best = fastest_right([way for peer in peers for way in peer(name)], expected, operation)
            if best is None:
                continue
            # They take turns, so that a slow spell of the machine hits both.
            turns = [(timed(ours)[0], timed(best.run)[0]) for _ in range(arguments.runs)]
            moved = operation.inputs(data).nbytes + expected.estimated_size()
            medians = map(statistics.median, zip(*turns, strict=True))
            yield Result(case, moved, best.peer, first_ms, *medians)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--rows", nargs="+", type=lambda text: int(float(text)), default=[10**3, 10**5, 10**7])
    add("--cases", default="", help="a pattern, such as 'sort, .*, nulls'")
    add("--device", help="as VC_DEVICE")
    add("--peers", nargs="+", choices=PEERS, default=["polars", "duckdb"], help="torch needs CUDA")
    add(
        "--through",
        choices=["python", "collect", "polars"],
        default="python",
        help="collect times vc_plan_collect alone, and polars its engine on pinned frames",
    )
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
    print(f"\n{len(results)} cases, {mean:.3g} times the best peer's speed by geometric mean.")
    for title, key in (("beside it", lambda x: x.speed), ("in bytes a second", lambda x: x.rate)):
        worst = sorted(results, key=key)[: arguments.worst]
        if worst:
            print(f"\nThe slowest {title}:\n\n{HEADER}", *worst, sep="\n")


if __name__ == "__main__":
    main()
