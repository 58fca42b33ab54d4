"""Rules that other engines share and we do not, as expressions."""

import operator
from collections.abc import Callable
from typing import Any

from .._expr import Expr, when

COMPARISONS: dict[str, Callable[[Any, Any], Expr]] = {
    name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}


def compare_floats(name: str, a: Expr, b: Expr, *, b_is_number: bool = False) -> Expr:
    """NaN equals itself and is the greatest. `^` passes nulls on, where `|` might not."""
    if b_is_number:
        return ~(a <= b) if name == "gt" else ~(a < b) if name == "ge" else COMPARISONS[name](a, b)
    if name in ("eq", "ne"):
        return COMPARISONS[name](a, b) ^ (a.is_nan() & b.is_nan())
    if name in ("ge", "lt"):
        a, b = b, a
    return ((a <= b) if name in ("le", "ge") else ~(a <= b)) ^ b.is_nan()


def same_or_both_null(is_equal: Expr, a: Expr, b: Expr) -> Expr:
    return is_equal.fill_null(a.is_null() & b.is_null())


def wrapping_sum(value: Expr, dtype: str) -> Expr:
    return value.cast("decimal(38, 0)", strict=False).sum().cast(dtype, wrap_numerical=True)


def failing_where(condition: Expr, value: Expr) -> Expr:
    """Raises where the condition holds, by casting -1 to an unsigned type."""
    flag = -condition.fill_null(False).cast("int8", strict=False)
    return when(flag.cast("uint8") == 0).then(value)
