"""Rows of several queries or columns, one after another."""

from collections.abc import Iterable
from typing import overload

from . import _native
from ._column import Column
from ._errors import InvalidArgumentError, TypeMismatchError
from ._query import Query


@overload
def concat(items: Iterable[Query]) -> Query: ...
@overload
def concat(items: Iterable[Column]) -> Column: ...
def concat(items: Iterable[Query] | Iterable[Column]) -> Query | Column:
    """Queries must have the same names and types, in the same order. Columns run at once."""
    parts = [items] if isinstance(items, Query | Column) else list(items)
    if not parts:
        raise InvalidArgumentError("concat needs at least one input")
    queries = [part for part in parts if isinstance(part, Query)]
    if len(queries) == len(parts):
        return queries[0]._then(_native.Plan.concat([query._plan for query in queries]))
    columns = [part for part in parts if isinstance(part, Column)]
    if len(columns) != len(parts):
        raise TypeMismatchError("concat takes a list of queries or tables, or a list of columns")
    context, name = columns[0]._context, columns[0].name
    scans = [context.table([name], [column._column]).scan() for column in columns]
    return columns[0]._result(_native.Plan.concat(scans), _native.Expr.column(name))
