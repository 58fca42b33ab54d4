"""A Spark cluster of two workers on loopback, whose tasks are each given the default device."""

import contextlib
import os
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import pyspark
from pyspark.sql import SparkSession


def _script(path: Path, *arguments: str) -> str:
    # The JVM cannot run under a sanitizer, and a debug build of ours cannot run without one.
    preload = f"LD_PRELOAD={os.environ.get('LD_PRELOAD', '')}"
    path.write_text(
        f'#!/bin/sh\nexec {shlex.join(["env", preload, sys.executable, *arguments])} "$@"'
    )
    path.chmod(0o700)
    return str(path)


@contextlib.contextmanager
def cluster(*, has_gpus: bool, cores: int = 1, megabytes: int = 1024) -> Iterator[SparkSession]:
    """`cores` and `megabytes` are those of each worker."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        options = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.executor.memory": f"{megabytes}m",
            "spark.sql.shuffle.partitions": str(2 * cores),
            "spark.sql.warehouse.dir": name,
        }
        if has_gpus:
            discovery = _script(folder / "discover", "-m", "vulkan_columnar", "devices", "--spark")
            options |= {
                "spark.worker.resource.gpu.amount": "1",
                "spark.worker.resource.gpu.discoveryScript": discovery,
                "spark.executor.resource.gpu.amount": "1",
                "spark.task.resource.gpu.amount": str(1 / cores),
            }
        environment = {
            "PYSPARK_PYTHON": _script(folder / "python"),
            "LD_PRELOAD": "",
            "SPARK_HOME": str(Path(pyspark.__file__).parent),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_SCALA_VERSION": "2.13",
        }
        builder = SparkSession.builder.master(f"local-cluster[2,{cores},{megabytes}]")
        with mock.patch.dict(os.environ, environment):
            session = builder.config(map=options).getOrCreate()
        with session:
            yield session
