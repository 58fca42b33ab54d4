"""Columnar queries on any GPU or on the CPU, with Arrow in and out."""

from . import _native, vector
from ._column import Column
from ._concat import concat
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
from ._expr import Expr, col, corr, len, lit, when
from ._group_by import GroupBy
from ._query import Query
from ._table import Table

__version__ = _native.version()

__all__ = [
    "Column",
    "Context",
    "DeviceLostError",
    "Error",
    "Expr",
    "GroupBy",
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
    "concat",
    "corr",
    "len",
    "lit",
    "vector",
    "when",
]
