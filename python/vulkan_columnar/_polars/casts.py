"""Casts, for the pairs of types on which we agree with Polars."""

import polars as pl

from .._expr import Expr
from .._handover.fallback import decline, require
from .term import Term
from .types import is_subrange, our_type

STRICT, LENIENT, WRAPPING = range(3)


def cannot_fail(source: pl.DataType, target: pl.DataType) -> bool:
    if source.is_integer() and target.is_integer():
        return is_subrange(source, target)
    if isinstance(target, pl.Decimal):
        return source.is_integer() and target.precision - target.scale >= 20
    if target.is_float():
        return source != pl.Float64 or target != pl.Float32
    return source in (pl.Null, pl.Boolean) or target in (pl.Boolean, pl.String)


def _is_agreed(source: pl.DataType, target: pl.DataType) -> bool:
    kinds = type(source), type(target)
    if source.is_temporal() or target.is_temporal():
        is_naive = not any(getattr(each, "time_zone", None) for each in (source, target))
        return (
            source.is_integer()
            or target.is_integer()
            or kinds[0] == kinds[1]
            or (is_naive and set(kinds) == {pl.Date, pl.Datetime})
        )
    if pl.String in kinds:
        return source.is_integer() or target.is_integer() or kinds[0] == pl.Categorical
    if pl.Boolean in kinds:
        return any(each.is_integer() or each.is_float() for each in (source, target))
    return source.is_numeric() and target.is_numeric()


def cast(term: Term, target: pl.DataType, mode: int) -> Expr:
    source, value, name = term.dtype, term.expr, our_type(target)
    if source == target:
        return value
    require(source == pl.Null or _is_agreed(source, target), f"a cast from {source} to {target}")
    if cannot_fail(source, target):
        return value.cast(name, strict=False)
    if mode == WRAPPING and source.is_integer() and target.is_integer():
        return value.cast(name, wrap_numerical=True)
    if mode not in (STRICT, LENIENT, WRAPPING):
        decline("this mode of cast")
    # Polars has answers of its own for some that do not fit, so a failure hands the query to it.
    gives_null = mode == LENIENT and (
        target.is_integer() or source.is_integer() or source.is_decimal()
    )
    return value.cast(name, strict=not gives_null)
