"""The contenders behind one interface. Each imports its package only when it is made.

`load` takes a suite's name and its data. `ways` gives the calls that run a query, by name, and
`to_arrow` fetches what one returned.
"""

import functools
import importlib
from collections.abc import Callable, Container
from types import SimpleNamespace
from typing import Any

import pyarrow as pa

from .dataset import Dataset

type Ways = dict[str, Callable[[], Any]]


def _queries(suite: str, module: str) -> dict:
    return importlib.import_module(f".{suite}.{module}", __package__).QUERIES


class Ours:
    def __init__(self, context: Any) -> None:
        self.context = context
        self.name = f"ours on {context.device}"
        self.version = context.info().driver

    def load(self, suite: str, data: Dataset) -> None:
        tables = {name: self.context.from_arrow(table) for name, table in data.tables.items()}
        self._inputs = SimpleNamespace(**tables, **data.parameters)
        self._queries = _queries(suite, "ours")

    def build(self, query: str) -> Any:
        return self._queries[query](self._inputs)

    def ways(self, query: str) -> Ways:
        return {"": lambda: self.build(query).collect()}

    def to_arrow(self, result: Any) -> pa.Table:
        return pa.table(result)


class Polars:
    name = "Polars"

    def __init__(self) -> None:
        self._pl = importlib.import_module("polars")
        self.version = self._pl.__version__

    def load(self, suite: str, data: Dataset) -> None:
        pl = self._pl
        enums = {name: pl.Enum(pl.Series(values)) for name, values in data.categories.items()}
        frames = {
            name: pl.from_arrow(table)
            .cast({key: enums[key] for key in table.column_names if key in enums})
            .lazy()
            for name, table in data.tables.items()
        }
        self._inputs = SimpleNamespace(**frames, **data.parameters)
        self._queries = _queries(suite, "polars_queries")

    def ways(self, query: str) -> Ways:
        def run(engine: str) -> Any:
            return self._queries[query](self._inputs).collect(engine=engine)

        return {engine: functools.partial(run, engine) for engine in ("streaming", "in-memory")}

    def to_arrow(self, result: Any) -> pa.Table:
        return pa.table(result)


class _TemporaryTable:
    """DuckDB's quickest way to hold a large result. Like the others', it is freed off the clock."""

    def __init__(self, connection: Any, sql: str) -> None:
        self._connection = connection
        connection.execute(f"create temp table answer as {sql}")

    def __del__(self) -> None:
        self._connection.execute("drop table if exists answer")


class DuckDB:
    name = "DuckDB"

    def __init__(self) -> None:
        duckdb = importlib.import_module("duckdb")
        self._connection = duckdb.connect()
        self._connection.execute("set enable_progress_bar = false")
        self.version = duckdb.__version__
        self._has_small_results = True

    def add_table(self, name: str, table: pa.Table, enums: Container[str] = ()) -> None:
        self._connection.register("source", table)
        columns = [
            f"{key}::{key}_enum as {key}" if key in enums else key for key in table.column_names
        ]
        self._connection.execute(f"create table {name} as select {', '.join(columns)} from source")
        self._connection.unregister("source")

    def load(self, suite: str, data: Dataset) -> None:
        connection = self._connection
        for name, values in data.categories.items():
            connection.register("source", pa.table({"value": values}))
            connection.execute(f"create type {name}_enum as enum (select value from source)")
        for name, table in data.tables.items():
            self.add_table(name, table, data.categories)
        self.sql = {
            name: sql.format(**data.parameters)
            for name, sql in _queries(suite, "duckdb_sql").items()
        }
        # The results of db-benchmark are large, in any order. Others are small and ordered.
        self._has_small_results = suite != "db_benchmark"
        if not self._has_small_results:
            connection.execute("set preserve_insertion_order = false")

    def fetch(self, sql: str) -> pa.Table:
        return self._connection.sql(sql).to_arrow_table()

    def ways(self, query: str) -> Ways:
        ways = {"table": lambda: _TemporaryTable(self._connection, self.sql[query])}
        if self._has_small_results:
            ways["arrow"] = lambda: self.fetch(self.sql[query])
        return ways

    def to_arrow(self, result: _TemporaryTable | pa.Table) -> pa.Table:
        return result if isinstance(result, pa.Table) else self.fetch("from answer")
