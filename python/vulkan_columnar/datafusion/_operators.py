"""DataFusion's operators and casts. Its planner has already given operands one type."""

import math
import operator
from decimal import Decimal

import pyarrow as pa

from .._expr import Expr
from .._handover.fallback import decline, require
from .._handover.formulas import COMPARISONS, compare_floats, failing_where, same_or_both_null
from ._term import Term
from ._types import decimal

_COMPARISONS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
# The digits that a quotient or a mean of decimals gains.
EXTRA_SCALE = 4


def compare(name: str, a: Term, b: Term) -> Expr:
    left, right = (each.expr if each.bare is None else each.bare for each in (a, b))
    if not a.is_float:
        return COMPARISONS[name](left, right)
    is_number = isinstance(b.value, float) and not math.isnan(b.value)
    return compare_floats(name, left, right, b_is_number=is_number)


def _nonzero_divisor(a: Term, b: Term, result: Expr) -> Expr:
    return result if b.value else failing_where(a.expr.is_not_null() & (b.expr == 0), result)


def _of_decimals(symbol: str, a: Term, b: Term) -> Term:
    if symbol == "/":
        scale = min(a.dtype.scale + EXTRA_SCALE, 38)
        result = _nonzero_divisor(a, b, a.expr.quotient(b.expr, scale, "toward_zero"))
    else:
        scale = (sum if symbol == "*" else max)((a.dtype.scale, b.dtype.scale))
        result = _ARITHMETIC[symbol](a.expr, b.expr)
    return Term(result, decimal(scale))


def _of_integers(symbol: str, a: Term, b: Term) -> Expr:
    if symbol == "%":
        return _nonzero_divisor(a, b, a.expr.rem(b.expr))
    return _nonzero_divisor(a, b, a.expr.quotient(b.expr, 0, "toward_zero").cast(a.dtype))


def binary(symbol: str, a: Term, b: Term) -> Term:
    if symbol in _COMPARISONS:
        return Term(compare(_COMPARISONS[symbol], a, b), pa.bool_())
    if symbol in ("AND", "OR"):
        return Term(a.expr & b.expr if symbol == "AND" else a.expr | b.expr, pa.bool_())
    if symbol in ("IS DISTINCT FROM", "IS NOT DISTINCT FROM"):
        is_same = same_or_both_null(compare("eq", a, b), a.expr, b.expr)
        return Term(is_same if "NOT" in symbol else ~is_same, pa.bool_())
    if symbol in ("~", "!~"):
        found = a.expr.str.contains(b.constant(symbol))
        return Term(found if symbol == "~" else ~found, pa.bool_())
    if a.is_decimal and b.is_decimal and symbol in _ARITHMETIC:
        return _of_decimals(symbol, a, b)
    if a.is_number and a.dtype == b.dtype:
        if a.is_integer and symbol in ("/", "%"):
            return Term(_of_integers(symbol, a, b), a.dtype)
        if symbol in _ARITHMETIC:
            return Term(_ARITHMETIC[symbol](a.expr, b.expr), a.dtype)
    return decline(f"the operator {symbol} on {a.dtype} and {b.dtype}")


def _is_widening(source: Term, target: pa.DataType) -> bool:
    if pa.types.is_decimal(target) and source.is_integer:
        return bool(10 ** (target.precision - target.scale) > 2**source.dtype.bit_width)
    if pa.types.is_signed_integer(target) and source.is_integer:
        return bool(target.bit_width > source.dtype.bit_width)
    return bool(target in (pa.float64(), pa.string()))


def _is_agreed(source: Term, target: Term) -> bool:
    types = source.dtype, target.dtype
    if pa.string() in types or pa.bool_() in types:
        return source.is_integer or (target.is_integer and source.dtype == pa.bool_())
    if source.dtype == pa.date32():
        return bool(pa.types.is_timestamp(target.dtype) and not target.dtype.tz)
    return source.dtype == pa.null() or (source.is_number and target.is_number)


def cast(source: Term, dtype: pa.DataType, *, is_strict: bool) -> Term:
    """A strict failure hands the query to DataFusion, which has its own errors and infinities."""
    result = Term(source.expr, dtype)
    if source.dtype == dtype and not source.is_decimal:
        return result
    require(_is_agreed(source, result), f"a cast from {source.dtype} to {dtype}")
    if result.is_decimal and source.is_float:
        units = source.expr.cast("float64", strict=False) * 10.0**dtype.scale
        whole = units.round(0, "half_away_from_zero").cast("decimal(38, 0)", strict=is_strict)
        result.expr = whole * Decimal(1).scaleb(-dtype.scale)
    elif result.is_decimal and source.is_decimal:
        result.expr = source.expr.round(dtype.scale, "half_away_from_zero")
    may_fail = (is_strict or result.is_float) and not _is_widening(source, dtype)
    result.expr = result.expr.cast(dtype, strict=may_fail)
    return result
