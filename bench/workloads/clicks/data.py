"""The table of page views. It depends on the seed, but not on the number of threads."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..dataset import Dataset
from ..parallel import CHUNK_ROWS, in_parallel

FLAGS = 40
START = np.datetime64("2026-03-01", "us")
SECONDS = 31 * 86_400
SYLLABLES = ["ka", "lo", "mi", "tur", "ne", "sha", "vo", "ri", "é", "дом", "pel", "zu", "an", "os"]
WORDS = pa.array([a + b + c for a in SYLLABLES for b in SYLLABLES for c in ["", *SYLLABLES]])


def _scrambled(numbers: np.ndarray) -> np.ndarray:
    """One to one, and spread over all 64 bits."""
    return (numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)).view(np.int64)


def _word(numbers: np.ndarray, position: int) -> pa.Array:
    return WORDS.take((_scrambled(numbers) >> (12 * position)) % len(WORDS))


def _chunk(rows: int, start: int, random: np.random.Generator) -> pa.RecordBatch:
    count = min(CHUNK_ROWS, rows - start)

    def skewed(values: int) -> np.ndarray:
        return (max(values, 2) * random.random(count) ** 5).astype(np.int64)

    def seldom(share: float) -> np.ndarray:
        return random.random(count) < share

    page, search, user = skewed(rows // 3), skewed(rows // 8), skewed(rows // 4)
    host = pc.binary_join_element_wise("https://", _word(page // 50, 1), ".example", "")
    path = (_word(page, 1), _word(page, 2), pc.cast(page, pa.string()))
    phrase = pc.binary_join_element_wise(*(_word(search, i) for i in (1, 2, 3)), " ")
    time = START + random.integers(0, SECONDS, count).astype("timedelta64[s]")
    columns = {
        "view": _scrambled(start + np.arange(count) - seldom(1e-4)),
        "visitor": _scrambled(user),
        "address": _scrambled(user // 2).astype(np.int32),
        "site": skewed(5000).astype(np.int32),
        "region": (user % 9000).astype(np.int32),
        "moment": time,
        "campaign": (seldom(0.01) * random.integers(1, 60, count)).astype(np.int16),
        "width": (320 + 16 * random.integers(0, 140, count)).astype(np.int16),
        "phone": pc.if_else(seldom(0.06), WORDS.take(skewed(160)), ""),
        "phrase": pc.if_else(seldom(0.13), phrase, ""),
        "url": pc.binary_join_element_wise(host, *path, "/"),
    }
    bits = random.integers(0, 1 << FLAGS, count)
    return pa.record_batch(
        columns | {f"flag{i}": (bits >> i & 1).astype(np.int8) for i in range(FLAGS)}
    )


def generate(rows: int, seed: int = 0) -> Dataset:
    """One table, views."""
    starts = range(0, rows, CHUNK_ROWS)
    randoms = np.random.default_rng([seed, 2]).spawn(len(starts))
    batches = in_parallel(_chunk, [rows] * len(starts), starts, randoms)
    return Dataset({"views": pa.Table.from_batches(batches)})
