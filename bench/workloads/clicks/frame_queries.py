"""The reports, in the methods that this library and Polars share."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from .data import FLAGS


def queries(library: ModuleType) -> dict[str, Callable]:
    """Each takes an object that has the table as an attribute."""
    col, size = library.col, library.len
    visitors, length = col("visitor").n_unique(), col("url").str.len_bytes()
    searched, on_host = col("phrase") != "", col("url").str.contains("/kalo", literal=True)

    def top(rows: Any, keys: list[str], n: Any, offset: int = 0, **others: Any) -> Any:
        groups = rows.group_by(keys).agg(n=n, **others)
        return groups.sort("n", *keys, descending=[True] + [False] * len(keys)).slice(offset, 10)

    return {
        "c1": lambda t: t.views.filter(col("campaign") != 0).select(n=size()),
        "c2": lambda t: t.views.select(col("campaign").sum(), col("width").mean(), n=size()),
        "c3": lambda t: t.views.select(visitors),
        "c4": lambda t: t.views.select(col("phrase").n_unique()),
        "c5": lambda t: top(t.views, ["region"], visitors),
        "c6": lambda t: top(t.views.filter(col("phone") != ""), ["phone"], visitors),
        "c7": lambda t: top(t.views.filter(searched), ["phrase"], size()),
        "c8": lambda t: top(t.views.filter(searched), ["phrase"], visitors),
        "c9": lambda t: top(t.views, ["visitor"], size()),
        "c10": lambda t: top(t.views, ["visitor", "phrase"], size()),
        "c11": lambda t: top(t.views, ["view", "address"], size(), width=col("width").mean()),
        "c12": lambda t: top(t.views, ["url"], size()),
        "c13": lambda t: t.views.filter(on_host).select(n=size()),
        "c14": lambda t: top(
            t.views.filter(searched & on_host), ["phrase"], size(), url=col("url").min()
        ),
        "c15": lambda t: t.views.filter(on_host).sort("moment", "view").head(10),
        "c16": lambda t: t.views.filter(searched).select("phrase").sort("phrase").head(10),
        "c17": lambda t: top(t.views, ["site"], size(), length=length.mean()),
        "c18": lambda t: t.views.select(col(f"flag{i}").sum() for i in range(FLAGS)),
        "c19": lambda t: top(
            t.views.filter((col("site") == 0) & (col("flag0") == 0)), ["url"], size(), 1000
        ),
        "c20": lambda t: (
            t.views.filter(col("site") == 0)
            .group_by(minute=col("moment").dt.truncate("1m"))
            .agg(n=size())
            .sort("minute")
            .slice(1000, 10)
        ),
    }
