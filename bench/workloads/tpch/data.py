"""TPC-H's tables, from tpchgen-cli."""

import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..dataset import Dataset


def _with_float_money(table: pa.Table) -> pa.Table:
    """By way of whole cents, as Arrow's own cast does not always give the nearest float."""
    for index, field in enumerate(table.schema):
        if pa.types.is_decimal(field.type):
            cents = [chunk.view(pa.decimal128(15, 0)) for chunk in table[index].chunks]
            amounts = pc.divide(pa.chunked_array(cents).cast(pa.int64()), 100.0)
            table = table.set_column(index, field.with_type(pa.float64()), amounts)
    return table


def generate(scale: float, money: str = "decimal") -> Dataset:
    """`money` is "decimal" or "float64"."""
    program = shutil.which("tpchgen-cli") or Path(sysconfig.get_path("scripts"), "tpchgen-cli")
    with tempfile.TemporaryDirectory() as folder:
        options = [f"--scale-factor={scale}", f"--output-dir={folder}", "--quiet"]
        subprocess.run([program, "parquet", *options], check=True)
        tables = {path.stem: pq.read_table(path) for path in sorted(Path(folder).iterdir())}
    if money == "float64":
        tables = {name: _with_float_money(table) for name, table in tables.items()}
    return Dataset(tables, {"q11_fraction": round(0.0001 / scale, 10)})
