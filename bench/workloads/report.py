"""Results as a Markdown table, with the verdict on their target."""

from .results import PEERS, QUERY_NAMES, Results

TOTAL_GOAL = 20
QUERY_GOAL = 5


def _figure(value: float | None) -> str:
    return "" if value is None else f"{float(f'{value:.3g}'):g}"


def _wall(results: Results, name: str, query: str) -> str:
    if timing := results.best(name, query):
        return _figure(timing["wall_ms"])
    # A time that does not count is shown with the reason.
    timing = results.timings.get(name, {}).get(query)
    return f"{_figure(timing.get('wall_ms'))} {results.fault(name, query)}" if timing else ""


def _row(results: Results, label: str, queries: list[str]) -> list[str]:
    cells = [label]
    for name in results.contenders:
        is_total = queries != [label]
        cells.append(
            _figure(results.wall_ms(name, queries)) if is_total else _wall(results, name, label)
        )
        if name not in PEERS:
            timings = [results.best(name, query) for query in queries]
            for key in ("kernel_ms", "first_ms"):
                cells.append(_figure(sum(each[key] for each in timings)) if all(timings) else "")
            cells.append(_figure(results.speedup(name, queries)))
    return cells


def _verdict(results: Results, name: str) -> str:
    queries = QUERY_NAMES[results.suite]
    total = results.speedup(name, queries)
    if total is None:
        return f"{name}: no verdict until all three engines have a checked time for every query."
    speedups = {query: results.speedup(name, [query]) for query in queries}
    slow = [query for query in queries if speedups[query] < QUERY_GOAL]
    worst = min(queries, key=speedups.get)
    facts = (
        f"{name}: {_figure(total)} times the faster peer's speed in total, "
        f"and {_figure(speedups[worst])} at worst ({worst})."
    )
    if not results.target or name == "ours on CPU":
        return facts
    is_met = total >= TOTAL_GOAL and not slow
    return (
        f"{facts} **{results.target} {'met' if is_met else 'MISSED'}**: it asks for "
        f"{TOTAL_GOAL} in total and {QUERY_GOAL} on each query "
        f"(under that: {', '.join(slow) or 'none'})."
    )


def _setup(results: Results, name: str) -> str:
    timings = [timing for timing in results.timings[name].values() if "runs" in timing]
    versions = ", ".join(sorted({timing["version"] for timing in timings}))
    runs = min((timing["runs"] for timing in timings), default=0)
    seconds = _figure(sum(results.import_seconds[name].values()))
    return f"{name} ({versions}): at least {runs} runs of each query; import {seconds} s."


def markdown(title: str, results: Results) -> str:
    header = [""]
    for name in results.contenders:
        header += [name] if name in PEERS else [name, "Kernel", "First run", "Speed-up"]
    rows = [header, ["---"] * len(header)]
    rows += [_row(results, query, [query]) for query in results.queries]
    rows.append(_row(results, "Total", results.queries))
    notes = [_verdict(results, name) for name in results.contenders if name not in PEERS]
    notes += [_setup(results, name) for name in results.timings]
    return "\n".join(
        [
            f"**{title}**. Medians in ms; the speed-up is over the faster peer.\n",
            *(f"| {' | '.join(row)} |" for row in rows),
            "",
            *(f"- {note}" for note in notes),
        ]
    )
