"""An installed library serves a C project that knows nothing of this one."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

LIBRARY = Path(os.environ["VC_LIBRARY"])
EXAMPLE = Path(__file__).parents[2] / "examples" / "first_query.c"
PROJECT = f"""
cmake_minimum_required(VERSION 3.25)
project(outside C)
find_package(vulkan_columnar REQUIRED)
add_executable(example {EXAMPLE})
target_link_libraries(example vulkan_columnar::vulkan_columnar)
"""


def run(*command, **environment):
    return subprocess.check_output(command, env=os.environ | environment, text=True)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", LIBRARY.parents[1], "--prefix", prefix)
    return prefix


def test_find_package(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    run("cmake", "-S", tmp_path, "-B", tmp_path, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    assert "revenue: 20" in run(tmp_path / "example", VC_DEVICE="cpu")


def test_pkg_config(prefix, tmp_path):
    folder = next(prefix.rglob("pkgconfig"))
    flags = run("pkg-config", "--cflags", "--libs", "vulkan_columnar", PKG_CONFIG_PATH=str(folder))
    options = ["-std=c99", "-o", tmp_path / "example", f"-Wl,-rpath,{folder.parent}"]
    run(os.environ.get("CC", "cc"), EXAMPLE, *options, *shlex.split(flags))
    assert "revenue: 20" in run(tmp_path / "example", VC_DEVICE="cpu")


def test_only_the_c_abi_is_exported():
    symbols = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", LIBRARY).split()
    assert "vc_create_context" in symbols
    assert [symbol for symbol in symbols if not symbol.startswith("vc_")] == []
