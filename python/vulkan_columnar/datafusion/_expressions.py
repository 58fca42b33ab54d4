"""DataFusion's expressions as ours. Its Python API gives them no types, so terms carry them."""

import functools
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import pyarrow as pa

from .._expr import Expr, lit, when
from .._handover.fallback import decline, require
from ._functions import SCALARS, aggregate
from ._operators import binary, cast, compare
from ._term import Term
from ._types import named

_TESTS: dict[str, Callable[[Expr], Expr]] = {
    "Not": operator.invert,
    "IsNull": Expr.is_null,
    "IsNotNull": Expr.is_not_null,
    "IsUnknown": Expr.is_null,
    "IsNotUnknown": Expr.is_not_null,
    "IsTrue": lambda test: test.fill_null(False),
    "IsNotTrue": lambda test: ~test.fill_null(False),
    "IsFalse": lambda test: ~test.fill_null(True),
    "IsNotFalse": lambda test: test.fill_null(True),
}


def _require_built_in(call: Any, name: str) -> None:
    """A session can put another function under the name. An alias prints which one it is."""
    found = re.search(r"UDF \{ inner: (\w+)", str(call.alias("").to_variant()))
    spelling = found[1].removesuffix("Func").lower() if found else ""
    built_in = {"var": "variancesample", "var_pop": "variancepopulation"}.get(name, name)
    require(spelling == built_in.replace("_", ""), f"this session's own {name}")


class Expressions:
    def __init__(self, columns: Mapping[str, Term]) -> None:
        """By their qualified names."""
        self._columns = columns

    def term(self, expr: Any) -> Term:
        kind = expr.variant_name()
        if kind in _TESTS:
            return Term(_TESTS[kind](self.term(expr.to_variant().expr()).expr), pa.bool_())
        translate = self._BY_KIND.get(kind) or decline(f"the expression {kind}")
        return translate(self, expr)

    def _column(self, expr: Any) -> Term:
        column = expr.to_variant()
        if exact := self._columns.get(column.qualified_name()):
            return exact
        suffix = f".{column.qualified_name()}"
        found = [term for name, term in self._columns.items() if name.endswith(suffix)]
        require(len(found) == 1, f"the ambiguous column {column.qualified_name()}")
        return found[0]

    def _literal(self, expr: Any) -> Term:
        return Term.of_scalar(expr.python_value())

    def _alias(self, expr: Any) -> Term:
        return self.term(expr.to_variant().expr())

    def _negative(self, expr: Any) -> Term:
        value = self.term(expr.to_variant().expr())
        require(value.is_number, f"negating {value.dtype}")
        return Term(-value.expr, value.dtype)

    def _binary(self, expr: Any) -> Term:
        node = expr.to_variant()
        return binary(node.op(), self.term(node.left()), self.term(node.right()))

    def _cast(self, expr: Any) -> Term:
        target = named(expr.canonical_name().rpartition(" AS ")[2].removesuffix(")"))
        value = self.term(expr.to_variant().expr())
        return cast(value, target, is_strict=expr.variant_name() == "Cast")

    def _between(self, expr: Any) -> Term:
        node = expr.to_variant()
        value, low, high = map(self.term, (node.expr(), node.low(), node.high()))
        is_inside = compare("ge", value, low) & compare("le", value, high)
        return Term(~is_inside if node.negated() else is_inside, pa.bool_())

    def _in_list(self, expr: Any) -> Term:
        node = expr.to_variant()
        value, members = self.term(node.expr()), list(map(self.term, node.list()))
        # In a list, DataFusion tells zeros and NaNs apart by their bits.
        is_odd = value.is_float and not all(abs(member.value or 0) > 0 for member in members)
        require(not is_odd, "a list of floats with a zero, a NaN or a null")
        is_plain = not pa.types.is_temporal(value.dtype) or value.dtype == pa.date32()
        if is_plain and all(member.value is not None for member in members):
            found = value.expr.is_in(member.value for member in members)
        else:
            found = functools.reduce(operator.or_, (compare("eq", value, m) for m in members))
        return Term(~found if node.negated() else found, pa.bool_())

    def _like(self, expr: Any) -> Term:
        node = expr.to_variant()
        is_plain = type(node).__name__ == "Like" and node.escape_char() in (None, "\\")
        pattern = self.term(node.pattern())
        operator_name = expr.canonical_name().removeprefix(node.expr().canonical_name())
        require(is_plain and operator_name.startswith((" LIKE", " NOT LIKE")), "this form of LIKE")
        found = self.term(node.expr()).expr.str.like(pattern.constant("LIKE"))
        return Term(~found if node.negated() else found, pa.bool_())

    def _case(self, expr: Any) -> Term:
        node = expr.to_variant()
        subject, otherwise = (each and self.term(each) for each in (node.expr(), node.else_expr()))
        result = otherwise.expr if otherwise else lit(None)
        for pair in reversed(node.when_then_expr()):
            test, value = map(self.term, pair)
            condition = compare("eq", subject, test) if subject else test.expr
            result = when(condition).then(value.expr).otherwise(result)
        return Term(result, value.dtype)

    def _function(self, expr: Any) -> Term:
        name = expr.rex_call_operator()
        translate = SCALARS.get(name) or decline(f"the function {name}")
        _require_built_in(expr, name)
        return translate(*map(self.term, expr.rex_call_operands()))

    def _aggregate(self, expr: Any) -> Term:
        node = expr.to_variant()
        name, arguments = node.aggregate_type(), node.args()
        # A filter, an order or a treatment of nulls shows only in the text.
        listed = ", ".join(each.canonical_name() for each in arguments)
        is_plain = expr.canonical_name() == f"{name}({'DISTINCT ' * node.is_distinct()}{listed})"
        require(is_plain and len(arguments) == 1, f"the aggregate {expr.canonical_name()}")
        _require_built_in(expr, name)
        return aggregate(name, self.term(arguments[0]), is_distinct=node.is_distinct())

    _BY_KIND: ClassVar[dict[str, Callable[["Expressions", Any], Term]]] = {
        "Column": _column,
        "Literal": _literal,
        "Alias": _alias,
        "Negative": _negative,
        "BinaryExpr": _binary,
        "Cast": _cast,
        "TryCast": _cast,
        "Between": _between,
        "InList": _in_list,
        "Like": _like,
        "Case": _case,
        "ScalarFunction": _function,
        "AggregateFunction": _aggregate,
    }
