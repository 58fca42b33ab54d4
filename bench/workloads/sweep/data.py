"""A table for each type and shape. Its columns `a` and `b` have those, and the others are plain."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

SHAPES = ["uniform", "nulls", "sorted", "skewed", "constant", "chunked"]
CHUNKS = 10_000


def _text(prefix: str, numbers: np.ndarray) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pc.cast(numbers, pa.string()), "")


def _scaled(dtype: str, end: float) -> Callable[[np.ndarray], pa.Array]:
    return lambda shares: pa.array((shares * end).astype(dtype))


# Each makes its values, in the same order, of numbers from 0 to 1. Sums do not overflow.
TYPES: dict[str, Callable[[np.ndarray], pa.Array]] = {
    "bool": lambda shares: pa.array(shares > 0.5),
    "int8": _scaled("int8", 100),
    "uint16": _scaled("uint16", 30_000),
    "int32": _scaled("int32", 10**9),
    "int64": _scaled("int64", 10**10),
    "float32": _scaled("float32", 1000),
    "float64": _scaled("float64", 1000),
    "decimal": lambda shares: (
        _scaled("int64", 10**9)(shares).view(pa.decimal64(15, 2)).cast(pa.decimal128(15, 2))
    ),
    "date": lambda shares: _scaled("int32", 20_000)(shares).view(pa.date32()),
    "timestamp": lambda shares: _scaled("int64", 2 * 10**15)(shares).view(pa.timestamp("us")),
    "short strings": lambda shares: _text("", (1000 + shares * 1000).astype(int)),
    "long strings": lambda shares: _text(
        "/archive/reports/by-customer/current/", (10**12 * (1 + shares)).astype(int)
    ),
}


def table(kind: str, shape: str, rows: int, seed: int) -> pa.Table:
    random = np.random.default_rng(seed)

    def column() -> pa.Array:
        shares = random.random(rows)
        if shape == "sorted":
            shares.sort()
        elif shape == "skewed":
            shares = 1 - 1 / (1 + random.zipf(1.2, rows) % 10**6)
        elif shape == "constant":
            shares.fill(0.7)
        values = TYPES[kind](shares)
        return pc.if_else(random.random(rows) < 0.05, None, values) if shape == "nulls" else values

    whole = pa.table(
        {
            "a": column(),
            "b": column(),
            "key": random.integers(0, 1000, rows, np.int32),
            "keep": random.random(rows) < 0.5,
            "value": random.integers(0, 1000, rows),
        }
    )
    size = -(-rows // CHUNKS) if shape == "chunked" else rows
    return pa.Table.from_batches(whole.to_batches(size))
