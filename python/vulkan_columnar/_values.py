"""The values and options that the package takes, and the C ABI's numbers for the options."""

import datetime
import decimal
from collections.abc import Sequence
from typing import Literal, SupportsIndex

from ._errors import InvalidArgumentError

type Value = (
    bool | int | float | str | bytes | decimal.Decimal | datetime.date | datetime.timedelta | None
)
type Closed = Literal["both", "left", "right", "none"]
type RoundMode = Literal["half_to_even", "half_away_from_zero"]

type QuotientMode = RoundMode | Literal["toward_zero"]
type Interpolation = Literal["nearest", "lower", "higher", "midpoint", "linear"]
type Keep = Literal["any", "first", "last", "none"]
type JoinKind = Literal["inner", "left", "right", "full", "semi", "anti", "cross"]
type JoinOrder = Literal["none", "left", "right", "left_right", "right_left"]


# Each in the order of its C enumeration.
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
QUOTIENT_MODES = (*ROUND_MODES, "toward_zero")
INTERPOLATIONS = ("nearest", "lower", "higher", "midpoint", "linear")
KEEPS = ("any", "first", "last", "none")
JOIN_KINDS = ("inner", "left", "right", "full", "semi", "anti", "cross")
# A side's order always keeps that of each row's partners too, so the last two repeat two codes.
JOIN_ORDERS = {"none": 0, "left": 1, "right": 2, "left_right": 1, "right_left": 2}


def option_code(value: str, options: Sequence[str], argument: str) -> int:
    if value not in options:
        raise InvalidArgumentError(f"{argument} must be one of {options}, not {value!r}")
    return options.index(value)


def checked_int(value: SupportsIndex, argument: str, lowest: int = 0, bits: int = 63) -> int:
    number = value.__index__() if isinstance(value, SupportsIndex) else None
    if number is None or not lowest <= number < 1 << bits:
        raise InvalidArgumentError(
            f"{argument} must be an integer from {lowest} to 2^{bits} - 1, not {value!r}"
        )
    return number
