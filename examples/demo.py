"""Runs two queries over TPC-H's lineitem, checks them against pyarrow, and prints the times."""

import argparse
import datetime
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import vulkan_columnar as vc

FIRST_DAY, END_DAY = datetime.date(1994, 1, 1), datetime.date(1995, 1, 1)
MONEY = ("l_quantity", "l_extendedprice", "l_discount")


def generate_lineitem(scale: str) -> pa.Table:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--scale-factor", scale, "--tables", "lineitem", "--output-dir", folder]
        subprocess.run(["tpchgen-cli", "parquet", "--quiet", *options], check=True)
        table = pq.read_table(
            Path(folder) / "lineitem.parquet", columns=["l_partkey", "l_shipdate", *MONEY]
        )
    # Through text, because pyarrow's direct cast does not always give the nearest float.
    money = {name: table[name].cast(pa.string()).cast(pa.float64()) for name in MONEY}
    return pa.table(
        {"l_partkey": table["l_partkey"].cast(pa.int32()), "l_shipdate": table["l_shipdate"]}
        | money
    )


def q6_query(lineitem: vc.Table) -> vc.Query:
    return lineitem.filter(
        vc.col("l_shipdate").is_between(FIRST_DAY, END_DAY, closed="left"),
        vc.col("l_discount").is_between(0.05, 0.07),
        vc.col("l_quantity") < 24,
    ).select(revenue=(vc.col("l_extendedprice") * vc.col("l_discount")).sum())


def q6_with_pyarrow(lineitem: pa.Table) -> float:
    shipped, discount = pc.field("l_shipdate"), pc.field("l_discount")
    kept = lineitem.filter(
        (shipped >= FIRST_DAY)
        & (shipped < END_DAY)
        & (discount >= 0.05)
        & (discount <= 0.07)
        & (pc.field("l_quantity") < 24)
    )
    return pc.sum(pc.multiply(kept["l_extendedprice"], kept["l_discount"])).as_py()


def chain(lineitem: vc.Table) -> tuple[vc.Column, float]:
    kept = lineitem.filter(vc.col("l_quantity") <= 25)
    ordered = kept.select(part=vc.col("l_partkey").cast(pa.float64())).sort("part").collect()
    return ordered["part"], ordered["part"].sum()


def chain_with_pyarrow(lineitem: pa.Table) -> tuple[pa.Array, float]:
    kept = lineitem["l_partkey"].filter(pc.less_equal(lineitem["l_quantity"], 25))
    ordered = kept.cast(pa.float64()).combine_chunks().sort()
    return ordered, pc.sum(ordered).as_py()


def timed[T](work: Callable[[], T], runs: int) -> tuple[T, list[float]]:
    """The last result, and each run's milliseconds."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        times.append((time.perf_counter() - start) * 1e3)
    return result, times


def compare[T, U](name: str, ours: Callable[[], T], theirs: Callable[[], U]) -> tuple[T, U]:
    result, (first, *warm) = timed(ours, 4)
    expected, peer = timed(theirs, 3)
    print(
        f"{name}: {statistics.median(warm):.2f} ms (first run {first:.0f} ms); "
        f"pyarrow {statistics.median(peer):.1f} ms"
    )
    return result, expected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", default="1", help="TPC-H's scale factor; 1 is 6 million rows")
    scale = parser.parse_args().scale
    ctx = vc.Context()
    print(f"device: {ctx.device} ({ctx.info().driver})")
    if why := ctx.info().why_no_gpu:
        print(f"no GPU: {why}")
    data = generate_lineitem(scale)
    lineitem, (upload,) = timed(lambda: ctx.from_arrow(data), 1)
    print(f"import: {data.nbytes / 1e6:.0f} MB in {upload:.1f} ms\n\n{lineitem}\n")

    q6 = q6_query(lineitem)
    print(q6.explain())
    revenue, expected = compare("Q6", lambda: q6.collect().item(), lambda: q6_with_pyarrow(data))
    if not math.isclose(revenue, expected, rel_tol=1e-12):
        sys.exit(f"Q6 gave {revenue}, and pyarrow {expected}")
    print(f"  revenue {revenue:.4f} matches pyarrow")

    (ordered, total), expected = compare(
        "filter, cast, sort, sum", lambda: chain(lineitem), lambda: chain_with_pyarrow(data)
    )
    if pa.array(ordered) != expected[0] or total != expected[1]:
        sys.exit("the chain's result differs from pyarrow's")
    print(f"  {len(ordered):,} sorted rows and their sum match pyarrow")


if __name__ == "__main__":
    main()
