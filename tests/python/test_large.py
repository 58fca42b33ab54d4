"""Sizes at which a dispatch or an index runs out of range."""

import numpy as np
import pyarrow as pa
import pytest
import vulkan_columnar as vc


def test_one_row_more_than_65535_workgroups_of_256():
    rows = 16_776_961
    values = np.random.default_rng(1).integers(0, 256, rows, np.uint8)
    column = vc.Context().column(pa.array(values))
    assert column.sum() == values.sum(dtype=np.uint64)
    assert pa.array(column + 1) == pa.array(values + 1)
    assert pa.array(column.filter(column > 99)) == pa.array(values[values > 99])
    assert pa.array(column.sort()) == pa.array(np.sort(values, kind="stable"))


def test_more_groups_than_one_dimension_holds(monkeypatch):
    monkeypatch.setenv("VC_TUNING", "thread_rows=2")
    values = np.random.default_rng(2).integers(0, 256, 65_535 * 512 + 513, np.uint8)
    assert pa.array(vc.Context().column(pa.array(values)) + 1) == pa.array(values + 1)


def test_more_than_2_to_the_31_rows():
    ctx = vc.Context()
    if not ctx.info().is_gpu:
        pytest.skip("2^31 rows need a real GPU")
    values = np.ones(2**31 + 5, np.uint8)
    values[-1] = 9
    column = ctx.column(pa.array(values))
    assert (column.count(), column.sum(), column.max()) == (2147483653, 2147483661, 9)
    table = ctx.table({"x": column}).with_row_index()
    found = table.filter(vc.col("x") > 1).collect().to_dict()
    assert found == {"index": [2**31 + 4], "x": [9]}
    ordered = table.sort("x", descending=True).collect()
    assert ordered.gather([0, 1, 2**31 + 4]).collect()["index"].to_list() == [
        2**31 + 4,
        0,
        2**31 + 3,
    ]
    # Past 2^32 bytes, and so across pages.
    assert column.cast("float32").slice(2**31 + 3).to_list() == [1, 9]
