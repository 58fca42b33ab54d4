"""The timings of one suite on one set of data, as kept in the JSON file."""

from dataclasses import dataclass, field

from .summary import agrees

QUERY_NAMES = {
    "tpch": [f"q{number}" for number in range(1, 23)],
    "db_benchmark": [f"g{number}" for number in range(1, 11)]
    + [f"j{number}" for number in range(1, 6)],
    "clicks": [f"c{number}" for number in range(1, 21)],
}
PEERS = ("Polars", "DuckDB")


@dataclass
class Results:
    suite: str
    # The speed target that is stated for this data, if any.
    target: str | None
    # By engine and query. A peer's name may be followed by how it was set up.
    timings: dict[str, dict[str, dict]] = field(default_factory=dict)
    # By engine and group of tables.
    import_seconds: dict[str, dict[str, float]] = field(default_factory=dict)

    @property
    def queries(self) -> list[str]:
        return [
            query
            for query in QUERY_NAMES[self.suite]
            if any(query in each for each in self.timings.values())
        ]

    @property
    def contenders(self) -> list[str]:
        ours = [name for name in self.timings if not name.startswith(PEERS)]
        return ours + [peer for peer in PEERS if self._setups(peer)]

    def _setups(self, contender: str) -> list[str]:
        return [
            name for name in self.timings if name == contender or name.startswith(f"{contender},")
        ]

    def fault(self, engine: str, query: str) -> str | None:
        """Why this timing does not count."""
        timing = self.timings[engine][query]
        if "error" in timing:
            return "FAILED"
        references = [self.timings[name].get(query, {}) for name in self._setups("DuckDB")]
        expected = next((each["answer"] for each in references if "answer" in each), None)
        if expected is None:
            return "unchecked"
        is_strict = not engine.startswith("Polars")
        return None if agrees(timing["answer"], expected, is_strict=is_strict) else "WRONG"

    def best(self, contender: str, query: str) -> dict | None:
        """The fastest timing that counts."""
        counted = [
            self.timings[name][query]
            for name in self._setups(contender)
            if query in self.timings[name] and not self.fault(name, query)
        ]
        return min(counted, key=lambda timing: timing["wall_ms"], default=None)

    def wall_ms(self, contender: str, queries: list[str]) -> float | None:
        """The total, if every one of these counts."""
        timings = [self.best(contender, query) for query in queries]
        return sum(timing["wall_ms"] for timing in timings) if timings and all(timings) else None

    def speedup(self, contender: str, queries: list[str]) -> float | None:
        """Over the faster peer, so it needs both."""
        own, *peers = (self.wall_ms(name, queries) for name in (contender, *PEERS))
        return min(peers) / own if own and all(peers) else None
