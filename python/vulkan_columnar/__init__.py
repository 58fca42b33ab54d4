"""Columnar queries on any GPU or on the CPU, with Arrow in and out."""

import importlib
from typing import TYPE_CHECKING

from . import _native, vector
from ._column import Column
from ._concat import concat
from ._context import Context
from ._errors import (
    DeviceLostError,
    Error,
    FallbackWarning,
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

if TYPE_CHECKING:
    from . import datafusion as datafusion
    from . import spark as spark
    from ._polars.engine import Engine as Engine

__version__ = _native.version()

__all__ = [
    "Column",
    "Context",
    "DeviceLostError",
    "Error",
    "Expr",
    "FallbackWarning",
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


def __getattr__(name: str) -> object:
    """The adapters import their engines, which are optional and slow to load."""
    if name == "Engine":
        return importlib.import_module("._polars.engine", __name__).Engine
    if name in ("datafusion", "spark"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
