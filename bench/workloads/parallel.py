"""Generating data on all cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa

CHUNK_ROWS = 1 << 20


def in_parallel(work: Callable, *arguments) -> list:
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, *arguments))
