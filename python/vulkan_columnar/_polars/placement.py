"""Which steps of a plan we run, and why the others stay with Polars."""

import dataclasses
from collections.abc import Iterator

from .plan import Step

# Below this, an upload and a few submissions take longer than Polars does.
FEWEST_ROWS = 1_000_000
_KEYED = {"Sort", "GroupBy", "Distinct", "Join"}
_ONLY_READ = {"DataFrameScan", "Scan", "PythonScan", "Cache", "SimpleProjection", "Slice"}


def _gains(part: Step) -> bool:
    steps = list(part.walk())
    is_large = sum(step.rows for step in steps) >= FEWEST_ROWS
    is_keyed = any(step.kind in _KEYED for step in steps)
    return (is_large and is_keyed) or any(step.is_pinned for step in steps)


@dataclasses.dataclass
class Placement:
    root: Step
    parts: list[Step]  # Each is ours, with all below it.
    reasons: list[str]  # For the steps that we would have taken, and cannot.
    note: str = ""

    @classmethod
    def of(cls, root: Step, *, must_gain: bool) -> "Placement":
        if must_gain and not _gains(root):
            note = "Too small to gain: it needs a million rows and a sort, a group-by or a join."
            return cls(root, [], [], note)
        if root.relation and root.schema:
            return cls(root, [root], [])
        theirs = [step for step in root.walk() if not step.relation]
        parts = {
            part.number: part
            for step in theirs
            for part in step.inputs
            if part.relation
            and part.schema
            and any(below.kind not in _ONLY_READ for below in part.walk())
            and (not must_gain or _gains(part))
        }
        # Polars cannot write a replaced node's frame to a sink.
        taken = [] if any(step.kind == "Sink" for step in theirs) else list(parts.values())
        return cls(root, taken, [step.reason for step in theirs if step.reason])

    def describe(self, device: str) -> Iterator[str]:
        ours = {step.number for part in self.parts for step in part.walk()}
        seen, pending = set(), [(self.root, 0)]
        while pending:
            step, depth = pending.pop()
            place = device if step.number in ours else "Polars"
            detail = ", as above" if step.number in seen else step.reason and f": {step.reason}"
            yield f"{'  ' * depth}{step.kind}{' (pinned)' * step.is_pinned} on {place}{detail}"
            if step.number not in seen:
                seen.add(step.number)
                pending.extend((each, depth + 1) for each in reversed(step.inputs))
        if self.note:
            yield self.note
