"""Converts Python's values, type names and options to the C ABI's, and back."""

import datetime
import itertools
import struct
from collections.abc import Sequence
from typing import Literal, Protocol, SupportsIndex

from . import _native
from ._errors import InvalidArgumentError, TypeMismatchError, UnsupportedError, ValueOverflowError

type Value = bool | int | float | datetime.date | None
type Closed = Literal["both", "left", "right", "none"]
type RoundMode = Literal["half_to_even", "half_away_from_zero"]

type Interpolation = Literal["nearest", "lower", "higher", "midpoint", "linear"]
type Keep = Literal["any", "first", "last", "none"]
type JoinKind = Literal["inner", "left", "right", "full", "semi", "anti", "cross"]
type JoinOrder = Literal["none", "left", "right", "left_right", "right_left"]


class ArrowType(Protocol):
    def __arrow_c_schema__(self) -> object: ...


type DataType = str | ArrowType

# Each in the order of its C enumeration.
TYPE_NAMES = tuple(itertools.takewhile(bool, map(_native.type_name, itertools.count())))
AGGREGATES = (
    "sum",
    "min",
    "max",
    "mean",
    "count",
    "len",
    "first",
    "last",
    "any",
    "all",
    "n_unique",
    "var",
    "std",
    "median",
)
CLOSED = ("both", "left", "right", "none")
ROUND_MODES = ("half_to_even", "half_away_from_zero")
INTERPOLATIONS = ("nearest", "lower", "higher", "midpoint", "linear")
KEEPS = ("any", "first", "last", "none")
JOIN_KINDS = ("inner", "left", "right", "full", "semi", "anti", "cross")
# A side's order always keeps that of each row's partners too, so the last two repeat two codes.
JOIN_ORDERS = {"none": 0, "left": 1, "right": 2, "left_right": 1, "right_left": 2}

_TYPE_ALIASES = {
    "boolean": "bool",
    "float": "float32",
    "double": "float64",
    "date": "date32",
    "date32[day]": "date32",
}
_STRUCT_CODES = dict(zip(TYPE_NAMES, "BBbhiqBHIQfdi", strict=True))
_EPOCH = datetime.date(1970, 1, 1).toordinal()


def option_code(value: str, options: Sequence[str], argument: str) -> int:
    if value not in options:
        raise InvalidArgumentError(f"{argument} must be one of {options}, not {value!r}")
    return options.index(value)


def type_code(dtype: DataType) -> int:
    # Arrow's and Polars' types print as their names.
    name = str(dtype).lower()
    name = _TYPE_ALIASES.get(name, name)
    if name not in TYPE_NAMES:
        raise UnsupportedError(f"unsupported type {dtype}; the types are {TYPE_NAMES}")
    return TYPE_NAMES.index(name)


def checked_int(value: SupportsIndex, argument: str, lowest: int = 0, bits: int = 63) -> int:
    number = value.__index__() if isinstance(value, SupportsIndex) else None
    if number is None or not lowest <= number < 1 << bits:
        raise InvalidArgumentError(
            f"{argument} must be an integer from {lowest} to 2^{bits} - 1, not {value!r}"
        )
    return number


def _is_plain_numpy_scalar(value: object) -> bool:
    dtype = str(getattr(value, "dtype", ""))
    # NumPy would give a time in nanoseconds as a bare integer.
    return getattr(value, "shape", None) == () and (dtype == "datetime64[D]" or "[" not in dtype)


def to_scalar(value: object) -> _native.Scalar:
    # pyarrow's and NumPy's scalars.
    if hasattr(value, "as_py"):
        value = value.as_py()
    elif _is_plain_numpy_scalar(value):
        value = value.tolist()  # type: ignore[attr-defined]
    match value:
        case None:
            return _native.Scalar.null()
        case bool():
            return _native.Scalar.of_bool(value)
        case int() if -(1 << 63) <= value < 1 << 63:
            return _native.Scalar.of_int(value)
        case int() if 0 <= value < 1 << 64:
            return _native.Scalar.of_uint(value)
        case int():
            raise ValueOverflowError(f"the literal {value} does not fit 64 bits")
        case float():
            return _native.Scalar.of_float(value)
        case datetime.date() if not isinstance(value, datetime.datetime):
            return _native.Scalar.of_date(value.toordinal() - _EPOCH)
    raise TypeMismatchError(
        f"a literal must be a number, a bool, a date or None, not {type(value).__name__}"
    )


def _to_date(days: int) -> datetime.date:
    if not 1 <= days + _EPOCH <= datetime.date.max.toordinal():
        raise ValueOverflowError(f"day {days} is outside the years of Python's dates")
    return datetime.date.fromordinal(days + _EPOCH)


def read_values(
    context: _native.Context, column: _native.Column, *, dates_as_days: bool = False
) -> list[Value]:
    type_name = column.type_name()
    code = _STRUCT_CODES[type_name]
    data, validity = column.read(context, struct.calcsize(code))

    def bits(bitmap: bytes) -> list[bool]:
        return [bool(bitmap[row >> 3] >> (row & 7) & 1) for row in range(column.rows())]

    values = bits(data) if type_name == "bool" else struct.unpack(f"{column.rows()}{code}", data)
    is_date = type_name == "date32" and not dates_as_days
    return [
        (_to_date(value) if is_date else value) if is_valid else None
        for value, is_valid in zip(values, bits(validity), strict=True)
    ]
