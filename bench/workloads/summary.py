"""A result in a few numbers that do not depend on the order of its rows.

Each row's integers, times and strings are hashed together. Floats and decimals are summed with
weights from that hash, so a right value in the wrong row shows too.
"""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

BATCH_ROWS = 1 << 18
NULL_WORD = np.uint64(0xD1B54A32D192ED03)
MULTIPLIER = np.uint64(0x9FB21C651E98DF25)


def _buffer(array: pa.Array, dtype: str, count: int) -> np.ndarray:
    return np.frombuffer(array.buffers()[1], dtype, array.offset + count)[array.offset :]


def _string_words(array: pa.Array) -> np.ndarray:
    """The length and the last 8 bytes, which is where the keys of both suites differ."""
    if pa.types.is_string_view(array.type):
        array = array.cast(pa.large_string())
    offsets = _buffer(array, "i4" if pa.types.is_string(array.type) else "i8", len(array) + 1)
    text = np.frombuffer(array.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]
    padded = np.concatenate([np.zeros(8, np.uint8), text])
    words_before = np.ndarray(len(text) + 1, np.uint64, padded, strides=1)
    lengths = np.diff(offsets).astype(np.uint64)
    return (words_before[offsets[1:] - offsets[0]] >> 8 * (8 - np.minimum(lengths, 8))) + lengths


def _words(array: pa.Array) -> np.ndarray:
    kind = array.type
    if pa.types.is_dictionary(kind):
        values = array.dictionary.cast(pa.large_string())
        return _words(values.take(array.indices))
    if pa.types.is_decimal(kind):
        step = kind.byte_width // 8
        words = np.frombuffer(array.buffers()[1], np.uint64)[array.offset * step :: step][
            : len(array)
        ]
    elif pa.types.is_integer(kind) or pa.types.is_temporal(kind):
        sign = "u" if pa.types.is_unsigned_integer(kind) else "i"
        words = _buffer(array, f"{sign}{kind.byte_width}", len(array)).astype(np.uint64)
    else:
        words = _string_words(array)
    return np.where(array.is_valid(), words, NULL_WORD) if array.null_count else words


def _is_amount(kind: pa.DataType) -> bool:
    """DuckDB exports a sum of integers as a decimal without a fraction."""
    return pa.types.is_floating(kind) or (pa.types.is_decimal(kind) and kind.scale > 0)


def _totals(batch: pa.RecordBatch) -> tuple[int, int, list[float]]:
    hashes = np.ones(len(batch), np.uint64)
    for column in batch.columns:
        if not _is_amount(column.type):
            hashes += _words(column)
            hashes *= MULTIPLIER
            hashes ^= hashes >> 29
    weights = 1 + (hashes >> 48) / 2**16
    exact, sums = 0, []
    for column in batch.columns:
        if _is_amount(column.type):
            values = column.cast(pa.float64()).to_numpy(zero_copy_only=False)
            sums.append(float(np.nansum(values * weights)))
            exact += int(hashes[np.isnan(values)].sum())
            if pa.types.is_decimal(column.type):
                exact += int((_words(column) * (hashes | 1)).sum())
    return int(hashes.sum()), exact, sums


def summarise(table: pa.Table) -> dict:
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        parts = list(pool.map(_totals, filter(len, table.to_batches(BATCH_ROWS))))
    return {
        "shape": list(table.shape),
        "keys": sum(part[0] for part in parts) % 2**64,
        "decimals_and_nulls": sum(part[1] for part in parts) % 2**64,
        "sums": [math.fsum(sums) for sums in zip(*(part[2] for part in parts), strict=True)],
    }


def agrees(actual: dict, expected: dict, *, is_strict: bool) -> bool:
    """Polars cannot be held strictly: it rounds products of decimals, and sums no values to 0."""
    exact = ["shape", "keys", "decimals_and_nulls"] if is_strict else ["shape", "keys"]
    return (
        all(actual[key] == expected[key] for key in exact)
        and len(actual["sums"]) == len(expected["sums"])
        and all(
            math.isclose(*pair, rel_tol=1e-9 if is_strict else 1e-4)
            for pair in zip(actual["sums"], expected["sums"], strict=True)
        )
    )
