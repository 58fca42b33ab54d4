"""The names of types, and their numbers in the C ABI."""

import functools
import re
from typing import Protocol

from . import _native


class ArrowType(Protocol):
    def __arrow_c_schema__(self) -> object: ...


type DataType = str | ArrowType

# Arrow's and Polars' types print as their names. These are the ones that differ from ours.
_SPELLINGS = {
    "boolean": "bool",
    "float": "float32",
    "double": "float64",
    r"date|date32\[day\]|date64(\[ms\])?": "date32",
    "utf8|str": "string",
    r"decimal\(precision=(\d+), scale=(\d+)\)": r"decimal(\1, \2)",
    r"datetime\(time_unit='(\w+)', time_zone=none\)": r"timestamp[\1]",
    r"datetime\(time_unit='(\w+)', time_zone='(.*)'\)": r"timestamp[\1, tz=\2]",
    r"duration\(time_unit='(\w+)'\)": r"duration[\1]",
}


@functools.lru_cache(maxsize=1024)
def code_named(name: str) -> int:
    for spelling, ours in _SPELLINGS.items():
        if match := re.fullmatch(spelling, name, re.IGNORECASE):
            return _native.type_named(match.expand(ours))
    return _native.type_named(name if "tz=" in name else name.lower())


def type_code(dtype: DataType) -> int:
    return code_named(str(dtype))
