"""Behaviour that takes a new process: a missing driver, the disk cache, signals, the command."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest
import vulkan_columnar as vc

COUNT_KERNELS = """
import pyarrow
import vulkan_columnar as vc
ctx = vc.Context()
column = ctx.column(pyarrow.array([1, 2]))
assert (column + 1).to_list() == [2, 3]
print(ctx.info().kernels_compiled)
"""

REPORT_CHOICE = """
import pyarrow
import vulkan_columnar as vc
ctx = vc.Context("auto")
print(ctx.device, ctx.column(pyarrow.array([1, 2])).sum())
try:
    vc.Context("gpu")
except vc.NoDeviceError as error:
    assert str(error) == ctx.info().why_no_gpu
    print(error)
"""


def run(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def test_without_a_driver_auto_is_the_cpu(tmp_path):
    output = run("-c", REPORT_CHOICE, VK_DRIVER_FILES=str(tmp_path / "missing.json"))
    assert output.startswith("CPU 3\n")
    assert "install the GPU's driver" in output


def test_kernels_are_kept_on_disk_and_damage_costs_only_time(tmp_path):
    def kernels_compiled():
        return int(run("-c", COUNT_KERNELS, VC_CACHE_DIR=str(tmp_path), VC_TUNING="thread_rows=2"))

    assert [kernels_compiled(), kernels_compiled()] == [1, 0]
    (file,) = tmp_path.rglob("*.kernel")
    contents = file.read_bytes()
    for damaged in (contents[:-1] + bytes([contents[-1] ^ 1]), contents[:9]):
        file.write_bytes(damaged)
        assert kernels_compiled() == 1
    assert kernels_compiled() == 0


@pytest.mark.parametrize(("compilers", "is_foreseen"), [(1, False), (16, True)])
def test_later_kernels_compile_while_the_first_does(monkeypatch, tmp_path, compilers, is_foreseen):
    monkeypatch.setenv("VC_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("VC_TUNING", f"thread_rows=2,compilers={compilers}")
    ctx = vc.Context()
    table = ctx.table({"k": pa.array([2, 1, 2]), "v": pa.array([1, 300, 3])})

    def totals(left_out):
        rows = table.filter(vc.col("v") != left_out)
        return rows.group_by("k").agg(vc.col("v").cast("uint8").sum()).sort("k").collect()

    # It fails in its first kernel, and one more shows the value. Only a rehearsal meets the others.
    with pytest.raises(vc.Error, match="300"):
        totals(0)
    compiled = ctx.info().kernels_compiled
    assert totals(300).to_dict() == {"k": [2], "v": [4]}
    assert (ctx.info().kernels_compiled == compiled) == is_foreseen


def test_a_cache_that_cannot_be_written_or_has_many_writers_costs_only_time(tmp_path):
    def start(folder):
        settings = {"VC_CACHE_DIR": str(folder), "VC_TUNING": "thread_rows=2"}
        return subprocess.Popen([sys.executable, "-c", COUNT_KERNELS], env=os.environ | settings)

    # No permission stops root, but nobody can write below a file.
    (tmp_path / "file").touch()
    writers = [start(tmp_path / name) for name in ("file/below", "shared", "shared", "shared")]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert len(list(tmp_path.rglob("*.kernel"))) == 1
    assert (
        run("-c", COUNT_KERNELS, VC_CACHE_DIR=str(tmp_path / "shared"), VC_TUNING="thread_rows=2")
        == "0\n"
    )


ALIVE_AT_EXIT = """
import atexit, sys
import pyarrow
import vulkan_columnar as vc
ctx = vc.Context()
table = ctx.from_arrow(pyarrow.table({"x": [1, 2]}))
unread = ctx.scan_arrow(pyarrow.RecordBatchReader.from_batches(pyarrow.schema({}), iter([])))
cycle = [table.filter(vc.col("x") > 1), pyarrow.table(table), table.__arrow_c_stream__()]
cycle.append(cycle)
sys.kept = table["x"]
atexit.register(lambda: print(sys.kept.sum()))
del ctx, table
"""


def test_handles_may_be_alive_at_exit(each_device):
    assert run("-c", ALIVE_AT_EXIT, VC_TUNING="thread_rows=2") == "3\n"


def test_example(each_device):
    output = run(Path(__file__).parents[2] / "examples" / "first_query.py")
    assert output.splitlines()[-1] == "revenue: 20.0"


ENDLESS_QUERY = """
import os, signal, threading, time
import pyarrow
import vulkan_columnar as vc
table = vc.Context().from_arrow(pyarrow.table({"x": range(1 << 20)}))
def count(rows):
    pairs = rows.join(rows, how="cross").filter(vc.col("x") * vc.col("x_right") % 7 == 1)
    return pairs.select(vc.len()).collect().item()
# A shell starts background jobs with the signal ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
# The timer can fire only if the query has released the GIL.
threading.Timer(1, signal.raise_signal, [signal.SIGINT]).start()
try:
    count(vc.concat([table] * 4))
except KeyboardInterrupt:
    print(count(table.head(7)))
"""

FORK = """
import multiprocessing, warnings
import pyarrow
import vulkan_columnar as vc
warnings.simplefilter("ignore", DeprecationWarning)
held = [vc.Context().column(pyarrow.array(range(1 << 18)))]
total = held[0].sum()
def child():
    for use in (lambda: held.pop().sum(), lambda: vc.Context("auto")):
        try:
            use()
        except vc.InvalidArgumentError as error:
            print(error)
    print(vc.Context("cpu").column(pyarrow.array([1, 2])).sum())
process = multiprocessing.get_context("fork").Process(target=child)
process.start()
process.join()
assert (process.exitcode, held[0].sum()) == (0, total)
"""


def test_ctrl_c_stops_a_query_and_the_next_one_works(each_device):
    # With no cache, the query is rehearsed too.
    tuning = "thread_rows=2,batch_rows=4096,compilers=2"
    assert run("-c", ENDLESS_QUERY, VC_TUNING=tuning, VC_CACHE_DIR="") == "6\n"


def test_use_after_a_fork_is_refused(each_device):
    *errors, total = run("-c", FORK).splitlines()
    assert len(errors) == (1 if os.environ.get("VC_DEVICE") == "cpu" else 2)
    assert all("before this process was forked" in error for error in errors)
    assert total == "3"


def test_importing_loads_no_other_package():
    script = (
        "import sys; old = set(sys.modules); import vulkan_columnar; print(*set(sys.modules) - old)"
    )
    loaded = {name.partition(".")[0] for name in run("-c", script).split()}
    assert loaded - sys.stdlib_module_names == {"vulkan_columnar"}


def test_the_command_lists_devices(tmp_path):
    def devices(*options, **environment):
        return run("-m", "vulkan_columnar", "devices", *options, **environment)

    name = vc.Context().device
    assert f"Chosen: {name}, " in devices()
    assert name in [vc.Context(each).device for each in json.loads(devices("--spark"))["addresses"]]
    nothing = {"VK_DRIVER_FILES": str(tmp_path / "missing.json"), "VC_DEVICE": "auto"}
    assert "Chosen: the CPU, because no GPU is usable.\n\nTo use a GPU" in devices(**nothing)
    assert json.loads(devices("--spark", **nothing)) == {"name": "gpu", "addresses": []}


def test_the_command_checks_and_times_queries():
    output = run("-m", "vulkan_columnar", "bench", "--rows", "20500", VC_TUNING="thread_rows=2")
    assert output.count("20,000 rows") == 2
    assert output.count("ms, right") == 8
