"""Each peer takes a table, and gives its ways to run an operation on that."""

import functools
import importlib
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import polars as pl
import pyarrow as pa

from .. import engines
from . import tensors
from .queries import OPERATIONS
from .sql import STATEMENTS


@dataclass
class Way:
    peer: str
    run: Callable[[], Any]
    to_frame: Callable[[Any], pl.DataFrame] = pl.DataFrame


type Peer = Callable[[str], list[Way]]


def polars(data: pa.Table) -> Peer:
    frame = pl.from_arrow(data, rechunk=False).lazy()

    def run(name: str, engine: str) -> pl.DataFrame:
        return OPERATIONS[name].build(frame, pl).collect(engine=engine)

    return lambda name: [
        Way("Polars", functools.partial(run, name, engine)) for engine in ("in-memory", "streaming")
    ]


def duckdb(data: pa.Table) -> Peer:
    engine = engines.DuckDB()
    engine.add_table("t", data)
    engine.sql = STATEMENTS
    return lambda name: [
        Way("DuckDB", run, lambda result: pl.DataFrame(engine.to_arrow(result)))
        for run in engine.ways(name).values()
    ]


def torch(data: pa.Table, device: str = "cuda") -> Peer:
    if data["a"].null_count or data["a"].type not in map(pa.type_for_alias, tensors.TYPES):
        return lambda _: []
    package = importlib.import_module("torch")
    columns = SimpleNamespace(
        **{name: package.tensor(data[name].to_numpy(), device=device) for name in data.column_names}
    )

    def run(name: str) -> list:
        result = tensors.FUNCTIONS[name](package, columns)
        package.get_device_module(device).synchronize()
        return result

    def to_frame(result: list) -> pl.DataFrame:
        return pl.DataFrame([each.cpu().numpy().reshape(-1) for each in result], orient="col")

    way = functools.partial(Way, "PyTorch", to_frame=to_frame)
    return lambda name: [way(functools.partial(run, name))] * (name in tensors.FUNCTIONS)


PEERS = {"polars": polars, "duckdb": duckdb, "torch": torch}
