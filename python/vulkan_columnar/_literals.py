"""Python's values as scalars of the C ABI."""

import datetime
import decimal
from typing import Any

from . import _native
from ._errors import InvalidArgumentError, TypeMismatchError, ValueOverflowError
from ._types import code_named

EPOCH = datetime.datetime(1970, 1, 1)
UNIT_DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}
_MOST_DIGITS = 38


def _of_units(type_name: str, units: int) -> _native.Scalar:
    if not type_name.startswith("decimal") and not -(1 << 63) <= units < 1 << 63:
        raise ValueOverflowError(f"the literal of {units} units does not fit {type_name}")
    return _native.Scalar.of_units(code_named(type_name), units % (1 << 64), units >> 64)


def _microseconds(span: datetime.timedelta) -> int:
    return (span.days * 86_400 + span.seconds) * 10**6 + span.microseconds


def microseconds_since_1970(time: datetime.datetime) -> int:
    is_naive = time.utcoffset() is None
    return _microseconds(time - (EPOCH if is_naive else EPOCH.replace(tzinfo=datetime.UTC)))


def _of_time(kind: str, units: int, nanoseconds: int, zone: str) -> _native.Scalar:
    # pandas' times are subclasses, which have nanoseconds too.
    if nanoseconds:
        return _of_units(f"{kind}[ns{zone}]", units * 1000 + nanoseconds)
    return _of_units(f"{kind}[us{zone}]", units)


def _of_decimal(value: decimal.Decimal) -> _native.Scalar:
    sign, digits, exponent = value.as_tuple()
    if not isinstance(exponent, int):
        return _native.Scalar.of_float(float(value))
    precision = max(len(digits) + max(exponent, 0), -exponent)
    if precision > _MOST_DIGITS:
        raise ValueOverflowError(f"the literal {value} has more than {_MOST_DIGITS} digits")
    units = int(decimal.Decimal((sign, digits, max(exponent, 0))))
    return _of_units(f"decimal({precision}, {max(-exponent, 0)})", units)


def _of_numpy(value: Any) -> _native.Scalar:
    # NumPy would give a time in nanoseconds as a bare integer, and so one in months.
    dtype, plain = str(value.dtype), value.tolist()
    if "[" not in dtype or not isinstance(plain, int):
        return to_scalar(plain)
    if not dtype.endswith("[ns]"):
        raise TypeMismatchError(f"a literal cannot be this {dtype}")
    return _of_units("timestamp[ns]" if dtype.startswith("datetime") else "duration[ns]", plain)


def _of_string(value: str) -> _native.Scalar:
    try:
        return _native.Scalar.of_bytes(code_named("string"), value.encode())
    except UnicodeEncodeError as error:
        raise InvalidArgumentError(f"the literal {value!r} is not UTF-8: {error.reason}") from None


def to_scalar(value: object) -> _native.Scalar:
    # pyarrow's and NumPy's scalars.
    if hasattr(value, "as_py"):
        value = value.as_py()
    elif getattr(value, "shape", None) == ():
        return _of_numpy(value)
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
        case str():
            return _of_string(value)
        case bytes():
            return _native.Scalar.of_bytes(code_named("binary"), value)
        case decimal.Decimal():
            return _of_decimal(value)
        case datetime.datetime() if value != value:  # pandas' NaT
            return _native.Scalar.null()
        case datetime.datetime():
            zone = "" if value.utcoffset() is None else ", tz=UTC"
            units = microseconds_since_1970(value)
            return _of_time("timestamp", units, getattr(value, "nanosecond", 0), zone)
        case datetime.date():
            return _native.Scalar.of_date(value.toordinal() - EPOCH.toordinal())
        case datetime.timedelta():
            return _of_time("duration", _microseconds(value), getattr(value, "nanoseconds", 0), "")
    raise TypeMismatchError(
        "a literal must be a number, a bool, a string, bytes, a date, a datetime, a timedelta or "
        f"None, not {type(value).__name__}"
    )
