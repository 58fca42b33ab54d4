"""What the cases share: the data, the library's two interfaces, and the peers."""

import functools
import importlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from c_api import Library
from cuda_peer import Cuda
from measure import Run

NUMERIC_TYPES = [
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float32",
    "float64",
]


# The columns of one table, or of several.
type Tables = dict | tuple[dict, ...]


def _arrow_tables(tables: Tables) -> list[pa.Table]:
    return [pa.table(columns) for columns in (tables if isinstance(tables, tuple) else [tables])]


def _shared_library(folder: Path, name: str) -> Path | None:
    suffixes = (".so", ".dylib", ".dll")
    return next((path for path in folder.glob(f"*{name}.*") if path.suffix in suffixes), None)


def _answer(result: Any) -> list:
    """The columns of any contender's table. One of a single row gives numbers."""
    if isinstance(result, tuple):
        return [item for part in result for item in _answer(part)]
    table = pa.table(result)
    if table.num_rows != 1:
        return table.columns
    return [column[0].as_py() for column in table.columns]


class Bench:
    def __init__(self, build: Path, rows: int, seed: int) -> None:
        self.build, self.rows, self.seed = build, rows, seed
        self.random = np.random.default_rng(seed)
        self.cuda_path = _shared_library(build / "bench", "cuda_baseline")

    @functools.cached_property
    def c(self) -> Library:
        return Library(_shared_library(self.build / "src", "vulkan_columnar"))

    @functools.cached_property
    def vc(self) -> Any:
        return importlib.import_module("vulkan_columnar")

    @functools.cached_property
    def context(self) -> Any:
        return self.vc.Context()

    @property
    def is_cpu(self) -> bool:
        return self.context.device == "CPU"

    @functools.cached_property
    def cuda(self) -> Cuda:
        return Cuda(self.cuda_path)

    def full_range(self, dtype: str, rows: int | None = None) -> np.ndarray:
        """Random bits. Floats have every exponent, denormals too, and are finite."""
        rows, size = rows or self.rows, np.dtype(dtype).itemsize
        words = self.random.bit_generator.random_raw((rows * size + 7) // 8)
        values = words.view(dtype)[:rows]
        if values.dtype.kind == "f":
            values[~np.isfinite(values)] = 1
        return values

    def with_nulls(self, values: Any, share: float) -> pa.Array:
        mask = self.random.random(len(values), np.float32) < share if share else None
        return pa.array(values, mask=mask)

    def python(self, tables: Tables, query: Callable[..., Any]) -> Run:
        """`query` gets the package and the tables, and returns what plans and runs the work."""
        resident = map(self.context.from_arrow, _arrow_tables(tables))
        return Run(query(self.vc, *resident), _answer, self.context.timer)

    def polars(self, tables: Tables, query: Callable[..., Any], engine: str) -> Run:
        pl = importlib.import_module("polars")
        pl.Config.set_engine_affinity(engine)
        frames = (pl.from_arrow(table).lazy() for table in _arrow_tables(tables))
        return Run(query(pl, *frames), _answer)

    def duckdb(self, tables: Tables, *statements: str) -> Run:
        """They read tables t and u. A large result goes into table r, and a small one back."""
        connection = importlib.import_module("duckdb").connect(config={"threads": os.cpu_count()})
        for name, table in zip("tu", _arrow_tables(tables), strict=False):
            connection.from_arrow(table).create(name)

        def work() -> list:
            return [connection.sql(each).to_arrow_table() for each in statements]

        def answer(results: list) -> list:
            tables = (
                connection.table("r").to_arrow_table() if sql.startswith("create") else result
                for sql, result in zip(statements, results, strict=True)
            )
            return _answer(tuple(tables))

        return Run(work, answer)

    def dataframes(self, tables: Tables, query: Callable[..., Any], *sql: str) -> dict:
        """The package and Polars take the same query."""
        return {
            "python": lambda: self.python(tables, query),
            "polars": lambda: self.polars(tables, query, "in-memory"),
            "polars streaming": lambda: self.polars(tables, query, "streaming"),
            "duckdb": lambda: self.duckdb(tables, *sql),
        }
