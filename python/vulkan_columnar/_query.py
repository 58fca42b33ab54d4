"""Lazy queries."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from . import _native
from ._arrow import ArrowArray, ArrowData, ArrowStream, import_column
from ._errors import InvalidArgumentError, LengthMismatchError, TypeMismatchError
from ._expr import IntoExpr, checked_name, conjunction, named_exprs, to_expr, to_exprs
from ._group_by import GroupBy
from ._values import (
    JOIN_KINDS,
    JOIN_ORDERS,
    KEEPS,
    JoinKind,
    JoinOrder,
    Keep,
    Value,
    checked_int,
    option_code,
)

if TYPE_CHECKING:
    from ._column import Column
    from ._table import Table

type Keys = IntoExpr | Iterable[IntoExpr]
type Indices = Column | ArrowData | Iterable[int | None]

_ALL_ROWS = (1 << 63) - 1
_DESCENDING, _NULLS_FIRST = 1, 2


def _for_each_key(flags: bool | Sequence[bool], keys: int, argument: str) -> Sequence[bool]:
    if isinstance(flags, bool):
        return [flags] * keys
    if not isinstance(flags, Sequence) or not all(isinstance(flag, bool) for flag in flags):
        raise TypeMismatchError(f"{argument} must be a bool or a list of them, not {flags!r}")
    if len(flags) != keys:
        raise LengthMismatchError(f"{argument} has {len(flags)} entries for {keys} keys")
    return flags


def _join_keys(
    on: Keys, left_on: Keys, right_on: Keys
) -> tuple[list[_native.Expr], list[_native.Expr]]:
    if on is not None and (left_on is not None or right_on is not None):
        raise InvalidArgumentError("join takes either on, or left_on and right_on")
    left, right = (
        [] if keys is None else named_exprs([keys], {})
        for keys in ((left_on, right_on) if on is None else (on, on))
    )
    if len(left) != len(right):
        raise LengthMismatchError(f"a join has {len(left)} left keys and {len(right)} right keys")
    return left, right


class Query:
    """A chain of steps. Each checks its names and types at once; `collect` runs them all."""

    __slots__ = ("_context", "_plan")

    def __init__(self, context: _native.Context, plan: _native.Plan) -> None:
        self._context = context
        self._plan = plan

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}: {dtype}" for name, dtype in self.schema.items())
        return f"<Query ({fields}); run it with collect()>"

    def _then(self, plan: _native.Plan) -> "Query":
        return Query(self._context, plan)

    @property
    def schema(self) -> dict[str, str]:
        """The name and type of each column."""
        return dict(self._plan.fields())

    @property
    def columns(self) -> list[str]:
        return list(self.schema)

    def select(self, *exprs: IntoExpr | Iterable[IntoExpr], **named: IntoExpr) -> "Query":
        """Just these columns. Aggregates and literals alone give one row."""
        return self._then(self._plan.select(named_exprs(exprs, named)))

    def with_columns(self, *exprs: IntoExpr | Iterable[IntoExpr], **named: IntoExpr) -> "Query":
        """Adds these columns, replacing any of the same name."""
        return self._then(self._plan.with_columns(named_exprs(exprs, named)))

    def with_row_index(self, name: str = "index") -> "Query":
        return self._then(self._plan.with_row_index(checked_name(name)))

    def filter(self, *predicates: IntoExpr | Iterable[IntoExpr], **constraints: Value) -> "Query":
        """The rows for which every predicate is true, in their order."""
        return self._then(self._plan.filter(conjunction(predicates, constraints)._expr))

    def slice(self, offset: int, length: int | None = None) -> "Query":
        """Up to `length` rows from `offset`, which counts from the end if it is negative."""
        first = checked_int(offset, "offset", lowest=-_ALL_ROWS)
        count = 2 * _ALL_ROWS if length is None else checked_int(length, "length")
        return self._then(self._plan.slice(first, count))

    def head(self, n: int = 5) -> "Query":
        return self.slice(0, checked_int(n, "n"))

    limit = head

    def tail(self, n: int = 5) -> "Query":
        return self.slice(-checked_int(n, "n"), n)

    def gather(self, indices: Indices) -> "Query":
        """The rows at these positions. A null index gives a row of nulls."""
        from ._column import Column

        if isinstance(indices, Column):
            column = indices._column
        elif isinstance(indices, ArrowStream | ArrowArray):
            column, _ = import_column(self._context, indices)
        elif isinstance(indices, Iterable):
            rows = [
                None if row is None else checked_int(row, "an index", lowest=-_ALL_ROWS)
                for row in indices
            ]
            column = self._context.indices(rows)
        else:
            raise InvalidArgumentError(f"indices must be a column or a list, not {indices!r}")
        return self._then(self._plan.gather(column))

    def sort(
        self,
        by: IntoExpr | Iterable[IntoExpr],
        *more_by: IntoExpr,
        descending: bool | Sequence[bool] = False,
        nulls_last: bool | Sequence[bool] = True,
    ) -> "Query":
        """A stable sort. NaN is above infinity."""
        keys = to_exprs([by, *more_by])
        orders = zip(
            keys,
            _for_each_key(descending, len(keys), "descending"),
            _for_each_key(nulls_last, len(keys), "nulls_last"),
            strict=True,
        )
        return self._then(
            self._plan.sort(
                [
                    (key._expr, (_DESCENDING if falls else 0) | (0 if last else _NULLS_FIRST))
                    for key, falls, last in orders
                ]
            )
        )

    def top_k(self, k: int, *, by: Keys, reverse: bool | Sequence[bool] = False) -> "Query":
        """The `k` rows with the largest keys, in order. Nulls come last."""
        keys = to_exprs([by])
        descending = [not flag for flag in _for_each_key(reverse, len(keys), "reverse")]
        return self.bottom_k(k, by=keys, reverse=descending)

    def bottom_k(self, k: int, *, by: Keys, reverse: bool | Sequence[bool] = False) -> "Query":
        """The `k` rows with the smallest keys, in order. Nulls come last."""
        keys = to_exprs([by])
        descending = _for_each_key(reverse, len(keys), "reverse")
        return self.sort(keys, descending=descending).head(checked_int(k, "k"))

    def group_by(self, *by: Keys, maintain_order: bool = False, **named_by: IntoExpr) -> GroupBy:
        """Groups of rows with equal keys, in no order or in that of their first rows."""
        return GroupBy(self, named_exprs(by, named_by), bool(maintain_order))

    def unique(
        self,
        subset: str | Iterable[str] | None = None,
        *,
        keep: Keep = "any",
        maintain_order: bool = False,
    ) -> "Query":
        """One of the rows that are equal in the `subset`, or else in all columns."""
        given = [subset] if isinstance(subset, str) or not isinstance(subset, Iterable) else subset
        names = self.columns if subset is None else [checked_name(name) for name in given]  # type: ignore[arg-type]
        if not names:
            raise InvalidArgumentError("unique needs at least one column")
        code = option_code(keep, KEEPS, "keep")
        return self._then(self._plan.unique(names, code, bool(maintain_order)))

    def join(
        self,
        other: "Query",
        on: Keys = None,
        how: JoinKind = "inner",
        *,
        left_on: Keys = None,
        right_on: Keys = None,
        condition: IntoExpr = None,
        suffix: str = "_right",
        nulls_equal: bool = False,
        coalesce: bool | None = None,
        maintain_order: JoinOrder | None = None,
    ) -> "Query":
        """Rows are partners if their keys are equal and the `condition` is true.

        The condition names the right side's columns with their suffixes.
        """
        if not isinstance(other, Query):
            raise TypeMismatchError(f"join needs a table or a query, not {type(other).__name__}")
        order = "none" if maintain_order is None else maintain_order
        option_code(order, tuple(JOIN_ORDERS), "maintain_order")
        return self._then(
            self._plan.join(
                other._plan,
                *_join_keys(on, left_on, right_on),
                kind=option_code(how, JOIN_KINDS, "how"),
                order=JOIN_ORDERS[order],
                coalesce=0 if coalesce is None else 2 - bool(coalesce),
                nulls_equal=bool(nulls_equal),
                suffix=checked_name(suffix),
                condition=None if condition is None else to_expr(condition)._expr,
            )
        )

    def collect(self) -> "Table":
        """Runs the query. The result stays on the device."""
        from ._table import Table

        return Table(self._context, self._context.collect(self._plan))

    def explain(self, *, code: bool = False, analyze: bool = False) -> str:
        """The steps that would run. `code` adds their GLSL; `analyze` runs and times them."""
        return self._context.explain(self._plan, bool(code), bool(analyze))
