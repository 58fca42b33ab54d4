"""A query whose rows are in groups, waiting for what to compute for each."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from . import _native
from ._expr import Expr, IntoExpr, col, named_exprs
from ._expr import len as row_count
from ._values import Interpolation, checked_int

if TYPE_CHECKING:
    from ._query import Query


class GroupBy:
    """Get one from `Query.group_by`."""

    __slots__ = ("_key_names", "_keys", "_maintain_order", "_query")

    def __init__(self, query: "Query", keys: list[_native.Expr], maintain_order: bool) -> None:
        self._query = query
        self._keys = keys
        self._maintain_order = maintain_order
        self._key_names = self.agg().columns

    def agg(self, *aggs: IntoExpr | Iterable[IntoExpr], **named_aggs: IntoExpr) -> "Query":
        """A row for each group: its keys, and then these expressions of aggregates."""
        exprs = named_exprs(aggs, named_aggs)
        return self._query._then(
            self._query._plan.group_by(self._keys, exprs, self._maintain_order)
        )

    def head(self, n: int = 5) -> "Query":
        """The first `n` rows of each group, with the keys first."""
        return self._query._then(
            self._query._plan.group_head(self._keys, checked_int(n, "n"), self._maintain_order)
        )

    def len(self, name: str | None = None) -> "Query":
        return self.agg(row_count().alias("len" if name is None else name))

    def _of_other_columns(self, aggregate: Callable[[Expr], Expr]) -> "Query":
        others = (name for name in self._query.columns if name not in self._key_names)
        return self.agg(aggregate(col(name)) for name in others)

    def sum(self) -> "Query":
        return self._of_other_columns(Expr.sum)

    def min(self) -> "Query":
        return self._of_other_columns(Expr.min)

    def max(self) -> "Query":
        return self._of_other_columns(Expr.max)

    def mean(self) -> "Query":
        return self._of_other_columns(Expr.mean)

    def median(self) -> "Query":
        return self._of_other_columns(Expr.median)

    def quantile(self, quantile: float, interpolation: Interpolation = "nearest") -> "Query":
        return self._of_other_columns(lambda column: column.quantile(quantile, interpolation))

    def first(self) -> "Query":
        return self._of_other_columns(Expr.first)

    def last(self) -> "Query":
        return self._of_other_columns(Expr.last)

    def n_unique(self) -> "Query":
        return self._of_other_columns(Expr.n_unique)
