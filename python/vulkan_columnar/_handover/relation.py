"""Queries that are put together before any data is uploaded."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from .._concat import concat
from .._context import Context
from .._expr import Expr, col
from .._query import Query


@dataclasses.dataclass
class Run:
    context: Context
    is_dry: bool = False  # Sources then give no rows.
    built: dict[object, Query] = dataclasses.field(default_factory=dict)


class Namer:
    """Gives each column of a query a name of its own, so that none clashes or holds a NUL."""

    def __init__(self) -> None:
        self._numbers: Iterator[int] = itertools.count()

    def __call__(self, names: Iterable[str]) -> dict[str, str]:
        return {name: f"{name.replace('\0', '')}#{next(self._numbers)}" for name in names}


@dataclasses.dataclass(frozen=True)
class Relation:
    """`columns` gives our name for each of the other engine's. The query may have more."""

    build: Callable[[Run], Query]
    columns: Mapping[str, str]
    namer: Namer
    is_one_row: bool = False

    def query(self, run: Run) -> Query:
        """Always the same object, so that a part used twice runs once."""
        if self.build not in run.built:
            run.built[self.build] = self.build(run)
        return run.built[self.build]

    def __getitem__(self, name: str) -> Expr:
        return col(self.columns[name])

    def named(self, columns: Mapping[str, str]) -> "Relation":
        return Relation(self.build, columns, self.namer, self.is_one_row)

    def then(self, step: Callable[[Query], Query], *, is_one_row: bool = False) -> "Relation":
        return Relation(lambda run: step(self.query(run)), self.columns, self.namer, is_one_row)

    def _aliased(self, exprs: Mapping[str, Expr]) -> tuple[dict[str, str], list[Expr]]:
        names = self.namer(exprs)
        return names, [expr.alias(names[name]) for name, expr in exprs.items()]

    def select(self, exprs: Mapping[str, Expr], *, is_one_row: bool = False) -> "Relation":
        """`is_one_row` says that none of the expressions varies by row."""
        if not exprs:
            return self.named({})
        names, aliased = self._aliased(exprs)
        is_one_row = is_one_row or self.is_one_row
        return self.then(lambda query: query.select(aliased), is_one_row=is_one_row).named(names)

    def with_columns(self, exprs: Mapping[str, Expr]) -> "Relation":
        if not exprs:
            return self
        names, aliased = self._aliased(exprs)
        added = self.then(lambda query: query.with_columns(aliased), is_one_row=self.is_one_row)
        return added.named({**self.columns, **names})

    def with_row_index(self, name: str) -> "Relation":
        names = self.namer([name])
        return self.then(lambda query: query.with_row_index(names[name])).named(
            {**names, **self.columns}
        )

    def renamed(self) -> "Relation":
        """For a second use, which may meet the first in a join."""
        return self.select({name: self[name] for name in self.columns})

    def filter(self, predicate: Expr) -> "Relation":
        return self.then(lambda query: query.filter(predicate))

    def slice(self, offset: int, length: int | None) -> "Relation":
        return self.then(lambda query: query.slice(offset, length))

    def sort(
        self, keys: Sequence[Expr], descending: Sequence[bool], nulls_last: Sequence[bool]
    ) -> "Relation":
        return self.then(
            lambda query: query.sort(keys, descending=descending, nulls_last=nulls_last)
        )

    def group_by(
        self, keys: Mapping[str, Expr], aggregates: Mapping[str, Expr], maintain_order: bool = False
    ) -> "Relation":
        names, aliased = self._aliased({**keys, **aggregates})
        by, results = aliased[: len(keys)], aliased[len(keys) :]
        return self.then(
            lambda query: query.group_by(by, maintain_order=maintain_order).agg(results)
        ).named(names)

    def join(self, other: "Relation", columns: Mapping[str, str], **options: Any) -> "Relation":
        """All columns of both sides stay, and `columns` says which count."""
        return Relation(
            lambda run: self.query(run).join(other.query(run), coalesce=False, **options),
            columns,
            self.namer,
        )

    @staticmethod
    def concat(parts: Sequence["Relation"]) -> "Relation":
        """By position, under the names of the first."""
        names = parts[0].namer(parts[0].columns)
        return Relation(
            lambda run: concat([part.finished(run, names.values()) for part in parts]),
            names,
            parts[0].namer,
        )

    def finished(self, run: Run, names: Iterable[str]) -> Query:
        """Just the columns that count, under these names."""
        pairs = zip(self.columns.values(), names, strict=True)
        return self.query(run).select(col(ours).alias(name) for ours, name in pairs)
