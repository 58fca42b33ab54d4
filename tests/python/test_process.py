"""Behaviour that takes a new process: a missing driver, the cache on disk, the example."""

import os
import subprocess
import sys
from pathlib import Path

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


def test_example(each_device):
    output = run(Path(__file__).parents[2] / "examples" / "first_query.py")
    assert output.splitlines()[-1] == "revenue: 20.0"
