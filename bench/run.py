"""Prints the table of speed targets, with the peers run beside the library on the same data."""

import argparse
import dataclasses
import gc
import importlib.util
import json
import os
import re
import sys
import zlib
from pathlib import Path

import numpy as np
import operations
import targets
import typed_operations
from measure import Timing, measure

from bench import Bench

OURS = ("c", "python")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build/release"))
    parser.add_argument("--rows", type=lambda text: int(float(text)), default=10**8)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", help="as VC_DEVICE; 'cpu' has targets of its own")
    parser.add_argument("--kernels", action="store_true", help="time the vector kernels instead")
    parser.add_argument("--operations", action="store_true", help="time every operation instead")
    parser.add_argument("--cases", default="", help="a pattern for the rows, such as 'G[23] '")
    parser.add_argument("--contenders", default="", help="a pattern, such as 'c$|python|cub'")
    parser.add_argument("--results", type=Path, help="a JSON file that keeps timings between runs")
    return parser.parse_args()


def is_available(contender: str, bench: Bench) -> bool:
    package = contender.split()[0]
    if package == "torch":
        return not bench.is_cpu and importlib.util.find_spec(package) is not None
    if package == "cub":
        return bench.cuda_path is not None and not bench.is_cpu
    return package not in ("polars", "duckdb") or importlib.util.find_spec(package) is not None


def figure(row: targets.Row, timing: Timing) -> float:
    """In the unit of the row's goal. A rate on the device is by kernel time."""
    if row.unit == "TB/s":
        return timing.stored_bytes / (timing.kernel_ms or timing.wall_ms) / 1e9
    return timing.stored_bytes / timing.wall_ms / 1e6 if row.unit == "GB/s" else timing.wall_ms


def verdict(row: targets.Row, timings: dict[str, Timing], base: dict[str, Timing]) -> str:
    ours = [figure(row, timings[name]) for name in OURS if name in timings]
    # A share is of the fastest of these peers.
    peers = {"of CUB": "cub$", "of Polars or DuckDB": "polars|duckdb"}.get(row.unit)
    scales = [timings[name].wall_ms for name in timings if re.match(peers, name)] if peers else [1]
    if row.base:
        scales = [base[name].wall_ms for name in OURS if name in base and name in timings][:1]
    if row.goal is None or not ours or not scales:
        return ""
    goal = row.goal * min(scales)
    # The C ABI where it was timed, else Python.
    is_met = ours[0] >= goal if row.unit.endswith("/s") else ours[0] <= goal
    return f"{row.goal:g} {row.unit}: {'met' if is_met else 'MISSED'}"


def format_row(row: targets.Row, timings: dict[str, Timing], base: dict[str, Timing]) -> str:
    def cell(name: str) -> str:
        unit = f" {row.unit}" if row.unit.endswith("/s") else ""
        return f"{float(f'{figure(row, timings[name]):.3g}'):g}{unit}" if name in timings else ""

    ours = next((timings[name] for name in OURS if name in timings), Timing(0))
    kernel = f"{ours.kernel_ms:.3g}" if ours.kernel_ms else ""
    if ours.kernel_ms and (ours.stored_bytes or 0) > 1e7 and row.unit != "TB/s":
        kernel += f" ({ours.stored_bytes / ours.kernel_ms / 1e9:.2f} TB/s)"
    peers = "; ".join(f"{name} {cell(name)}" for name in timings if name not in OURS)
    cells = [row.key, row.title, *map(cell, OURS), kernel, verdict(row, timings, base), peers]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    arguments = parse_arguments()
    if device := "cpu" if arguments.kernels else arguments.device:
        os.environ["VC_DEVICE"] = device
    bench = Bench(arguments.build, arguments.rows, arguments.seed)
    path = arguments.results
    if any(re.match(arguments.contenders, name) for name in OURS):
        print(f"{bench.context.device}, {bench.context.info().driver}")
    if arguments.kernels:
        # It needs Polars, which the other cases can do without.
        importlib.import_module("kernels").report(bench, arguments.cases, path)
        return
    results = json.loads(path.read_text()) if path and path.exists() else {}
    print(f"{bench.rows:,} rows, seed {bench.seed}. Medians in ms unless a unit is given.\n")
    print("| | Work | C | Python | Kernel | Target | Peers |\n|---|---|---|---|---|---|---|")

    def saved_for(row: targets.Row) -> dict:
        return results.setdefault(f"{row.label}, {bench.rows} rows, seed {bench.seed}", {})

    def timings_of(row: targets.Row | None) -> dict[str, Timing]:
        return {name: Timing(**each) for name, each in saved_for(row).items()} if row else {}

    modules = (operations, typed_operations) if arguments.operations else (targets,)
    for row in (row for module in modules for row in module.rows(bench)):
        label = row.label
        if not re.search(arguments.cases, label):
            continue
        # A case's data does not depend on which others run.
        bench.random = np.random.default_rng([bench.seed, zlib.crc32(label.encode())])
        case = row.build()
        for name, prepare in case.contenders.items():
            if re.match(arguments.contenders, name) and is_available(name, bench):
                try:
                    saved_for(row)[name] = dataclasses.asdict(measure(prepare(), case))
                except AssertionError:
                    sys.exit(f"{name} gave a wrong result for {label}")
                gc.collect()
        print(format_row(row, timings_of(row), timings_of(row.base)), flush=True)
        if path:
            path.write_text(json.dumps(results))


if __name__ == "__main__":
    main()
