"""DataFusion's scalar and aggregate functions."""

import math
from collections.abc import Callable

import pyarrow as pa

from .._expr import Expr, when
from .._handover.fallback import decline, require
from .._handover.formulas import failing_where, wrapping_sum
from ._operators import EXTRA_SCALE
from ._term import Term
from ._types import decimal

_FIELDS = ("year", "quarter", "month", "day", "hour", "minute")


def _date_part(part: Term, time: Term) -> Term:
    field = part.constant("date_part").lower()
    is_instant = time.dtype == pa.date32() or pa.types.is_timestamp(time.dtype)
    require(field in _FIELDS and is_instant, f"the {field} of {time.dtype}")
    return Term(getattr(time.expr.dt, field)().cast("int32", strict=False), pa.int32())


def _substr(text: Term, start: Term, count: Term | None = None) -> Term:
    first, length = start.constant("substr"), None if count is None else count.constant("substr")
    require(first >= 1, "substr from before the start")
    return Term(text.expr.str.slice(first - 1, length), text.dtype)


def _abs(value: Term) -> Term:
    size = abs(value.expr)
    return Term(failing_where(size < 0, size) if value.is_integer else size, value.dtype)


def _round(value: Term, digits: Term | None = None) -> Term:
    require(value.dtype == pa.float64(), f"round on {value.dtype}")
    places = 0 if digits is None else digits.constant("round")
    return Term(value.expr.round(places, "half_away_from_zero"), value.dtype)


def _test(method: str, **options: bool) -> Callable[[Term, Term], Term]:
    return lambda text, part: Term(
        getattr(text.expr.str, method)(part.constant(method), **options), pa.bool_()
    )


SCALARS: dict[str, Callable[..., Term]] = {
    "date_part": _date_part,
    "substr": _substr,
    "abs": _abs,
    "round": _round,
    "isnan": lambda value: Term(value.expr.is_nan(), pa.bool_()),
    "starts_with": _test("starts_with"),
    "ends_with": _test("ends_with"),
    "contains": _test("contains", literal=True),
    "character_length": lambda text: Term(text.expr.str.len_chars().cast("int32"), pa.int32()),
}


def _extreme(name: str, value: Term) -> Expr:
    found = value.expr.min() if name == "min" else value.expr.max()
    # What DataFusion makes of a NaN depends on its plan and on the order of the rows.
    return failing_where(value.expr.is_nan().any(), found) if value.is_float else found


def _of_decimals(name: str, value: Term) -> Term:
    if name == "sum":
        return Term(value.expr.sum(), decimal(value.dtype.scale))
    scale = min(value.dtype.scale + EXTRA_SCALE, 38)
    return Term(value.expr.sum().quotient(value.expr.count(), scale, "toward_zero"), decimal(scale))


def aggregate(name: str, value: Term, *, is_distinct: bool) -> Term:
    expr, is_real = value.expr, value.dtype == pa.float64()
    if name in ("min", "max"):
        return Term(_extreme(name, value), value.dtype)
    if name == "count" and not is_distinct:
        return Term(expr.count(), pa.int64())
    if name == "count" and not value.is_float:
        has_null = expr.is_null().any().fill_null(False)
        return Term(expr.n_unique() - when(has_null).then(1).otherwise(0), pa.int64())
    require(not is_distinct, f"a distinct {name} of {value.dtype}")
    if name in ("sum", "avg") and value.is_decimal:
        return _of_decimals(name, value)
    if name == "sum" and (is_real or value.dtype in (pa.int64(), pa.uint64())):
        return Term(expr.sum() if is_real else wrapping_sum(expr, str(value.dtype)), value.dtype)
    if name in ("bool_and", "bool_or"):
        return Term(expr.all() if name == "bool_and" else expr.any(), pa.bool_())
    if name == "avg" and is_real:
        return Term(expr.mean(), value.dtype)
    if name in ("var", "var_pop", "stddev", "stddev_pop") and is_real:
        spread = (expr.var if name.startswith("var") else expr.std)(0 if "pop" in name else 1)
        return Term(failing_where(~(spread < math.inf), spread), value.dtype)
    return decline(f"the aggregate {name} of {value.dtype}")
