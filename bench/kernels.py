"""C1: every vector kernel on every type, from Python, beside the fastest of its peers."""

import ctypes
import itertools
import json
import math
import operator
import re
import statistics
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from c_api import Strings
from measure import time_side_by_side

from bench import NUMERIC_TYPES, Bench

SIZES = (10**3, 10**5, 10**7)
OURS = ("kernel", "column")
SHAPES = ("array, array", "array, scalar", "scalar, array")
FASTER_BY, NEVER_UNDER = 2, 0.9

# Python's operator, NumPy's function and Arrow's, for each of our names.
COMPARISONS = {
    "eq": (operator.eq, np.equal, pc.equal),
    "ne": (operator.ne, np.not_equal, pc.not_equal),
    "lt": (operator.lt, np.less, pc.less),
    "le": (operator.le, np.less_equal, pc.less_equal),
    "gt": (operator.gt, np.greater, pc.greater),
    "ge": (operator.ge, np.greater_equal, pc.greater_equal),
}
FUNCTIONS = COMPARISONS | {
    "add": (operator.add, np.add, pc.add),
    "sub": (operator.sub, np.subtract, pc.subtract),
    "mul": (operator.mul, np.multiply, pc.multiply),
    "div": (operator.truediv, np.divide, pc.divide),
    "rem": (operator.mod, np.fmod, None),
    "negate": (operator.neg, np.negative, pc.negate),
}


@dataclass
class Result:
    family: str
    label: str
    rows: int
    seconds: dict[str, float]

    def speed_up(self, *ours: str) -> float:
        peers = [time for name, time in self.seconds.items() if name not in OURS]
        return min(peers) / min(self.seconds[name] for name in ours if name in self.seconds)


class Operands:
    """The same two arrays and the same scalar, as each contender holds them."""

    def __init__(self, bench: Bench, dtype: str, rows: int) -> None:
        if dtype.startswith("float"):
            a, b = bench.random.normal(0, 1000, (2, rows)).astype(dtype)
        else:
            # Divisors of every size, and so some zeros.
            shifts = bench.random.integers(0, np.iinfo(dtype).bits, rows).astype(dtype)
            a, b = bench.full_range(dtype, rows), bench.full_range(dtype, rows) >> shifts
        scalar = a.dtype.type(bench.random.integers(25, 60) * 2 + 1)
        x, y = pa.array(a), pa.array(b)
        self.held = {
            "kernel": (a, b, scalar.item()),
            "column": (bench.context.column(x), bench.context.column(y), scalar.item()),
            "numpy": (a, b, scalar),
            "arrow": (x, y, pa.scalar(scalar)),
            "polars": (pl.from_arrow(x), pl.from_arrow(y), scalar.item()),
        }

    def of(self, contender: str, shape: str) -> tuple:
        a, b, scalar = self.held[contender]
        return {"array": (a,), SHAPES[0]: (a, b), SHAPES[1]: (a, scalar), SHAPES[2]: (scalar, b)}[
            shape
        ]


def contenders(bench: Bench, data: Operands, name: str, shape: str, like: np.ndarray) -> tuple:
    """The calls, and the kernel's result. It and NumPy write into memory that they already have."""
    by_operator, by_numpy, by_arrow = FUNCTIONS[name]
    of = partial(data.of, shape=shape)
    vector, out = bench.vc.vector, np.empty_like(like)
    bitmap = np.empty(vector.bitmap_words(len(like)), np.uint64)
    is_guarded = name in ("div", "rem") and data.held["numpy"][0].dtype.kind != "f"
    outputs = (out, bitmap) if is_guarded else (bitmap,) if name in COMPARISONS else (out,)
    kernel = getattr(vector, f"guarded_{name}" if is_guarded else name)
    calls = {
        "kernel": partial(kernel, *of("kernel"), *outputs),
        "numpy": partial(by_numpy, *of("numpy"), out),
        "polars": partial(by_operator, *of("polars")),
    }
    if name != "rem":
        calls["column"] = partial(by_operator, *of("column"))
    elif shape != SHAPES[2]:
        calls["column"] = partial(bench.vc.Column.rem, *of("column"))
    if by_arrow:
        calls["arrow"] = partial(by_arrow, *of("arrow"))
    if is_guarded and name == "div":
        calls["arrow"] = lambda: pc.divide(*(x.cast(pa.float64(), False) for x in of("arrow")))
    if is_guarded and shape != SHAPES[1]:
        # A peer also finds the zeros, but need not clear the results there. Polars' % does both.
        finders = {"numpy": partial(np.not_equal, of("numpy")[1], 0, np.empty(len(out), bool))}
        if name == "div":
            finders["polars"] = partial(operator.ne, of("polars")[1], 0)
            finders["arrow"] = partial(
                pc.not_equal, of("arrow")[1], pa.scalar(0, of("arrow")[1].type)
            )
        for peer, find in finders.items():
            calls[peer] = lambda find=find, divide=calls[peer]: (find(), divide())[1]
    calls["kernel"]()
    written = np.unpackbits(bitmap.view(np.uint8), count=len(like), bitorder="little")
    return calls, written if name in COMPARISONS else out.copy()


def as_numpy(result: Any) -> np.ndarray:
    if isinstance(result, np.ndarray):
        return result
    values = result.to_arrow() if hasattr(result, "to_arrow") else pa.array(result)
    return (values.fill_null(0) if values.null_count else values).to_numpy(zero_copy_only=False)


def measure_numbers(bench: Bench, data: Operands, name: str, shape: str) -> dict[str, float]:
    operands = data.of("numpy", shape)
    expected = FUNCTIONS[name][1](*operands)
    calls, from_kernel = contenders(bench, data, name, shape, expected)
    counts = np.isfinite(expected)
    for contender in list(calls):
        try:
            result = from_kernel if contender == "kernel" else as_numpy(calls[contender]())
        except pl.exceptions.InvalidOperationError:
            result = None
        # Polars has only the remainder with the divisor's sign, which is as much work.
        wanted = np.mod(*operands) if (contender, name) == ("polars", "rem") else expected
        if result is None or not ((result == wanted) | ~counts).all():
            if contender in OURS:
                raise AssertionError(f"{contender} gave a wrong result for {name} of {shape}")
            del calls[contender]
    return time_side_by_side(calls)


def number_cases(bench: Bench, rows: int, wanted: Callable[[str], Any]) -> Iterator[Result]:
    for dtype in NUMERIC_TYPES:
        data = Operands(bench, dtype, rows)
        for name in FUNCTIONS:
            if name in COMPARISONS:
                family, shapes = "comparison", SHAPES[:2]
            elif name in ("div", "rem") and not dtype.startswith("float"):
                family, shapes = "guarded division", SHAPES
            else:
                family, shapes = (
                    ("negate", ["array"]) if name == "negate" else ("arithmetic", SHAPES)
                )
            for shape in shapes:
                if wanted(label := f"{name} {dtype} ({shape}) {rows}"):
                    yield Result(family, label, rows, measure_numbers(bench, data, name, shape))


def string_cases(bench: Bench, rows: int, wanted: Callable[[str], Any]) -> Iterator[Result]:
    """Through C, the only binding that they have. The words have 1 to 19 digits."""
    words = pa.array(bench.full_range("uint64", 1000) >> np.arange(1000, dtype=np.uint64) % 64)
    a, b = (words.cast(pa.string()).take(bench.random.integers(0, 1000, rows)) for _ in "ab")
    bitmap = np.empty(rows // 64 + 1, np.uint64)
    for (op, name), shape in itertools.product(enumerate(COMPARISONS), range(2)):
        if not wanted(label := f"{name} string ({SHAPES[shape]}) {rows}"):
            continue
        by_operator, _, by_arrow = COMPARISONS[name]
        arguments = Strings.of(a), Strings.of(b), ctypes.c_size_t(rows), bitmap.ctypes
        right = b[0].as_py() if shape else pl.from_arrow(b)
        calls = {
            "kernel": partial(bench.c.dll.vc_vector_compare_strings, op, shape, *arguments),
            "arrow": partial(by_arrow, a, b[0] if shape else b),
            "polars": partial(by_operator, pl.from_arrow(a), right),
        }
        bench.c.check(calls["kernel"]())
        result = pa.Array.from_buffers(pa.bool_(), rows, [None, pa.py_buffer(bitmap)])
        if not result == calls["arrow"]() == calls["polars"]().to_arrow():
            raise AssertionError(f"wrong result for {label}")
        yield Result("strings, no target", label, rows, time_side_by_side(calls))


def summarise(results: list[Result], ours: tuple[str, ...]) -> None:
    print("| Speed-up | " + " | ".join(f"{rows:,}" for rows in SIZES) + " | All | Worst | Target |")
    print("|---" * (len(SIZES) + 4) + "|")
    for family in dict.fromkeys(result.family for result in results):
        cases = [result for result in results if result.family == family]
        groups = [[case for case in cases if case.rows == rows] for rows in SIZES] + [cases]
        means = [
            statistics.geometric_mean([case.speed_up(*ours) for case in group] or [math.nan])
            for group in groups
        ]
        worst = min(case.speed_up(*ours) for case in cases)
        is_fast = family in ("arithmetic", "negate") or means[-1] >= FASTER_BY
        verdict = "met" if is_fast and worst >= NEVER_UNDER else "MISSED"
        cells = [
            family,
            *(f"{x:.2f}" for x in (*means, worst)),
            verdict * ("no target" not in family),
        ]
        print(f"| {' | '.join(cells)} |")
    slow = sorted(
        (r for r in results if r.speed_up(*ours) < NEVER_UNDER), key=lambda r: r.speed_up(*ours)
    )
    print(f"\n{len(slow)} of {len(results)} cases are under {NEVER_UNDER}.")
    for result in slow[:12]:
        times = ", ".join(f"{name} {time * 1e6:.4g}" for name, time in result.seconds.items())
        print(f"- {result.speed_up(*ours):.2f}: {result.label}; in us, {times}")


def report(bench: Bench, pattern: str, path: Path | None) -> None:
    results = []
    with np.errstate(all="ignore"):
        for rows, cases in itertools.product(SIZES, (number_cases, string_cases)):
            results += cases(bench, rows, partial(re.search, pattern))
    if path:
        path.write_text(json.dumps(list(map(asdict, results))))
    print("The kernels alone, on one thread:\n")
    summarise(results, OURS[:1])
    print("\nThe faster of the kernel and the same operation on a Column, with all threads:\n")
    summarise(results, OURS)
