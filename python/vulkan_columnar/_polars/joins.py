"""Polars' joins."""

import functools
import operator
from collections.abc import Callable
from typing import Any

from .._expr import Expr, col
from .._handover.fallback import require
from .._handover.relation import Relation
from .expressions import Expressions
from .operators import COMPARISON_NAMES, compare

LEFT, RIGHT, PAIRS = range(3)
_KINDS = ("Inner", "Left", "Right", "Full", "Semi", "Anti", "Cross", "IEJoin")


def _columns(node: Any, kind: str, left: Relation, right: Relation) -> dict[str, str]:
    _, _, _, suffix, coalesces, _ = node.options
    lefts, rights = dict(left.columns), dict(right.columns)
    if kind in ("Semi", "Anti"):
        return lefts
    if coalesces:
        dropped, keys = (lefts, node.left_on) if kind == "Right" else (rights, node.right_on)
        for key in keys:
            dropped.pop(key.output_name, None)
    return lefts | {name + suffix * (name in lefts): ours for name, ours in rights.items()}


def join(
    node: Any, left: Relation, right: Relation, over: Callable[[int, Relation], Expressions]
) -> Relation:
    how, nulls_equal, _, _, coalesces, order = node.options
    kind, *details = how if isinstance(how, tuple) else [how]
    is_plain = kind == "IEJoin" or details in ([], ["fused_predicate"], ["cross_and_filter"])
    require(kind in _KINDS and is_plain, f"the join {how}")
    columns = _columns(node, kind, left, right)
    sides = []
    for side, rows, exprs in ((LEFT, left, node.left_on), (RIGHT, right, node.right_on)):
        expressions = over(side, rows)
        sides.append([expressions.term(each.node) for each in exprs])
        require(expressions.rows is rows, "a window in a join's key")
    pairs = list(zip(*sides, strict=True))
    require(all(a.dtype == b.dtype for a, b in pairs), "a join on keys of different types")

    tests: list[Expr] = []
    if kind == "IEJoin":
        # Trying all pairs would be far slower than Polars' way.
        require(left.is_one_row or right.is_one_row, "an inequality join of two tables")
        names = [COMPARISON_NAMES[str(each).partition(".")[2]] for each in details if each]
        tests = [compare(name, *pair) for name, pair in zip(names, pairs, strict=True)]
        kind, pairs = "Cross", []
    if node.predicate is not None:
        require(kind in ("Inner", "Cross"), f"a predicate within the join {kind}")
        expressions = over(PAIRS, rows := left.named(columns))
        tests.append(expressions.term(node.predicate.node).expr)
        require(expressions.rows is rows, "a window in a join's predicate")

    joined = left.join(
        right,
        columns,
        how=kind.lower(),
        left_on=[a.expr for a, _ in pairs],
        right_on=[b.expr for _, b in pairs],
        condition=functools.reduce(operator.and_, tests) if tests else None,
        nulls_equal=nulls_equal,
        maintain_order="none" if kind in ("Semi", "Anti") else order,
    )
    if kind != "Full" or not coalesces:
        return joined
    return joined.with_columns(
        {
            a.output_name: left[a.output_name].fill_null(col(right.columns[b.output_name]))
            for a, b in zip(node.left_on, node.right_on, strict=True)
        }
    )
