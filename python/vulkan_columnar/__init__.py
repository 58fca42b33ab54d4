"""Columnar queries on any GPU or on the CPU, with Arrow in and out."""

from . import _native, vector
from ._column import Column
from ._context import Context
from ._errors import (
    DeviceLostError,
    Error,
    IndexOutOfRangeError,
    InternalError,
    InvalidArgumentError,
    InvalidArrowError,
    LengthMismatchError,
    NoDeviceError,
    OutOfMemoryError,
    TypeMismatchError,
    UnknownColumnError,
    UnsupportedError,
    ValueOverflowError,
)
from ._expr import Expr, col, len, lit, when
from ._query import Query
from ._table import Table

__version__ = _native.version()

__all__ = [
    "Column",
    "Context",
    "DeviceLostError",
    "Error",
    "Expr",
    "IndexOutOfRangeError",
    "InternalError",
    "InvalidArgumentError",
    "InvalidArrowError",
    "LengthMismatchError",
    "NoDeviceError",
    "OutOfMemoryError",
    "Query",
    "Table",
    "TypeMismatchError",
    "UnknownColumnError",
    "UnsupportedError",
    "ValueOverflowError",
    "col",
    "len",
    "lit",
    "vector",
    "when",
]
