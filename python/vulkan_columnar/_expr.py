"""Expressions: what to compute, with no data yet."""

import functools
import numbers
from collections.abc import Callable, Iterable
from typing import Self

from . import _native
from ._errors import InvalidArgumentError, TypeMismatchError
from ._literals import to_scalar
from ._operations import RowOperations
from ._types import DataType
from ._values import (
    AGGREGATES,
    INTERPOLATIONS,
    Closed,
    Interpolation,
    Value,
    checked_int,
    option_code,
)

# A string stands for the column of that name.
type IntoExpr = Expr | Value


class Expr(RowOperations):
    """Build one with `col`, `lit`, `len` or `when`."""

    __slots__ = ("_expr",)

    def __init__(self, expr: _native.Expr) -> None:
        self._expr = expr

    def __repr__(self) -> str:
        return f"<Expr {self._expr.to_string()}>"

    def _apply(self, build: Callable[..., _native.Expr], *operands: object) -> Self:
        arguments = (
            each._expr if isinstance(each, Expr) else _native.Expr.literal(to_scalar(each))
            for each in operands
        )
        return Expr(build(*arguments))  # type: ignore[return-value]

    def _aggregate(self, name: str) -> "Expr":
        return Expr(self._expr.aggregate(AGGREGATES.index(name)))

    def alias(self, name: str) -> "Expr":
        return Expr(self._expr.alias(checked_name(name)))

    def is_between(
        self, lower_bound: IntoExpr, upper_bound: IntoExpr, closed: Closed = "both"
    ) -> "Expr":
        return RowOperations.is_between(self, to_expr(lower_bound), to_expr(upper_bound), closed)

    def sum(self) -> "Expr":
        return self._aggregate("sum")

    def min(self) -> "Expr":
        return self._aggregate("min")

    def max(self) -> "Expr":
        return self._aggregate("max")

    def mean(self) -> "Expr":
        return self._aggregate("mean")

    def count(self) -> "Expr":
        """The number of values that are not null."""
        return self._aggregate("count")

    def len(self) -> "Expr":
        return self._aggregate("len")

    def first(self) -> "Expr":
        return self._aggregate("first")

    def last(self) -> "Expr":
        return self._aggregate("last")

    def any(self) -> "Expr":
        return self._aggregate("any")

    def all(self) -> "Expr":
        return self._aggregate("all")

    def n_unique(self) -> "Expr":
        """The number of distinct values, of which null is one."""
        return self._aggregate("n_unique")

    def var(self, ddof: int = 1) -> "Expr":
        return Expr(self._expr.var(checked_int(ddof, "ddof", bits=32)))

    def std(self, ddof: int = 1) -> "Expr":
        return Expr(self._expr.std(checked_int(ddof, "ddof", bits=32)))

    def median(self) -> "Expr":
        return self._aggregate("median")

    def quantile(self, quantile: float, interpolation: Interpolation = "nearest") -> "Expr":
        if not isinstance(quantile, numbers.Real):
            raise TypeMismatchError(f"quantile must be a number, not {quantile!r}")
        code = option_code(interpolation, INTERPOLATIONS, "interpolation")
        return Expr(self._expr.quantile(float(quantile), code))


type _Branches = tuple[tuple[Expr, Expr], ...]


class When:
    """A condition that waits for its `then`."""

    __slots__ = ("_branches", "_condition")

    def __init__(self, branches: _Branches, condition: Expr) -> None:
        self._branches = branches
        self._condition = condition

    def then(self, statement: IntoExpr) -> "Then":
        return Then((*self._branches, (self._condition, to_expr(statement))))


class Then(Expr):
    """A choice that is null where no condition holds, unless it is continued."""

    __slots__ = ("_branches",)

    def __init__(self, branches: _Branches) -> None:
        self._branches = branches
        super().__init__(self.otherwise(None)._expr)

    def when(self, *predicates: IntoExpr | Iterable[IntoExpr], **constraints: Value) -> When:
        return When(self._branches, conjunction(predicates, constraints))

    def otherwise(self, statement: IntoExpr) -> Expr:
        result = to_expr(statement)
        for condition, value in reversed(self._branches):
            result = condition._call("if_else", condition, value, result)
        return result


def col(name: str) -> Expr:
    """The column with exactly this name."""
    return Expr(_native.Expr.column(checked_name(name)))


def lit(value: Value, dtype: DataType | None = None) -> Expr:
    """A constant. Without `dtype`, it takes the type of the column beside it where it fits."""
    literal = Expr(_native.Expr.literal(to_scalar(value)))
    return literal if dtype is None else literal.cast(dtype)


def len() -> Expr:
    """The number of rows."""
    return Expr(_native.Expr.len())


def corr(a: IntoExpr, b: IntoExpr) -> Expr:
    """Pearson's correlation, over the rows in which both are valid."""
    return Expr(to_expr(a)._expr.corr(to_expr(b)._expr))


def when(*predicates: IntoExpr | Iterable[IntoExpr], **constraints: Value) -> When:
    """Starts a choice: `when(a).then(x).when(b).then(y).otherwise(z)`."""
    return When((), conjunction(predicates, constraints))


def checked_name(name: str) -> str:
    if not isinstance(name, str):
        raise TypeMismatchError(f"a column's name must be a string, not {type(name).__name__}")
    return name


def to_expr(value: IntoExpr) -> Expr:
    if isinstance(value, Expr):
        return value
    return col(value) if isinstance(value, str) else lit(value)


def to_exprs(values: Iterable[IntoExpr | Iterable[IntoExpr]]) -> list[Expr]:
    """Arguments may come one by one or in lists."""
    exprs: list[Expr] = []
    for value in values:
        if isinstance(value, Iterable) and not isinstance(value, str | bytes | RowOperations):
            exprs.extend(map(to_expr, value))
        else:
            exprs.append(to_expr(value))
    return exprs


def named_exprs(
    exprs: Iterable[IntoExpr | Iterable[IntoExpr]], named: dict[str, IntoExpr]
) -> list[_native.Expr]:
    aliased = [to_expr(value).alias(name) for name, value in named.items()]
    return [expr._expr for expr in to_exprs(exprs) + aliased]


def conjunction(
    predicates: Iterable[IntoExpr | Iterable[IntoExpr]], constraints: dict[str, Value]
) -> Expr:
    conditions = to_exprs(predicates) + [col(name) == value for name, value in constraints.items()]
    if not conditions:
        raise InvalidArgumentError("at least one condition is needed")
    return functools.reduce(Expr.__and__, conditions)
