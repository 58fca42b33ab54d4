"""Import through the Arrow PyCapsule interface."""

from typing import Protocol, runtime_checkable

from . import _native
from ._errors import TypeMismatchError


@runtime_checkable
class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: object | None = None) -> object: ...


@runtime_checkable
class ArrowArray(Protocol):
    def __arrow_c_array__(
        self, requested_schema: object | None = None
    ) -> tuple[object, object]: ...


type ArrowData = ArrowStream | ArrowArray


def import_table(context: _native.Context, data: ArrowData) -> _native.Table:
    if isinstance(data, ArrowStream):
        return _native.import_stream(context, data.__arrow_c_stream__())
    if isinstance(data, ArrowArray):
        return _native.import_batch(context, *data.__arrow_c_array__())
    raise TypeMismatchError(
        f"{type(data).__name__} is not Arrow data: it has neither __arrow_c_stream__ nor "
        "__arrow_c_array__; convert it with pyarrow.table or pyarrow.array"
    )


def import_column(context: _native.Context, data: ArrowData) -> tuple[_native.Column, str]:
    """The column and its name."""
    table = import_table(context, data)
    fields = table.scan().fields()
    if len(fields) != 1:
        raise TypeMismatchError(f"expected one column, and the data has {len(fields)}")
    name, _ = fields[0]
    return table.column(name), name
