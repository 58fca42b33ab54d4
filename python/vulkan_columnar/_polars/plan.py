"""Polars' optimised plan as relations, as far up from each leaf as we understand it."""

import dataclasses
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from .._context import Context
from .._errors import Error
from .._handover.fallback import decline, require
from .._handover.relation import Namer, Relation, Run
from .._query import Query
from . import files, joins
from .expressions import Expressions
from .frames import Pinned, as_query
from .printed import PrintedPlan
from .term import Term
from .types import our_type

# Polars raises the first number when the plan changes in a way that breaks its readers.
KNOWN_VERSION = 16
# About what a row takes in a file, for the few columns that a query reads.
_FILE_BYTES_A_ROW = 16


@dataclasses.dataclass
class Step:
    """A node of Polars' plan."""

    number: int
    inputs: list["Step"]
    schema: dict[str, pl.DataType]
    kind: str = "Node"
    relation: Relation | None = None
    reason: str = ""  # If the node itself is why it has no relation.
    rows: int = 0  # That it reads from the host.
    is_pinned: bool = False

    def walk(self) -> Iterator["Step"]:
        seen, pending = set(), [self]
        while pending:
            step = pending.pop()
            if step.number not in seen:
                seen.add(step.number)
                pending.extend(reversed(step.inputs))
                yield step


class Translator:
    def __init__(self, traverser: Any, lazy: Any, context: Callable[[], Context]) -> None:
        """`lazy` is the plan before it was optimised."""
        self._traverser = traverser
        self._printed = PrintedPlan(lazy)
        self._context = context
        self._namer = Namer()
        self._steps: dict[int, Step] = {}
        self._used: set[int] = set()
        self._caches: dict[int, Relation] = {}

    def translate(self) -> Step:
        """From the leaves up, without recursion, for plans can be deep."""
        traverser = self._traverser
        pending = [root := traverser.get_node()]
        while pending:
            traverser.set_node(pending[-1])
            inputs = traverser.get_inputs()
            if missing := [number for number in inputs if number not in self._steps]:
                pending.append(missing[0])
                continue
            step = Step(pending.pop(), [self._steps[i] for i in inputs], traverser.get_schema())
            self._steps[step.number] = step
            try:
                self._translate(step)
            except (Error, NotImplementedError) as error:
                step.reason = str(error)
            except (Exception, pl.exceptions.PanicException) as error:
                step.reason = f"the plan could not be read ({type(error).__name__}: {error})"
        return self._steps[root]

    def _translate(self, step: Step) -> None:
        version = self._traverser.version()[0]
        require(version == KNOWN_VERSION, f"version {version} of Polars' plans")
        node = self._traverser.view_current_node()
        step.kind = type(node).__name__
        translate = self._BY_KIND.get(step.kind) or decline(f"the step {step.kind}")
        if all(each.relation for each in step.inputs):
            relation = translate(self, node, step, *map(self._use, step.inputs))
            require(relation.columns.keys() >= step.schema.keys(), "this naming of columns")
            step.relation = relation.named({name: relation.columns[name] for name in step.schema})

    def _use(self, step: Step) -> Relation:
        assert step.relation is not None
        is_new = step.number not in self._used
        self._used.add(step.number)
        return step.relation if is_new else step.relation.renamed()

    def _over(self, step: Step, rows: Relation, *, is_grouped: bool = False) -> Expressions:
        self._traverser.set_node(step.number)
        return Expressions(self._traverser, rows, self._printed, is_grouped=is_grouped)

    def _source(self, step: Step, read: Callable[[], pl.DataFrame]) -> Relation:
        for dtype in step.schema.values():
            our_type(dtype)
        names = self._namer(step.schema or [""])

        def build(run: Run) -> Query:
            frame = pl.DataFrame(schema=step.schema) if run.is_dry else read()
            require(frame.schema == step.schema, "a scan whose types differ when it is repeated")
            return as_query(run.context, frame, names)

        return Relation(build, names, self._namer)

    def _frame(self, node: Any, step: Step) -> Relation:
        require(node.selection is None, "a frame with a selection")
        frame = pl.DataFrame._from_pydf(node.df)
        step.rows = frame.height
        return self._source(step, lambda: _with_only(frame, list(step.schema)))

    def _files(self, node: Any, step: Step) -> Relation:
        scan, names = files.rescan(node, step.schema), list(step.schema)
        step.rows = sum(Path(path).stat().st_size for path in node.paths) // _FILE_BYTES_A_ROW
        number = None if node.predicate is None else node.predicate.node

        def read() -> pl.DataFrame:
            kept = scan.filter(tests) if tests else scan
            if not names:
                return pl.DataFrame(height=kept.select(pl.len()).collect(engine="streaming").item())
            return kept.select(pl.selectors.by_name(names)).collect(engine="streaming")

        rows = self._filtered(step, self._source(step, read), number)
        tests = [] if number is None else list(files.simple_tests(self._traverser, number))
        return rows

    def _python_scan(self, node: Any, step: Step) -> Relation:
        function, _, _, predicate, length = node.options
        pinned = getattr(function, "io_source", None)
        if not isinstance(pinned, Pinned):
            decline("a Python source")
        require(pinned.context is self._context(), "a frame pinned on another context")
        for dtype in step.schema.values():
            our_type(dtype)
        names, step.is_pinned = self._namer(step.schema), True
        columns = {ours: pinned.columns[name] for name, ours in names.items()}
        rows = Relation(lambda run: run.context.table(columns), names, self._namer)
        rows = rows if length is None else rows.slice(0, length)
        return self._filtered(step, rows, predicate and predicate[1])

    def _filtered(self, source: Step, rows: Relation, number: int | None) -> Relation:
        if number is None:
            return rows
        expressions = self._over(source, rows)
        predicate = expressions.term(number)
        require(predicate.dtype == pl.Boolean, f"a filter by {predicate.dtype}")
        return _settled(expressions, expressions.rows.filter(predicate.expr))

    def _filter(self, node: Any, step: Step, rows: Relation) -> Relation:
        return self._filtered(step.inputs[0], rows, node.predicate.node)

    def _cache(self, node: Any, step: Step, rows: Relation) -> Relation:
        first = self._caches.setdefault(node.id_, rows)
        return rows if first is rows else first.renamed()

    def _same(self, node: Any, step: Step, rows: Relation) -> Relation:
        return rows

    def _select(self, node: Any, step: Step, rows: Relation) -> Relation:
        expressions = self._over(step.inputs[0], rows)
        terms = expressions.named(node.expr if step.kind == "Select" else node.exprs)
        _require_types(terms, step)
        scalars = [term.is_scalar for term in terms.values()]
        require(getattr(node, "should_broadcast", True) or not any(scalars), "a ragged selection")
        exprs = {name: term.expr for name, term in terms.items()}
        if step.kind == "HStack":
            require(rows.columns, "adding columns to a frame that has none")
            return _settled(expressions, expressions.rows.with_columns(exprs))
        require(terms, "a selection of no columns")
        return _settled(expressions, expressions.rows.select(exprs, is_one_row=all(scalars)))

    def _slice(self, node: Any, step: Step, rows: Relation) -> Relation:
        return rows.slice(node.offset, node.len)

    def _sort(self, node: Any, step: Step, rows: Relation) -> Relation:
        _, nulls_last, descending = node.sort_options
        expressions = self._over(step.inputs[0], rows)
        keys = expressions.keys(each.node for each in node.by_column)
        return _sliced(expressions.rows.sort(keys, descending, nulls_last), node.slice)

    def _group_by(self, node: Any, step: Step, rows: Relation) -> Relation:
        options = node.options
        require(not (options.dynamic or options.rolling or node.apply), "this form of group_by")
        by = self._over(step.inputs[0], rows)
        keys = {each.output_name: by.keys([each.node])[0] for each in node.keys}
        terms = self._over(step.inputs[0], by.rows, is_grouped=True).named(node.aggs)
        require(all(term.is_scalar for term in terms.values()), "a list for each group")
        _require_types(terms, step)
        exprs = {name: term.expr for name, term in terms.items()}
        return _sliced(by.rows.group_by(keys, exprs, node.maintain_order), options.slice)

    def _distinct(self, node: Any, step: Step, rows: Relation) -> Relation:
        keep, subset, maintain_order, window = node.options
        keys = [rows.columns[name] for name in (rows.columns if subset is None else subset)]
        require(keys, "unique without columns")
        return _sliced(
            rows.then(lambda query: query.unique(keys, keep=keep, maintain_order=maintain_order)),
            window,
        )

    def _join(self, node: Any, step: Step, left: Relation, right: Relation) -> Relation:
        require(
            not node.left_on or not self._printed.has_validated_join,
            "a query with a validated join",
        )
        joined = joins.join(
            node,
            left,
            right,
            lambda side, rows: self._over([*step.inputs, step][side], rows),
        )
        return _sliced(joined, node.options[2])

    def _union(self, node: Any, step: Step, *parts: Relation) -> Relation:
        require(step.schema, "a concatenation of no columns")
        return _sliced(Relation.concat(parts), node.slice)

    def _map(self, node: Any, step: Step, rows: Relation) -> Relation:
        function, *options = node.function
        require(function == "row_index", f"the step {function}")
        name, offset = options
        rows = rows.with_row_index(name)
        return rows.with_columns({name: (rows[name] + offset).cast(our_type(step.schema[name]))})

    _BY_KIND: ClassVar[dict[str, Callable[..., Relation]]] = {
        "DataFrameScan": _frame,
        "Scan": _files,
        "PythonScan": _python_scan,
        "Filter": _filter,
        "Cache": _cache,
        "SimpleProjection": _same,
        "Select": _select,
        "Reduce": _select,
        "HStack": _select,
        "Slice": _slice,
        "Sort": _sort,
        "GroupBy": _group_by,
        "Distinct": _distinct,
        "Join": _join,
        "Union": _union,
        "MapFunction": _map,
    }


def _require_types(terms: dict[str, Term], step: Step) -> None:
    for name, term in terms.items():
        require(
            term.dtype == step.schema[name],
            f"the column {name!r}, whose type Polars has not settled,",
        )


def _with_only(frame: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    return pl.DataFrame({name: frame[name] for name in names} or None, height=frame.height)


def _sliced(rows: Relation, window: tuple[int, ...] | None) -> Relation:
    return rows if window is None else rows.slice(*window[:2])


def _settled(expressions: Expressions, rows: Relation) -> Relation:
    """Polars raises for rows that later steps drop, which we would never compute."""
    if not expressions.can_fail:
        return rows

    def build(run: Run) -> Query:
        return rows.query(run) if run.is_dry else rows.query(run).collect()

    return dataclasses.replace(rows, build=build)
