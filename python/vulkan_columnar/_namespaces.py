"""The operations under `.str` and `.dt`."""

from collections.abc import Callable


class Namespace[Result]:
    __slots__ = ("_call",)

    def __init__(self, call: Callable[..., Result]) -> None:
        self._call = call


class StringOperations[Result](Namespace[Result]):
    """For strings and binary. Lengths and slices count code points, or in binary bytes."""

    __slots__ = ()

    def starts_with(self, prefix: str | bytes) -> Result:
        return self._call("starts_with", prefix)

    def ends_with(self, suffix: str | bytes) -> Result:
        return self._call("ends_with", suffix)

    def contains(self, pattern: str | bytes, *, literal: bool = False) -> Result:
        """Whether a regular expression matches anywhere. Bytes are always literal."""
        return self._call(
            "contains" if literal or isinstance(pattern, bytes) else "matches", pattern
        )

    def like(self, pattern: str, escape: str | None = "\\") -> Result:
        """SQL's LIKE: `%` is any run and `_` any code point, and the whole string must match."""
        return self._call("like", pattern, escape)

    def len_bytes(self) -> Result:
        return self._call("len_bytes")

    def len_chars(self) -> Result:
        return self._call("len_chars")

    def slice(self, offset: int, length: int | None = None) -> Result:
        """A negative offset counts from the end. What lies outside the string is left out."""
        return self._call("slice", offset, length)


class CalendarOperations[Result](Namespace[Result]):
    """For dates and timestamps, on the clock of their zone."""

    __slots__ = ()

    def year(self) -> Result:
        return self._call("year")

    def quarter(self) -> Result:
        return self._call("quarter")

    def month(self) -> Result:
        return self._call("month")

    def day(self) -> Result:
        return self._call("day")

    def weekday(self) -> Result:
        """From 1 for Monday to 7."""
        return self._call("weekday")

    def ordinal_day(self) -> Result:
        """From 1 for the first of January."""
        return self._call("ordinal_day")

    def hour(self) -> Result:
        return self._call("hour")

    def minute(self) -> Result:
        return self._call("minute")

    def second(self) -> Result:
        return self._call("second")

    def truncate(self, every: str) -> Result:
        """The start of the period: a count and one of y, q, mo, w, d, h, m, s, ms, us and ns."""
        return self._call("truncate", every)
