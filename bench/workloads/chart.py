"""Results as bars, with a panel for each set of data."""

import math
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from .results import Results

PEER_COLOURS = {"Polars": "#4c78a8", "DuckDB": "#e3b23c"}
OUR_COLOURS = ("#ac162c", "#e58f9b", "#555555")


def draw(cases: dict[str, Results], path: Path) -> None:
    figure = Figure(figsize=(11, 3.4 * len(cases)), layout="constrained")
    for index, (title, results) in enumerate(cases.items(), 1):
        axes = figure.add_subplot(len(cases), 1, index)
        queries, width = results.queries, 0.8 / len(results.contenders)
        for place, name in enumerate(results.contenders):
            total = results.wall_ms(name, queries)
            axes.bar(
                [slot - 0.4 + (place + 0.5) * width for slot in range(len(queries))],
                [results.wall_ms(name, [query]) or math.nan for query in queries],
                width,
                color=PEER_COLOURS.get(name, OUR_COLOURS[place % len(OUR_COLOURS)]),
                label=f"{name}: {total:,.0f} ms in all" if total else name,
            )
        axes.set(yscale="log", ylabel="ms (lower is better)", axisbelow=True)
        axes.set_title(title, loc="left", pad=24)
        axes.set_xticks(range(len(queries)), queries)
        axes.yaxis.set_major_formatter("{x:g}")
        axes.grid(axis="y", color="#dddddd")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, frameon=False, borderpad=0)
    # The same results give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "chart"}):
        figure.savefig(path, metadata={"Date": None})
