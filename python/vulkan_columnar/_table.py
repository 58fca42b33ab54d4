"""Tables on the device."""

from . import _native
from ._column import Column
from ._display import format_table
from ._errors import InvalidArgumentError
from ._expr import checked_name
from ._query import Query
from ._values import Value


class Table(Query):
    """Columns on the device. Every method of `Query` starts a query from them."""

    __slots__ = ("_table",)

    def __init__(self, context: _native.Context, table: _native.Table) -> None:
        super().__init__(context, table.scan())
        self._table = table

    def __repr__(self) -> str:
        return f"Table of shape {self.shape}\n{format_table(self._context, self._table)}"

    def __len__(self) -> int:
        return self._table.rows()

    def __getitem__(self, name: str) -> Column:
        return Column(self._context, self._table.column(checked_name(name)), name)

    def __contains__(self, name: str) -> bool:
        return name in self.schema

    def __arrow_c_schema__(self) -> object:
        return _native.export_schema(self._table)

    def __arrow_c_stream__(self, requested_schema: object | None = None) -> object:
        return _native.export_stream(self._context, self._table)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.columns)

    def to_dict(self) -> dict[str, list[Value]]:
        """Python's values. For much data, `pyarrow.table(self)` is far faster."""
        return {name: self[name].to_list() for name in self.columns}

    def item(self) -> Value:
        """The only value of a table of one row and one column."""
        if self.shape != (1, 1):
            raise InvalidArgumentError(f"item needs a table of shape (1, 1), not {self.shape}")
        return self[self.columns[0]].to_list()[0]
