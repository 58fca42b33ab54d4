"""Polars' expressions as ours."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

import polars as pl

from .._expr import Expr, col, lit, when
from .._expr import len as row_count
from .._handover.fallback import decline, require
from .._handover.relation import Relation
from .._literals import microseconds_since_1970
from . import aggregates, casts
from .functions import FUNCTIONS
from .operators import binary, enum_code
from .printed import PrintedPlan
from .term import Term
from .types import our_type


class Expressions:
    """Translates those of one node. The traverser stands at the node whose columns they read."""

    def __init__(
        self,
        traverser: Any,
        rows: Relation,
        printed: PrintedPlan,
        *,
        is_grouped: bool = False,
    ) -> None:
        self.rows = rows  # Gains a column for each aggregate over a window.
        self.can_fail = False  # Whether a bad value makes Polars raise.
        self._traverser = traverser
        self._printed = printed
        self._is_grouped = is_grouped
        self._window: Sequence[Expr] = ()

    def term(self, number: int) -> Term:
        node = self._traverser.view_expression(number)
        kind = type(node).__name__
        translate = self._BY_KIND.get(kind) or decline(f"the expression {kind}")
        return translate(self, node, self._traverser.get_dtype(number))

    def named(self, exprs: Iterable[Any]) -> dict[str, Term]:
        return {each.output_name: self.term(each.node) for each in exprs}

    def keys(self, numbers: Iterable[int]) -> list[Expr]:
        terms = list(map(self.term, numbers))
        require(not any(term.is_scalar for term in terms), "a key of one value")
        return [term.expr for term in terms]

    def _column(self, node: Any, dtype: pl.DataType) -> Term:
        our_type(dtype)
        return Term(self.rows[node.name], dtype, is_scalar=False)

    def _literal(self, node: Any, dtype: pl.DataType) -> Term:
        value = node.value
        if isinstance(dtype, pl.List):
            if not isinstance(value, list):
                (value,) = pl.Series._from_pyseries(value).to_list()
            unit = getattr(dtype.inner, "time_unit", None)
            require(unit != "ns", "a list of times in nanoseconds")
            return Term(lit(None), dtype, is_scalar=True, bare=lit(None), value=value)
        require(type(value).__name__ != "PySeries", "a Series as a literal")
        held = enum_code(dtype, value) if isinstance(dtype, pl.Enum) else value
        if isinstance(dtype, pl.Datetime) and dtype.time_unit == "ns" and value is not None:
            held = 1000 * microseconds_since_1970(value) + self._printed.nanoseconds_after(value)
        bare = lit(held)
        typed = bare if isinstance(held, str) else bare.cast(our_type(dtype), strict=False)
        needs_type = held is None or (dtype.is_temporal() and isinstance(held, int))
        return Term(typed, dtype, is_scalar=True, bare=typed if needs_type else bare, value=value)

    def _cast(self, node: Any, dtype: pl.DataType) -> Term:
        value = self.term(node.expr)
        self.can_fail |= node.options == casts.STRICT and not casts.cannot_fail(value.dtype, dtype)
        return Term(casts.cast(value, dtype, node.options), dtype, value.is_scalar)

    def _binary(self, node: Any, dtype: pl.DataType) -> Term:
        a, b, name = self.term(node.left), self.term(node.right), str(node.op).partition(".")[2]
        self.can_fail |= name == "TrueDivide" and dtype.is_decimal()
        return Term(binary(name, a, b, dtype), dtype, a.is_scalar and b.is_scalar)

    def _ternary(self, node: Any, dtype: pl.DataType) -> Term:
        test, a, b = terms = list(map(self.term, (node.predicate, node.truthy, node.falsy)))
        require(test.dtype == pl.Boolean and a.dtype == b.dtype == dtype, "this mix in a when")
        chosen = when(test.expr).then(a.expr).otherwise(b.expr)
        return Term(chosen, dtype, all(term.is_scalar for term in terms))

    def _function(self, node: Any, dtype: pl.DataType) -> Term:
        name, *options = node.function_data
        short_name = str(name).rpartition(".")[2]
        if short_name in aggregates.FUNCTIONS:
            return self._aggregate(short_name, next(iter(options), None), node.input, dtype)
        if name == "dynamic_pred":
            # It only drops early what a top-k above would drop.
            return Term(lit(True), dtype, is_scalar=True)
        translate = FUNCTIONS.get(str(name)) or decline(f"the function {name}")
        require(name != "cum_sum" or not (self._is_grouped or self._window), "cum_sum by groups")
        terms = list(map(self.term, node.input))
        is_scalar = all(term.is_scalar for term in terms)
        return Term(translate(*options, dtype, *terms), dtype, is_scalar)

    def _agg(self, node: Any, dtype: pl.DataType) -> Term:
        return self._aggregate(node.name, node.options, node.arguments, dtype)

    def _aggregate(self, name: str, options: Any, inputs: list[int], dtype: pl.DataType) -> Term:
        window, was_grouped = self._window, self._is_grouped
        self._window, self._is_grouped = (), was_grouped or bool(window)
        first = self._traverser.view_expression(inputs[0])
        skips_nulls = name in aggregates.SKIP_NULLS or (name, options) == ("count", False)
        if type(first).__name__ == "Filter" and skips_nulls:
            value, kept = self.term(first.input), self.term(first.by)
            value = Term(when(kept.expr).then(value.expr), value.dtype, value.is_scalar)
        else:
            value = self.term(inputs[0])
        terms = [value, *map(self.term, inputs[1:])]
        self._window, self._is_grouped = window, was_grouped
        return self._spread(aggregates.aggregate(name, options, terms, dtype), dtype)

    def _len(self, node: Any, dtype: pl.DataType) -> Term:
        return self._spread(row_count().cast(our_type(dtype), wrap_numerical=True), dtype)

    def _spread(self, aggregate: Expr, dtype: pl.DataType) -> Term:
        """Within a window, an aggregate is a group-by that is joined back to the rows."""
        if not self._window:
            return Term(aggregate, dtype, is_scalar=True)
        keys = {str(i): key for i, key in enumerate(self._window)}
        groups = self.rows.group_by(keys, {"window": aggregate})
        self.rows = self.rows.join(
            groups,
            self.rows.columns,
            how="left",
            left_on=self._window,
            right_on=[groups[name] for name in keys],
            nulls_equal=True,
            maintain_order="left",
        )
        return Term(col(groups.columns["window"]), dtype, is_scalar=False)

    def _over(self, node: Any, dtype: pl.DataType) -> Term:
        is_plain = node.options.kind == "groups_to_rows" and node.order_by is None
        require(is_plain and not self._is_grouped and not self._window, "this form of window")
        self._window = self.keys(node.partition_by)
        term = self.term(node.function)
        self._window = ()
        require(not term.is_scalar, "a window over a literal")
        return term

    _BY_KIND: ClassVar[dict[str, Callable[["Expressions", Any, pl.DataType], Term]]] = {
        "Column": _column,
        "Literal": _literal,
        "Cast": _cast,
        "BinaryExpr": _binary,
        "Ternary": _ternary,
        "Function": _function,
        "Agg": _agg,
        "Len": _len,
        "Window": _over,
    }
