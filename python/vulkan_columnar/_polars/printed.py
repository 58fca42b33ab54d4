"""What a plan's nodes hide, and its printed forms show."""

import datetime
import functools
import re
from typing import Any

from .._handover.fallback import require


class PrintedPlan:
    def __init__(self, lazy: Any) -> None:
        self._lazy = lazy

    @functools.cached_property
    def has_validated_join(self) -> bool:
        """Of the joins on keys, only those cannot stream."""
        graph = self._lazy.to_dot_streaming_phys(False)
        return re.search(r"in-memory-join.*how: (INNER|LEFT|RIGHT|FULL)", graph) is not None

    @functools.cached_property
    def _times(self) -> set[tuple[str, int]]:
        """To the microsecond, and the nanoseconds after that."""
        found = re.findall(
            r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\.?(\d*)", self._lazy.describe_optimized_plan()
        )
        return {(f"{time}.{part:0<9.6}"[:26], int(f"{part:0<9}"[6:])) for time, part in found}

    def nanoseconds_after(self, literal: datetime.datetime) -> int:
        """Literals reach Python in whole microseconds."""
        start = f"{literal:%Y-%m-%d %H:%M:%S.%f}"
        candidates = {rest for time, rest in self._times if time == start}
        if not any(rest for _, rest in self._times):
            return 0
        require(len(candidates) == 1, "this literal finer than a microsecond")
        return candidates.pop()
