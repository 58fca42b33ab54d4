"""Columns as lists of Python's values."""

import datetime
import decimal
import itertools
import re
import struct
from collections.abc import Callable, Iterable
from typing import Any

from . import _native
from ._errors import InvalidArgumentError, ValueOverflowError
from ._literals import EPOCH, UNIT_DIGITS
from ._types import code_named
from ._values import Value

_STRUCT_CODES = dict(enumerate("BBbhiqBHIQfdi"))


def _bits(bitmap: bytes, rows: int) -> list[bool]:
    return [bool(bitmap[row >> 3] >> (row & 7) & 1) for row in range(rows)]


def _zone_named(name: str) -> datetime.tzinfo | None:
    if name[0] in "+-":
        return datetime.datetime.strptime(name, "%z").tzinfo
    import zoneinfo  # Slow, and seldom needed.

    try:
        return zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError):
        raise InvalidArgumentError(f"unknown time zone {name!r}") from None


def _time_converter(type_name: str) -> Callable[[int], Value] | None:
    if type_name == "date32":
        return lambda days: EPOCH.date() + datetime.timedelta(days)
    match = re.fullmatch(r"(timestamp|duration)\[(\w+)(?:, tz=(.*))?\]", type_name)
    if match is None:
        return None
    kind, unit, zone_name = match.groups()

    def span(units: int) -> datetime.timedelta:
        return datetime.timedelta(microseconds=units * 10**6 // 10 ** UNIT_DIGITS[unit])

    if kind == "duration":
        return span
    if zone_name is None:
        return lambda units: EPOCH + span(units)
    zone = _zone_named(zone_name)
    return lambda units: (EPOCH.replace(tzinfo=datetime.UTC) + span(units)).astimezone(zone)


def _read_stored(context: _native.Context, column: _native.Column) -> tuple[Iterable[Any], bytes]:
    type_name, rows = column.type_name(), column.rows()
    if type_name in ("string", "binary"):
        offsets, data, validity = column.read_strings(context)
        pieces = (data[a:b] for a, b in itertools.pairwise(memoryview(offsets).cast("q")))
        if type_name == "binary":
            return pieces, validity
        return (piece.decode(errors="surrogateescape") for piece in pieces), validity
    if type_name.startswith("decimal"):
        data, validity = column.read(context, 16)
        exponent = f"e-{type_name[:-1].split()[-1]}"
        units = ((high << 64) + low for low, high in struct.iter_unpack("Qq", data))
        return (decimal.Decimal(f"{each}{exponent}") for each in units), validity
    code = "q" if "[" in type_name else _STRUCT_CODES[code_named(type_name)]
    data, validity = column.read(context, struct.calcsize(code))
    values = _bits(data, rows) if type_name == "bool" else struct.unpack(f"{rows}{code}", data)
    return values, validity


def read_values(
    context: _native.Context, column: _native.Column, *, times_as_units: bool = False
) -> list[Value]:
    stored, validity = _read_stored(context, column)
    convert = None if times_as_units else _time_converter(column.type_name())
    values: list[Value] = []
    for value, is_valid in zip(stored, _bits(validity, column.rows()), strict=True):
        try:
            values.append((convert(value) if convert else value) if is_valid else None)
        except OverflowError:
            raise ValueOverflowError(
                f"the {column.type_name()} {value} is outside the years of Python's dates"
            ) from None
    return values
