"""Polars' row-wise functions. Each takes its options, its result's type and its arguments."""

import functools
import operator
import re
from collections.abc import Callable
from typing import Any

import polars as pl

from .._expr import Expr, when
from .._handover.fallback import require
from .._values import CLOSED, ROUND_MODES
from .operators import binary, compare, enum_code
from .term import Term
from .types import our_type


def _on_numbers(apply: Callable[[Expr], Expr], unless: str = "") -> Callable[..., Expr]:
    """`unless` names a test of the types that Polars refuses."""

    def translate(dtype: pl.DataType, value: Term) -> Expr:
        is_refused = unless and getattr(value.dtype, unless)()
        require(value.dtype.is_numeric() and not is_refused, f"this function on {value.dtype}")
        return apply(value.expr)

    return translate


_float_test = functools.partial(_on_numbers, unless="is_decimal")


def _not(dtype: pl.DataType, value: Term) -> Expr:
    require(dtype == pl.Boolean, f"~ on {dtype}")
    return ~value.expr


def _sqrt(dtype: pl.DataType, value: Term) -> Expr:
    require(dtype.is_float() and value.dtype.is_numeric(), f"sqrt on {value.dtype}")
    return value.expr.cast(our_type(dtype), strict=False).sqrt()


def _square(dtype: pl.DataType, value: Term, exponent: Term) -> Expr:
    is_plain = value.dtype == dtype and (dtype.is_float() or dtype.is_integer())
    require(is_plain and exponent.value == 2, "this power")
    return value.expr * value.expr


def _fused(form: str, dtype: pl.DataType, a: Term, b: Term, c: Term) -> Expr:
    def apply(name: str, left: Term, right: Term) -> Term:
        return Term(binary(name, left, right, dtype), dtype, is_scalar=False)

    if form == "fsm":
        return apply("Minus", a, apply("Multiply", b, c)).expr
    return apply({"fma": "Plus", "fms": "Minus"}[form], apply("Multiply", a, b), c).expr


def _round(decimals: int, mode: Any, dtype: pl.DataType, value: Term) -> Expr:
    # Polars scales a float32 in its own width.
    is_agreed = dtype.is_numeric() and (dtype != pl.Float32 or decimals == 0) and decimals < 23
    require(is_agreed and mode in ROUND_MODES, f"this rounding of {dtype}")
    rounded = value.expr.round(decimals, mode)
    return rounded.cast(our_type(dtype)) if dtype.is_decimal() else rounded


def _toward(step: int, dtype: pl.DataType, value: Term) -> Expr:
    require(dtype.is_float() and value.dtype == dtype, f"floor or ceil on {value.dtype}")
    nearest = value.expr.round()
    return when((value.expr - nearest) * step > 0).then(nearest + step).otherwise(nearest)


def _coalesce(dtype: pl.DataType, *terms: Term) -> Expr:
    require(all(term.dtype == dtype for term in terms), "filling nulls with another type")
    return functools.reduce(Expr.fill_null, (term.expr for term in terms))


def _horizontal(apply: Callable[[Expr, Expr], Expr], dtype: pl.DataType, *terms: Term) -> Expr:
    require(all(term.dtype == pl.Boolean for term in terms), "any or all of what is not boolean")
    return functools.reduce(apply, (term.expr for term in terms))


def _is_between(closed: str, dtype: pl.DataType, value: Term, lower: Term, upper: Term) -> Expr:
    require(closed in CLOSED, "this form of is_between")
    above = compare("ge" if closed in ("both", "left") else "gt", value, lower)
    return above & compare("le" if closed in ("both", "right") else "lt", value, upper)


def _is_in(nulls_equal: bool, dtype: pl.DataType, value: Term, other: Term) -> Expr:
    members = other.constant("is_in")
    require(isinstance(other.dtype, pl.List), f"is_in among {other.dtype}")
    if isinstance(value.dtype, pl.Enum):
        members = [enum_code(value.dtype, member) for member in members]
    found = value.expr.is_in(members)
    return found.fill_null(None in members) if nulls_equal else found


def _on_strings(method: str) -> Callable[..., Expr]:
    def translate(dtype: pl.DataType, value: Term, *arguments: Term) -> Expr:
        require(value.dtype == pl.String, f"{method} on {value.dtype}")
        literals = [each.constant(method, may_be_null=i > 0) for i, each in enumerate(arguments)]
        result: Expr = getattr(value.expr.str, method)(*literals)
        return result.cast(our_type(dtype), wrap_numerical=True) if dtype.is_integer() else result

    return translate


def _contains(literal: bool, strict: bool, dtype: pl.DataType, value: Term, pattern: Term) -> Expr:
    require(value.dtype == pl.String, f"contains on {value.dtype}")
    return value.expr.str.contains(pattern.constant("contains"), literal=literal)


def _field(method: str) -> Callable[..., Expr]:
    def translate(dtype: pl.DataType, value: Term) -> Expr:
        require(type(value.dtype) in (pl.Date, pl.Datetime), f"{method} on {value.dtype}")
        result: Expr = getattr(value.expr.dt, method)()
        return result

    return translate


def _date(dtype: pl.DataType, value: Term) -> Expr:
    require(type(value.dtype) in (pl.Date, pl.Datetime), f"date on {value.dtype}")
    return value.expr.cast("date32")


def _truncate(dtype: pl.DataType, value: Term, every: Term) -> Expr:
    # Polars starts longer periods elsewhere, and has its own rules where clocks change.
    period = every.constant("truncate")
    agreed = r"1(y|q|mo|w|d)" if dtype == pl.Date else r"1(y|q|mo|w)|[1-9]\d*(d|h|m|s|ms)"
    is_steady = getattr(dtype, "time_zone", None) in (None, "UTC")
    require(is_steady and re.fullmatch(agreed, period), f"truncating {dtype} to {period}")
    return value.expr.dt.truncate(period)


def _cum_sum(reverse: bool, dtype: pl.DataType, value: Term) -> Expr:
    require(not reverse and dtype.is_numeric() and not value.is_scalar, "this form of cum_sum")
    return value.expr.cum_sum().cast(our_type(dtype), wrap_numerical=dtype.is_integer())


FUNCTIONS: dict[str, Callable[..., Expr]] = {
    "abs": _on_numbers(operator.abs),
    "negate": _on_numbers(operator.neg, unless="is_unsigned_integer"),
    "sqrt": _sqrt,
    "pow": _square,
    "fused": _fused,
    "round": _round,
    "floor": functools.partial(_toward, -1),
    "ceil": functools.partial(_toward, 1),
    "fill_null": _coalesce,
    "coalesce": _coalesce,
    "cum_sum": _cum_sum,
    "BooleanFunction.Not": _not,
    "BooleanFunction.IsNull": lambda _, value: value.expr.is_null(),
    "BooleanFunction.IsNotNull": lambda _, value: value.expr.is_not_null(),
    "BooleanFunction.IsNan": _float_test(Expr.is_nan),
    "BooleanFunction.IsNotNan": _float_test(lambda value: ~value.is_nan()),
    "BooleanFunction.IsFinite": _float_test(lambda value: value - value == 0),
    "BooleanFunction.IsInfinite": _float_test(lambda value: (value - value != 0) ^ value.is_nan()),
    "BooleanFunction.AllHorizontal": functools.partial(_horizontal, operator.and_),
    "BooleanFunction.AnyHorizontal": functools.partial(_horizontal, operator.or_),
    "BooleanFunction.IsBetween": _is_between,
    "BooleanFunction.IsIn": _is_in,
    "StringFunction.StartsWith": _on_strings("starts_with"),
    "StringFunction.EndsWith": _on_strings("ends_with"),
    "StringFunction.LenBytes": _on_strings("len_bytes"),
    "StringFunction.LenChars": _on_strings("len_chars"),
    "StringFunction.Slice": _on_strings("slice"),
    "StringFunction.Contains": _contains,
    "TemporalFunction.Date": _date,
    "TemporalFunction.Truncate": _truncate,
    "TemporalFunction.WeekDay": _field("weekday"),
    "TemporalFunction.OrdinalDay": _field("ordinal_day"),
    **{
        f"TemporalFunction.{name.title()}": _field(name)
        for name in ("year", "quarter", "month", "day", "hour", "minute", "second")
    },
}
