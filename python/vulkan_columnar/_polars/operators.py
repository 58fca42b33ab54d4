"""Polars' binary operators."""

import math
import operator

import polars as pl

from .._expr import Expr, lit
from .._handover.fallback import decline, require
from .._handover.formulas import COMPARISONS, compare_floats, failing_where, same_or_both_null
from .term import Term
from .types import our_type

COMPARISON_NAMES = {"Eq": "eq", "NotEq": "ne", "Lt": "lt", "LtEq": "le", "Gt": "gt", "GtEq": "ge"}
_LOGIC = {
    "And": operator.and_,
    "LogicalAnd": operator.and_,
    "Or": operator.or_,
    "LogicalOr": operator.or_,
    "Xor": operator.xor,
}
_ARITHMETIC = {"Plus": operator.add, "Minus": operator.sub, "Multiply": operator.mul}
_DIVISIONS = {"FloorDivide": operator.floordiv, "Modulus": operator.mod}


def enum_code(dtype: pl.Enum, value: str | None) -> int | None:
    code = None if value is None else dtype.categories.index_of(value)
    require(value is None or code is not None, "a string that its enum lacks")
    return code


def _comparable(term: Term, other: pl.DataType) -> Expr:
    if isinstance(other, pl.Enum) and term.dtype != other:
        require(term.dtype == pl.String, f"a comparison of an enum with {term.dtype}")
        return lit(enum_code(other, term.constant("a comparison of an enum", may_be_null=True)))
    return term.expr if term.bare is None else term.bare


def compare(name: str, a: Term, b: Term) -> Expr:
    kinds = {type(a.dtype), type(b.dtype)}
    require(kinds != {pl.Binary, pl.Categorical}, "a comparison of categories with binary")
    left, right = _comparable(a, b.dtype), _comparable(b, a.dtype)
    if not a.dtype.is_float() and not b.dtype.is_float():
        return COMPARISONS[name](left, right)
    is_number = isinstance(b.value, float) and not math.isnan(b.value)
    return compare_floats(name, left, right, b_is_number=is_number)


def _of_decimals(name: str, a: Expr, b: Expr, dtype: pl.Decimal) -> Expr | None:
    if name == "TrueDivide":
        return failing_where(a.is_not_null() & (b == 0), a.quotient(b, dtype.scale))
    return _ARITHMETIC[name](a, b).cast(our_type(dtype)) if name in _ARITHMETIC else None


def _of_times(name: str, a: Term, b: Term, dtype: pl.DataType) -> Expr | None:
    units = {getattr(each, "time_unit", None) for each in (a.dtype, b.dtype, dtype)} - {None}
    if name in ("Plus", "Minus") and a.dtype.is_temporal() and b.dtype.is_temporal():
        return _ARITHMETIC[name](a.expr, b.expr).cast(our_type(dtype)) if len(units) < 2 else None
    return None


def _of_numbers(name: str, a: Term, b: Term, dtype: pl.DataType) -> Expr | None:
    if name == "TrueDivide" and dtype.is_float():
        left, right = (each.expr.cast(our_type(dtype), strict=False) for each in (a, b))
        return left / right
    if not a.dtype == b.dtype == dtype:
        return None
    # Polars multiplies by a float's reciprocal, which can move a floored quotient by one.
    apply = _ARITHMETIC.get(name) or (_DIVISIONS.get(name) if dtype.is_integer() else None)
    return apply(a.expr, b.expr) if apply else None


def binary(name: str, a: Term, b: Term, dtype: pl.DataType) -> Expr:
    result = None
    if name in COMPARISON_NAMES:
        result = compare(COMPARISON_NAMES[name], a, b)
    elif name in ("EqValidity", "NotEqValidity"):
        is_same = same_or_both_null(compare("eq", a, b), a.expr, b.expr)
        result = is_same if name == "EqValidity" else ~is_same
    elif name in _LOGIC:
        result = _LOGIC[name](a.expr, b.expr) if a.dtype == b.dtype == pl.Boolean else None
    elif isinstance(dtype, pl.Decimal):
        result = _of_decimals(name, a.expr, b.expr, dtype)
    elif dtype.is_temporal():
        result = _of_times(name, a, b, dtype)
    elif a.dtype.is_numeric() and b.dtype.is_numeric():
        result = _of_numbers(name, a, b, dtype)
    if result is None:
        decline(f"the operator {name} on {a.dtype} and {b.dtype}")
    return result
