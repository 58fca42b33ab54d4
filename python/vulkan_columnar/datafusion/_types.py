"""Arrow's types, and the names under which DataFusion prints them."""

import re

import pyarrow as pa

from .._handover.fallback import decline

_STRINGS = (pa.string(), pa.large_string(), pa.string_view())
_BINARIES = (pa.binary(), pa.large_binary(), pa.binary_view())
_PRINTED = {"Boolean": "bool", "Utf8": "string", "Utf8View": "string", "LargeUtf8": "string"}


def logical(dtype: pa.DataType) -> pa.DataType:
    """Without its layout, if we have that type."""
    if pa.types.is_dictionary(dtype) and dtype.value_type in _STRINGS:
        return pa.string()
    for layouts in (_STRINGS, _BINARIES):
        if dtype in layouts:
            return layouts[0]
    if pa.types.is_decimal128(dtype) and 0 <= dtype.scale <= dtype.precision:
        return dtype
    is_plain = dtype in (pa.null(), pa.bool_(), pa.float32(), pa.float64(), pa.date32())
    is_time = pa.types.is_timestamp(dtype) or pa.types.is_duration(dtype)
    return (
        dtype if is_plain or is_time or pa.types.is_integer(dtype) else decline(f"the type {dtype}")
    )


def decimal(scale: int) -> pa.DataType:
    """The digits of a computed decimal matter only once it is cast or returned."""
    return pa.decimal128(38, scale) if scale <= 38 else decline("a scale above 38")


def named(printed: str) -> pa.DataType:
    if match := re.fullmatch(r"Decimal128\((\d+), (\d+)\)", printed):
        return logical(pa.decimal128(*map(int, match.groups())))
    if match := re.fullmatch(r'Timestamp\((s|ms|µs|ns)(?:, "(.*)")?\)', printed):
        return pa.timestamp(match[1].replace("µ", "u"), match[2])
    if printed in _PRINTED or re.fullmatch(r"U?Int\d+|Float(32|64)|Date32", printed):
        return pa.type_for_alias(_PRINTED.get(printed, printed.lower()))
    return decline(f"the type {printed}")
