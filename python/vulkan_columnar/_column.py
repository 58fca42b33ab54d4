"""Columns on the device, whose operations run at once."""

from collections.abc import Callable, Iterator
from typing import Self

from . import _native
from ._display import format_table
from ._expr import Expr
from ._literals import to_scalar
from ._operations import RowOperations
from ._query import Indices, Query
from ._reading import read_values
from ._values import Interpolation, Value


class Column(RowOperations):
    """Each operation is a query of one step. A longer chain is faster as one `Query`."""

    __slots__ = ("_column", "_context", "name")

    def __init__(self, context: _native.Context, column: _native.Column, name: str) -> None:
        self._context = context
        self._column = column
        self.name = name

    def __repr__(self) -> str:
        table = self._context.table([self.name], [self._column])
        return f"Column of {len(self)} rows\n{format_table(self._context, table)}"

    def __len__(self) -> int:
        return self._column.rows()

    def __iter__(self) -> Iterator[Value]:
        return iter(self.to_list())

    def __arrow_c_array__(self, requested_schema: object | None = None) -> tuple[object, object]:
        return _native.export_array(self._context, self._column)

    @property
    def dtype(self) -> str:
        return self._column.type_name()

    @property
    def stored_bytes(self) -> int:
        """Its size on the device. On a GPU, integers are as narrow as their range allows."""
        return self._column.stored_bytes()

    def to_list(self) -> list[Value]:
        return read_values(self._context, self._column)

    def _scan(self, *operands: object) -> tuple[_native.Plan, list[_native.Expr]]:
        """A plan over the columns among the operands, and an expression for each operand."""
        columns: dict[str, _native.Column] = {}
        exprs = []
        for operand in operands:
            if isinstance(operand, Column):
                name = operand.name
                while columns.setdefault(name, operand._column) is not operand._column:
                    name += "_"
                exprs.append(_native.Expr.column(name))
            else:
                exprs.append(_native.Expr.literal(to_scalar(operand)))
        return self._context.table(list(columns), list(columns.values())).scan(), exprs

    def _result(self, plan: _native.Plan, expr: _native.Expr) -> Self:
        table = self._context.collect(plan.select([expr.alias(self.name)]))
        return type(self)(self._context, table.column(self.name), self.name)

    def _apply(self, build: Callable[..., _native.Expr], *operands: object) -> Self:
        plan, exprs = self._scan(*operands)
        return self._result(plan, build(*exprs))

    def _step(self, step: Callable[[Query], Query], result: str | None = None) -> Self:
        query = step(Query(self._context, self._scan(self)[0]))
        return self._result(query._plan, _native.Expr.column(result or self.name))

    def _reduce(self, aggregate: Callable[[Expr], Expr]) -> Value:
        return self._apply(lambda value: aggregate(Expr(value))._expr, self).to_list()[0]

    def filter(self, predicate: Self) -> Self:
        plan, (values, mask) = self._scan(self, predicate)
        return self._result(plan.filter(mask), values)

    def slice(self, offset: int, length: int | None = None) -> Self:
        return self._step(lambda query: query.slice(offset, length))

    def gather(self, indices: Indices) -> Self:
        return self._step(lambda query: query.gather(indices))

    def sort(self, *, descending: bool = False, nulls_last: bool = True) -> Self:
        return self._step(
            lambda query: query.sort(self.name, descending=descending, nulls_last=nulls_last)
        )

    def arg_sort(self, *, descending: bool = False, nulls_last: bool = True) -> Self:
        """The row numbers, in the order that sorts the column."""
        index = f"{self.name} index"
        return self._step(
            lambda query: query.with_row_index(index).sort(
                self.name, descending=descending, nulls_last=nulls_last
            ),
            index,
        )

    def top_k(self, k: int = 5) -> Self:
        """The largest values, in order. Nulls come last."""
        return self._step(lambda query: query.top_k(k, by=self.name))

    def bottom_k(self, k: int = 5) -> Self:
        return self._step(lambda query: query.bottom_k(k, by=self.name))

    def unique(self, *, maintain_order: bool = False) -> Self:
        return self._step(lambda query: query.unique(maintain_order=maintain_order))

    def sum(self) -> Value:
        return self._reduce(Expr.sum)

    def min(self) -> Value:
        return self._reduce(Expr.min)

    def max(self) -> Value:
        return self._reduce(Expr.max)

    def mean(self) -> Value:
        return self._reduce(Expr.mean)

    def count(self) -> Value:
        """The number of values that are not null."""
        return self._reduce(Expr.count)

    def first(self) -> Value:
        return self._reduce(Expr.first)

    def last(self) -> Value:
        return self._reduce(Expr.last)

    def any(self) -> Value:
        return self._reduce(Expr.any)

    def all(self) -> Value:
        return self._reduce(Expr.all)

    def n_unique(self) -> Value:
        return self._reduce(Expr.n_unique)

    def var(self, ddof: int = 1) -> Value:
        return self._reduce(lambda values: values.var(ddof))

    def std(self, ddof: int = 1) -> Value:
        return self._reduce(lambda values: values.std(ddof))

    def median(self) -> Value:
        return self._reduce(Expr.median)

    def quantile(self, quantile: float, interpolation: Interpolation = "nearest") -> Value:
        return self._reduce(lambda values: values.quantile(quantile, interpolation))
