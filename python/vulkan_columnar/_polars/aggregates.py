"""Polars' aggregates."""

import math
from collections.abc import Sequence
from typing import Any

import polars as pl

from .._expr import Expr, corr, when
from .._expr import len as row_count
from .._handover.fallback import decline, require
from .._handover.formulas import failing_where, wrapping_sum
from .._values import INTERPOLATIONS
from .term import Term
from .types import our_type

# For these, `x.filter(p)` is `when(p).then(x)`.
SKIP_NULLS = {"sum", "min", "max", "mean", "median", "var", "std", "quantile", "Any", "All"}
# Polars lists these among its functions.
FUNCTIONS = {"quantile", "null_count", "corr", "Any", "All"}


def _sum(term: Term, dtype: pl.DataType) -> Expr | None:
    name = our_type(dtype)
    if dtype in (pl.Int64, pl.UInt64):
        return wrapping_sum(term.expr, name).fill_null(0)
    if dtype.is_integer():
        return term.expr.sum().fill_null(0).cast(name, wrap_numerical=True)
    return term.expr.sum().fill_null(0).cast(name) if dtype.is_numeric() else None


def _statistic(name: str, options: Any, terms: Sequence[Term]) -> Expr | None:
    value, source = terms[0].expr, terms[0].dtype
    if name == "mean" and source == pl.Boolean:
        return value.cast("uint8", strict=False).mean()
    if not source.is_numeric():
        return None
    if name == "mean":
        return value.mean()
    if name in ("var", "std"):
        return value.var(options) if name == "var" else value.std(options)
    if name == "median" or (name == "quantile" and options in INTERPOLATIONS):
        found = value.quantile(terms[1].constant(name), options) if options else value.median()
        # Polars has its own results between an infinity and a number.
        is_exact = options in ("nearest", "lower", "higher") or not source.is_float()
        return found if is_exact else failing_where(abs(found) == math.inf, found)
    if name == "corr" and options == "pearson":
        has_pairs = (value.is_not_null() & terms[1].expr.is_not_null()).any()
        return when(has_pairs).then(corr(value, terms[1].expr).fill_null(math.nan))
    return None


def _count(name: str, options: Any, value: Expr) -> Expr:
    if name == "n_unique":
        return value.n_unique()
    if name == "null_count":
        return row_count() - value.count()
    return row_count() if options else value.count()


def aggregate(name: str, options: Any, terms: Sequence[Term], dtype: pl.DataType) -> Expr:
    require(not terms[0].is_scalar, f"the {name} of one value")
    value, result = terms[0].expr, None
    if name == "sum" and options is False:
        result = _sum(terms[0], dtype)
    elif name in ("min", "max") and options is False and dtype != pl.Null:
        result = value.min() if name == "min" else value.max()
    elif name in ("first", "last") and options is None:
        result = value.first() if name == "first" else value.last()
    elif name in ("count", "n_unique", "null_count"):
        result = _count(name, options, value).cast(our_type(dtype), wrap_numerical=True)
    elif name in ("Any", "All") and options is True:
        result = value.any().fill_null(False) if name == "Any" else value.all().fill_null(True)
    elif dtype.is_float() and (result := _statistic(name, options, terms)) is not None:
        result = result if dtype == pl.Float64 else result.cast(our_type(dtype))
    if result is None:
        decline(f"this form of {name} on {terms[0].dtype}")
    return result
