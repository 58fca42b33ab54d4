"""How one query is timed on one engine."""

import statistics
import time
from collections.abc import Callable
from typing import Any

from .engines import DuckDB, Ours, Polars, Ways
from .summary import summarise

FEWEST_RUNS = 3
# A GPU lowers its clocks while the host checks a result.
WARM_UP_SECONDS = 0.7


def _seconds(work: Callable[[], Any]) -> float:
    """Freeing the result is not counted."""
    start = time.perf_counter()
    _result = work()
    return time.perf_counter() - start


def _kernel_seconds(engine: Ours, work: Callable[[], Any]) -> float:
    with engine.context.timer() as timer:
        work()
    return timer.seconds


def fastest_way(ways: Ways) -> tuple[str, float]:
    """And the seconds of its first run."""
    firsts = {way: _seconds(work) for way, work in ways.items()}
    # One run can mislead, so ways that are close get another.
    close = [way for way in ways if firsts[way] <= 2 * min(firsts.values())]
    way = min(close, key=lambda way: _seconds(ways[way])) if len(close) > 1 else close[0]
    return way, firsts[way]


def time_query(engine: Ours | Polars | DuckDB, query: str, runs: int, peer_seconds: float) -> dict:
    """A peer stops short of `runs` once they have taken `peer_seconds`."""
    ways = engine.ways(query)
    way, first = fastest_way(ways)
    work, is_ours = ways[way], isinstance(engine, Ours)

    warm_at = time.perf_counter() + WARM_UP_SECONDS
    while first < WARM_UP_SECONDS or is_ours:
        work()
        if time.perf_counter() > warm_at:
            break
    walls = []
    while len(walls) < runs and (is_ours or len(walls) < FEWEST_RUNS or sum(walls) < peer_seconds):
        result = None
        start = time.perf_counter()
        result = work()
        walls.append(time.perf_counter() - start)

    timing = {
        "wall_ms": statistics.median(walls) * 1e3,
        "first_ms": first * 1e3,
        "runs": len(walls),
        "way": way,
        "version": engine.version,
    }
    if is_ours:
        # Timestamps cost a little wall time, so they get runs of their own.
        kernels = [_kernel_seconds(engine, work) for _ in range(min(runs, FEWEST_RUNS))]
        timing["kernel_ms"] = statistics.median(kernels) * 1e3
    return timing | {"answer": summarise(engine.to_arrow(result))}
