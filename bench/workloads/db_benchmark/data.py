"""db-benchmark's tables. They depend on the seed, but not on the number of threads."""

import math
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..dataset import Dataset
from ..parallel import CHUNK_ROWS, in_parallel


def _labels(numbers: pa.Array | np.ndarray, digits: int = 0) -> pa.Array:
    text = pc.ascii_lpad(pc.cast(numbers, pa.string()), digits, "0")
    return pc.binary_join_element_wise("id", text, "")


def _sorted_rows(keys: list[np.ndarray]) -> list[np.ndarray]:
    """By as many leading keys as fit one word. The others are in random order, so need not move."""
    sizes = [int(key.max()) + 1 for key in keys]
    while math.prod(sizes) >= 1 << 63:
        sizes.pop()
    packed = np.ravel_multi_index(keys[: len(sizes)], sizes)
    packed.sort()
    return [key.astype(np.int32) for key in np.unravel_index(packed, sizes)] + keys[len(sizes) :]


def _table(
    random: np.random.Generator,
    numbers: dict[str, np.ndarray],
    real: str,
    nulls: float,
    finish: Callable[[dict[str, pa.Array]], dict[str, pa.Array]],
) -> pa.Table:
    """Chunk by chunk, adds a column of reals and the nulls, and lets `finish` make the strings."""

    def chunk(start: int, random: np.random.Generator) -> pa.RecordBatch:
        columns = {name: values[start : start + CHUNK_ROWS] for name, values in numbers.items()}
        count = min(CHUNK_ROWS, rows - start)
        columns[real] = random.integers(0, 10**8, count) / 1e6
        arrays = {
            name: pa.array(values, mask=random.random(count) < nulls if nulls else None)
            for name, values in columns.items()
        }
        return pa.record_batch(finish(arrays))

    rows = len(numbers["id1"])
    starts = range(0, rows, CHUNK_ROWS)
    return pa.Table.from_batches(in_parallel(chunk, starts, random.spawn(len(starts))))


def for_group_by(
    rows: int, keys: int = 100, nulls: float = 0, is_sorted: bool = False, seed: int = 0
) -> Dataset:
    """One table, x. `nulls` is each column's share of them."""
    random = np.random.default_rng([seed, 0])
    many = max(rows // keys, 1)
    sizes = {"id1": keys, "id2": keys, "id3": many, "id4": keys, "id5": keys, "id6": many}
    sizes |= {"v1": 5, "v2": 15}
    columns = in_parallel(
        lambda size, random: random.integers(1, size + 1, rows, np.int32),
        sizes.values(),
        random.spawn(len(sizes)),
    )
    if is_sorted:
        columns[:6] = _sorted_rows(columns[:6])
    labels = {
        name: _labels(np.arange(sizes[name] + 1), digits)
        for name, digits in (("id1", 3), ("id2", 3), ("id3", 10))
    }

    def with_strings(arrays: dict) -> dict:
        return arrays | {name: values.take(arrays[name]) for name, values in labels.items()}

    table = _table(random, dict(zip(sizes, columns, strict=True)), "v3", nulls, with_strings)
    return Dataset({"x": table}, categories={name: values[1:] for name, values in labels.items()})


def for_join(rows: int, nulls: float = 0, is_sorted: bool = False, seed: int = 0) -> Dataset:
    """The left table x, which alone has nulls, and the right tables small, medium and big."""
    random = np.random.default_rng([seed, 1])
    sizes = [min(max(rows // 10**6, 10), rows), min(max(rows // 10**3, 10), rows), rows]
    # Each side lacks a tenth of the other's keys.
    pools = [
        random.permutation(np.arange(1, size + size // 10 + 1, dtype=np.int32)) for size in sizes
    ]
    left = [pool[:size] for pool, size in zip(pools, sizes, strict=True)]
    right = [pool[-size:] for pool, size in zip(pools, sizes, strict=True)]

    def table(
        keys: list[np.ndarray], real: str, nulls: float, random: np.random.Generator
    ) -> pa.Table:
        """The last key is unique. The others repeat."""
        columns = [key[random.integers(0, len(key), len(keys[-1]), np.int32)] for key in keys[:-1]]
        columns.append(random.permutation(keys[-1]))
        columns = _sorted_rows(columns) if is_sorted else columns
        numbers = {f"id{index}": column for index, column in enumerate(columns, 1)}

        def with_strings(arrays: dict) -> dict:
            strings = {f"id{index}": _labels(arrays[name]) for index, name in enumerate(numbers, 4)}
            return {name: arrays[name] for name in numbers} | strings | {real: arrays[real]}

        return _table(random, numbers, real, nulls, with_strings)

    recipes = {"x": (left, "v1", nulls)}
    recipes |= {
        name: (right[:count], "v2", 0) for count, name in enumerate(("small", "medium", "big"), 1)
    }
    tables = in_parallel(
        lambda recipe, random: table(*recipe, random), recipes.values(), random.spawn(4)
    )
    # id6 has a value for each row, so an enum would gain nothing.
    categories = {"id4": _labels(pools[0]), "id5": _labels(pools[1])}
    return Dataset(dict(zip(recipes, tables, strict=True)), categories=categories)
