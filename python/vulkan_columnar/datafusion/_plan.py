"""DataFusion's optimised plan as relations. What we lack, DataFusion runs as one of our sources."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

import datafusion
import pyarrow as pa

from .._errors import Error, InternalError, UnsupportedError
from .._expr import Expr, lit
from .._expr import len as row_count
from .._handover.fallback import decline, require
from .._handover.relation import Namer, Relation, Run
from .._query import Query
from ._expressions import Expressions
from ._source import Source
from ._term import Term
from ._types import logical

_SUBQUERY = "SubqueryAlias: __scalar_sq"
_OPTIONS = {
    # Python cannot see into a scalar subquery, so those are planned as joins.
    "datafusion.optimizer.enable_physical_uncorrelated_scalar_subquery": "false",
    # It would change the order of a file's rows from run to run.
    "datafusion.execution.enable_file_stream_work_stealing": "false",
}
_JOINS = {
    "Inner": "inner",
    "Left": "left",
    "Right": "right",
    "Full": "full",
    "LeftSemi": "semi",
    "LeftAnti": "anti",
    "RightSemi": "semi",
    "RightAnti": "anti",
}


@dataclasses.dataclass
class Rows:
    relation: Relation
    types: list[pa.DataType]

    def terms(self) -> dict[str, Term]:
        pairs = zip(self.relation.columns, self.types, strict=True)
        return {name: Term(self.relation[name], dtype) for name, dtype in pairs}

    def term(self, expr: Any) -> Term:
        return Expressions(self.terms()).term(expr)

    def like(self, relation: Relation) -> "Rows":
        return Rows(relation, self.types)

    def collect(self, run: Run, schema: pa.Schema) -> list[pa.RecordBatch]:
        require(self.types, "a result of no columns")
        query = self.relation.finished(run, map(str, range(len(schema))))
        for ours, field in zip(self.types, schema, strict=True):
            if getattr(ours, "scale", ours) != getattr(field.type, "scale", logical(field.type)):
                raise InternalError(f"the column {field.name!r} would be {ours}, not {field.type}")
        columns = zip(pa.table(query.collect()).columns, schema.types, strict=True)
        try:
            laid_out = [column.cast(dtype) for column, dtype in columns]
        except pa.ArrowException as error:
            raise UnsupportedError(f"the result does not fit its type: {error}") from error
        batches: list[pa.RecordBatch] = pa.Table.from_arrays(laid_out, schema=schema).to_batches()
        return batches


def _distinct(names: Sequence[str]) -> Sequence[str]:
    require(len(set(names)) == len(names), "two columns of one name")
    return names


def _named(terms: Iterable[Term], names: Sequence[str]) -> dict[str, Any]:
    return {name: term.expr for name, term in zip(_distinct(names), terms, strict=True)}


def _unless_unknown(left: Rows, right: Rows, key: Expr, other: Expr) -> Rows:
    """NOT IN is unknown where either side is null, unless the list is empty."""
    counts = right.relation.select({"all": row_count(), "valid": other.count()}, is_one_row=True)
    is_known = (counts["all"] == 0) | (key.is_not_null() & (counts["all"] == counts["valid"]))
    return left.like(
        left.relation.join(counts, left.relation.columns, how="cross").filter(is_known)
    )


class Translator:
    def __init__(self) -> None:
        self.reasons: list[str] = []
        self._namer = Namer()
        self._longer_subqueries = 0
        self._sources: list[Source] = []
        self._aggregates: list[tuple[datafusion.LogicalPlan, Relation, list[Source]]] = []
        self._session = datafusion.SessionContext(datafusion.SessionConfig(_OPTIONS))

    def translate(self, plan: datafusion.LogicalPlan) -> Rows | None:
        """None if the last step is not one of ours."""
        text = plan.display_indent()
        if "<subquery>" not in text:
            return self._step(plan)
        rows = self._step(self._frame(plan).optimized_logical_plan())
        # Joined, a subquery of several rows would repeat others where it should fail. Those that
        # were joins already are grouped by their keys.
        if self._longer_subqueries > text.count(_SUBQUERY):
            self.reasons.append("a scalar subquery that may have several rows is not supported")
        return None if self.reasons else rows

    def schema(self, plan: datafusion.LogicalPlan) -> pa.Schema:
        return self._frame(plan).schema()

    def _frame(self, plan: datafusion.LogicalPlan) -> datafusion.DataFrame:
        return self._session.create_dataframe_from_logical_plan(plan)

    def _step(self, plan: datafusion.LogicalPlan) -> Rows | None:
        try:
            node = plan.to_variant()
            kind = type(node).__name__
            translate = self._BY_KIND.get(kind) or decline(f"the step {kind}")
            return translate(self, plan, node)
        except Error as error:
            self.reasons.append(str(error))
        except (ValueError, TypeError, RuntimeError, NotImplementedError) as error:
            self.reasons.append(f"the step {plan.display()[:80]!r} could not be read ({error})")
        return None

    def _input(self, plan: datafusion.LogicalPlan, index: int = 0) -> Rows:
        below = plan.inputs()[index]
        return self._step(below) or self._source(below, below.to_variant())

    def _source(self, plan: datafusion.LogicalPlan, node: Any) -> Rows:
        frame = self._frame(plan)
        types = list(map(logical, frame.schema().types))
        while not hasattr(node, "schema") or type(node).__name__ == "Distinct":
            node = node.input()[0].to_variant()
        names = self._namer(_distinct(node.schema().field_names()) or [""])
        source = Source(frame)
        self._sources.append(source)

        def build(run: Run) -> Query:
            columns = source.table.columns or [pa.repeat(False, source.table.num_rows)]
            return run.context.from_arrow(pa.table(columns, names=list(names.values())))

        return Rows(Relation(build, names if types else {}, self._namer), types)

    def _projection(self, plan: datafusion.LogicalPlan, node: Any) -> Rows:
        rows = self._input(plan)
        terms = list(map(Expressions(rows.terms()).term, node.projections()))
        exprs = _named(terms, node.schema().field_names())
        # A selection of literals alone would have one row.
        added = rows.relation.named({}).with_columns(exprs)
        return Rows(added, [term.dtype for term in terms])

    def _filter(self, plan: datafusion.LogicalPlan, node: Any) -> Rows:
        rows = self._input(plan)
        return rows.like(rows.relation.filter(rows.term(node.predicate()).expr))

    def _alias(self, plan: datafusion.LogicalPlan, node: Any) -> Rows:
        rows = self._input(plan)
        if plan.display().startswith(_SUBQUERY) and not rows.relation.is_one_row:
            self._longer_subqueries += 1
        names = _distinct(node.schema().field_names())
        pairs = zip(names, rows.relation.columns.values(), strict=True)
        return rows.like(rows.relation.named(dict(pairs)))

    def _shared_aggregate(self, plan: datafusion.LogicalPlan, node: Any) -> Rows:
        """DataFusion writes a subquery out for each use. Run once, its floats equal themselves."""
        known = len(self._sources)
        rows = self._aggregate(plan, node)
        own, sources = rows.relation, self._sources[known:]
        twins = [(twin, read) for other, twin, read in self._aggregates if other == plan]

        def build(run: Run) -> Query:
            for twin, read in twins:
                if len(read) == len(sources) and all(map(Source.has_rows_of, read, sources)):
                    return twin.finished(run, own.columns.values())
            return own.query(run)

        shared = dataclasses.replace(own, build=build)
        self._aggregates.append((plan, shared, sources))
        return rows.like(shared)

    def _aggregate(self, plan: datafusion.LogicalPlan, node: Any) -> Rows:
        rows, names = self._input(plan), node.schema().field_names()
        keys, results = (
            list(map(rows.term, exprs)) for exprs in (node.group_by_exprs(), node.aggregate_exprs())
        )
        by, exprs = _named(keys, names[: len(keys)]), _named(results, names[len(keys) :])
        types = [term.dtype for term in keys + results]
        if keys:
            return Rows(rows.relation.group_by(by, exprs), types)
        return Rows(rows.relation.select(exprs or {"": row_count()}, is_one_row=True), types)

    def _sort(self, plan: datafusion.LogicalPlan, node: Any) -> Rows:
        rows, keys = self._input(plan), []
        for order in node.sort_exprs():
            key = rows.term(order.expr())
            # DataFusion sorts -0 before 0.
            for expr in [key.expr, ~(1 / key.expr < 0)][: 1 + key.is_float]:
                keys.append((expr, not order.ascending(), not order.nulls_first()))
        ordered, length = rows.relation.sort(*zip(*keys, strict=True)), node.get_fetch_val()
        return rows.like(ordered if length is None else ordered.slice(0, length))

    def _limit(self, plan: datafusion.LogicalPlan, node: Any) -> Rows:
        rows = self._input(plan)
        offset, length = (
            None if each is None else rows.term(each).constant("a limit")
            for each in (node.skip(), node.fetch())
        )
        return rows.like(rows.relation.slice(offset or 0, length))

    def _union(self, plan: datafusion.LogicalPlan, node: Any) -> Rows:
        parts = [self._input(plan, index) for index in range(len(plan.inputs()))]
        names = _distinct(node.schema().field_names())
        require(names, "a union of no columns")
        # Decimals of one type may be held with different digits.
        held = [
            part.relation.select(
                {
                    name: term.expr.cast(f"decimal(38, {term.dtype.scale})", strict=False)
                    if term.is_decimal
                    else term.expr
                    for name, term in zip(names, part.terms().values(), strict=True)
                }
            )
            for part in parts
        ]
        return parts[0].like(Relation.concat(held))

    def _join(self, plan: datafusion.LogicalPlan, node: Any) -> Rows:
        kind = str(node.join_type())
        how = _JOINS.get(kind) or decline(f"the join {kind}")
        left, right = self._input(plan, 0), self._input(plan, 1)
        both = Expressions(left.terms() | right.terms())
        _distinct([*left.relation.columns, *right.relation.columns])
        keys = [(left.term(a).expr, right.term(b).expr) for a, b in node.on()]
        condition = None if node.filter() is None else both.term(node.filter()).expr
        if kind in ("RightSemi", "RightAnti"):
            left, right, keys = right, left, [(b, a) for a, b in keys]
        if not keys:
            how, keys = ("cross", []) if how == "inner" else (how, [(lit(0), lit(0))])
        if plan.display().endswith(" null_aware"):
            require(how == "anti" and len(keys) == 1 and condition is None, "this form of NOT IN")
            left = _unless_unknown(left, right, *keys[0])
        kept = [left] if how in ("semi", "anti") else [left, right]
        joined = left.relation.join(
            right.relation,
            {name: ours for side in kept for name, ours in side.relation.columns.items()},
            how=how,
            left_on=[a for a, _ in keys],
            right_on=[b for _, b in keys],
            condition=condition,
            nulls_equal=node.null_equals_null(),
        )
        return Rows(joined, [dtype for side in kept for dtype in side.types])

    _BY_KIND: ClassVar[dict[str, Callable[..., Rows]]] = {
        "TableScan": _source,
        "EmptyRelation": _source,
        "Values": _source,
        "Projection": _projection,
        "Filter": _filter,
        "SubqueryAlias": _alias,
        "Aggregate": _shared_aggregate,
        "Sort": _sort,
        "Limit": _limit,
        "Union": _union,
        "Join": _join,
    }
