import os
import re

import pytest
import vulkan_columnar as vc
from workloads.tpch.data import generate

# No column is a dictionary, and most strings are long.
HARD_ON_STRINGS = "few_strings=0,piece_bytes=8,select_rows=64"
# Vulkan's device comes from VC_DEVICE.
# Few rows a thread keep a software driver's compile times down.
BACKENDS = {
    "stock": {"VC_TUNING": "thread_rows=4"},
    "cramped": {
        "VC_TUNING": "thread_rows=2,page_bytes=2048,batch_rows=1024,push_bytes=128,"
        + HARD_ON_STRINGS
    },
    "bare": {
        "VC_TUNING": "thread_rows=2,narrow=0,optimize=0,few_strings=0,wide_rows=1",
        "VC_DISABLE": "f64,atomic64,subgroups,host_import",
    },
    "cpu": {"VC_DEVICE": "cpu"},
    "cpu_cramped": {
        "VC_DEVICE": "cpu",
        "VC_TUNING": "tile_bytes=512,task_rows=128,batch_rows=1024,optimize=0,zero_hash=1,"
        + HARD_ON_STRINGS,
    },
}


def pytest_collection_modifyitems(config, items):
    """VC_TEST_OMIT is a pattern for the tests to leave out."""
    if pattern := os.environ.get("VC_TEST_OMIT"):
        omitted = [item for item in items if re.search(pattern, item.nodeid)]
        config.hook.pytest_deselected(items=omitted)
        items[:] = [item for item in items if item not in omitted]


def open_context(backend):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in BACKENDS[backend].items():
            patch.setenv(name, value)
        return vc.Context()


@pytest.fixture(scope="session", params=["stock", "cpu"])
def ctx(request):
    return open_context(request.param)


@pytest.fixture(scope="session", params=BACKENDS)
def every_ctx(request):
    return open_context(request.param)


@pytest.fixture(params=["vulkan", "cpu"])
def each_device(request, monkeypatch):
    """Sets the default device, for tests that open their own contexts."""
    if request.param == "cpu":
        monkeypatch.setenv("VC_DEVICE", "cpu")


@pytest.fixture(scope="session", params=["decimal", "float64"])
def tpch(request):
    """Small, yet every query has an answer."""
    return generate(0.04, request.param)
