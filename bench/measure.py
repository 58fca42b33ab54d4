"""How a case is described, checked and timed."""

import contextlib
import itertools
import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import pyarrow as pa

FEWEST_RUNS = 9
MOST_RUNS = 201
ENOUGH_SECONDS = 0.2
# A GPU that has been idle takes some tenths of a second to raise its clocks.
WARM_UP_SECONDS = 0.7
# Shorter calls are repeated within a turn, so that the clock and cold caches count for little.
TURN_SECONDS = 0.001


@dataclass
class Run:
    """One contender's way to do a case, with its data already in place."""

    work: Callable[[], Any]
    # Turns what `work` returned into a list of numbers and arrays, for checking.
    answer: Callable[[Any], list] = lambda result: [result]
    # A context manager whose value has the device's `seconds`, for the library's own runs.
    timer: Callable[[], contextlib.AbstractContextManager] | None = None
    stored_bytes: Callable[[Any], int] | None = None


@dataclass
class Case:
    """`contenders` prepare their Run only when asked, so that their data need not fit together."""

    expected: list | None
    contenders: dict[str, Callable[[], Run]] = field(default_factory=dict)
    # Makes of an answer what is compared, where that is too large to compare or has no fixed order.
    summarise: Callable[[list], list] = lambda answer: answer


@dataclass
class Timing:
    wall_ms: float
    kernel_ms: float | None = None
    stored_bytes: int | None = None


def chunked(values: Any) -> pa.ChunkedArray:
    return values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])


def _is_same(actual: Any, expected: Any) -> bool:
    if isinstance(expected, float):
        return math.isclose(actual, expected, rel_tol=1e-9)
    if isinstance(expected, int | Decimal | str):
        return actual == expected
    return chunked(actual).equals(chunked(expected))


def measure(run: Run, case: Case) -> Timing:
    """The median of warm runs, each of which does all the work again."""
    result = run.work()
    if case.expected is not None and not all(
        _is_same(*pair)
        for pair in zip(case.summarise(run.answer(result)), case.expected, strict=True)
    ):
        raise AssertionError("wrong result")
    stored_bytes = run.stored_bytes(result) if run.stored_bytes else None

    warm_at = time.perf_counter() + WARM_UP_SECONDS
    while time.perf_counter() < warm_at:
        result = None
        result = run.work()

    walls = []
    while len(walls) < FEWEST_RUNS or (len(walls) < MOST_RUNS and sum(walls) < ENOUGH_SECONDS):
        result = None
        start = time.perf_counter()
        result = run.work()
        walls.append(time.perf_counter() - start)

    # Timestamps cost a little wall time, so they get runs of their own.
    kernels = []
    while run.timer and len(kernels) < FEWEST_RUNS:
        result = None
        with run.timer() as timer:
            result = run.work()
        kernels.append(timer.seconds)
    return Timing(
        statistics.median(walls) * 1e3,
        statistics.median(kernels) * 1e3 if kernels else None,
        stored_bytes,
    )


def time_side_by_side(calls: dict[str, Callable[[], Any]]) -> dict[str, float]:
    """Median seconds a call. They take turns, so that a slow spell of the machine hits them all."""

    def seconds_each(call: Callable[[], Any], repeats: int) -> float:
        start = time.perf_counter()
        for _ in itertools.repeat(None, repeats):
            call()
        return (time.perf_counter() - start) / repeats

    repeats = {
        name: math.ceil(TURN_SECONDS / min(seconds_each(call, 1) for _ in range(2)))
        for name, call in calls.items()
    }
    turns = [
        {name: seconds_each(call, repeats[name]) for name, call in calls.items()}
        for _ in range(FEWEST_RUNS)
    ]
    return {name: statistics.median(turn[name] for turn in turns) for name in calls}
