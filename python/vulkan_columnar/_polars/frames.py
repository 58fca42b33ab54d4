"""Frames on their way to the device and back."""

from collections.abc import Iterator, Mapping

import polars as pl
from polars.io.plugins import register_io_source

from .._column import Column
from .._context import Context
from .._errors import InternalError
from .._handover.relation import Relation, Run
from .._query import Query
from .types import from_held, is_held, our_type, to_held


def upload(context: Context, frame: pl.DataFrame) -> dict[str, Column]:
    """Series by series, because exporting a frame would first copy its chunks together."""
    return {series.name: context.column(to_held(series)) for series in frame}


def as_query(context: Context, frame: pl.DataFrame, names: Mapping[str, str]) -> Query:
    if not frame.width:
        rows = pl.repeat(False, frame.height, eager=True)
        return context.table({names[""]: rows})
    return context.table({names[name]: column for name, column in upload(context, frame).items()})


def plan_of(relation: Relation, run: Run, schema: Mapping[str, pl.DataType]) -> Query:
    query = relation.finished(run, map(str, range(len(schema))))
    for (name, dtype), ours in zip(schema.items(), query.schema.values(), strict=True):
        if ours != our_type(dtype):
            raise InternalError(f"the column {name!r} would be {ours} in place of {dtype}")
    return query


def download(query: Query, schema: Mapping[str, pl.DataType]) -> pl.DataFrame:
    pairs = zip(pl.DataFrame(query.collect()), schema.items(), strict=True)
    return pl.DataFrame({name: from_held(series, dtype) for series, (name, dtype) in pairs})


class Pinned:
    """A source for Polars whose columns are on the device too."""

    def __init__(self, context: Context, frame: pl.DataFrame) -> None:
        self.context = context
        self.frame = frame.clone()
        held = [name for name, dtype in frame.schema.items() if is_held(dtype)]
        self.columns = upload(context, self.frame[held]) if held else {}

    def lazy(self) -> pl.LazyFrame:
        return register_io_source(self, schema=self.frame.schema, is_pure=True)

    def __call__(
        self,
        names: list[str] | None,
        predicate: pl.Expr | None,
        rows: int | None,
        batch_size: int | None,
    ) -> Iterator[pl.DataFrame]:
        """Serves the queries that Polars runs."""
        frame = self.frame if rows is None else self.frame.head(rows)
        frame = frame if names is None else frame[names]
        yield frame if predicate is None else frame.filter(predicate)
