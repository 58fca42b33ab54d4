"""Sizes at which a dispatch or an index runs out of range."""

import numpy as np
import pyarrow as pa
import pytest
import vulkan_columnar as vc
from expected import is_software


def test_one_row_more_than_65535_workgroups_of_256(each_device):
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


@pytest.mark.parametrize("cluster", [0, 1500])
def test_sort_of_enough_rows_for_a_sample(each_device, cluster):
    # A GPU's sample misses the cluster, which is too large for one bin of its window.
    keys = np.random.default_rng(3).integers(-(2**62), 2**62, 2**22 + 5)
    keys[:cluster] %= 2
    # Some differ only in bits that a window's tags lack, and some not at all.
    keys[-3000:] = keys[-6000:-3000] + np.arange(3000) % 3 - 1
    keys[-4000:-3000] = keys[-5000:-4000]
    ctx = vc.Context()
    ordered = ctx.table({"key": pa.array(keys)}).with_row_index().sort("key").collect()
    assert pa.array(ordered["index"]) == pa.array(np.argsort(keys, kind="stable"))
    assert pa.array(ordered["key"]) == pa.array(np.sort(keys))


@pytest.fixture
def huge(each_device):
    """A table of 2^31 + 5 ones, but for a last 9."""
    ctx = vc.Context()
    if is_software(ctx):
        pytest.skip("2^31 rows are too many for a software driver")
    values = np.ones(2**31 + 5, np.uint8)
    values[-1] = 9
    return ctx, ctx.table({"x": pa.array(values)})


def test_more_than_2_to_the_31_rows(huge):
    _, table = huge
    column = table["x"]
    assert (column.count(), column.sum(), column.max()) == (2147483653, 2147483661, 9)
    found = table.with_row_index().filter(vc.col("x") > 1).collect().to_dict()
    assert found == {"index": [2**31 + 4], "x": [9]}
    assert column.gather([2**31 + 4, 2**31]).to_list() == [9, 1]


def test_sort_of_more_than_2_to_the_31_rows(huge):
    ctx, table = huge
    if ctx.info().memory_limit < 64 << 30:
        pytest.skip("this needs 64 GiB")
    ordered = table.with_row_index().sort("x", descending=True).collect()
    assert ordered.gather([0, 1, 2**31 + 4]).collect()["index"].to_list() == [
        2**31 + 4,
        0,
        2**31 + 3,
    ]
    # Past 2^32 bytes, and so across pages.
    assert table["x"].cast("float32").slice(2**31 + 3).to_list() == [1, 9]


def test_groups_and_joins_of_more_than_2_to_the_31_rows(huge):
    ctx, table = huge
    if ctx.info().memory_limit < 64 << 30:
        pytest.skip("this takes minutes on a small machine")
    numbered = table.with_row_index()
    groups = numbered.group_by("x", maintain_order=True).agg(vc.len(), vc.col("index").sum())
    assert groups.collect().to_dict() == {
        "x": [1, 9],
        "len": [2**31 + 4, 1],
        "index": [(2**31 + 4) * (2**31 + 3) // 2, 2**31 + 4],
    }
    nines = ctx.table({"x": pa.array([9, 9, 7]), "y": pa.array([1, 2, 3])})
    joined = numbered.join(nines, "x", maintain_order="left").collect()
    assert joined.to_dict() == {"index": [2**31 + 4] * 2, "x": [9, 9], "y": [1, 2]}


@pytest.mark.parametrize("spacing", [1, 10**9 + 7])
def test_a_million_groups_and_their_join(each_device, spacing):
    random = np.random.default_rng(4)
    numbers, values = random.integers(0, 10**6, 2**21), random.integers(1, 100, 2**21)
    table = vc.Context().table({"k": pa.array(numbers * spacing), "v": pa.array(values)})
    totals = table.group_by("k").agg(total=vc.col("v").sum())
    joined = table.join(totals, "k", maintain_order="left").collect()
    assert pa.array(joined["total"]) == pa.array(np.bincount(numbers, values).astype(int)[numbers])


def test_more_than_2_gib_of_strings(each_device):
    ctx = vc.Context()
    if is_software(ctx):
        pytest.skip("2 GiB of strings are too many for a software driver")
    rows, size = 70_001, 2**14
    data = np.full((rows, size), ord("a"), np.uint8)
    data[:, -6:] = np.arange(rows)[:, None] // 10 ** np.arange(6)[::-1] % 10 + ord("0")
    offsets = np.arange(rows + 1, dtype=np.int32) * size
    chunk = pa.StringArray.from_buffers(rows, pa.py_buffer(offsets), pa.py_buffer(data))
    source = pa.table({"s": pa.chunked_array([chunk, [None], chunk])}).append_column(
        "i", [np.arange(2 * rows + 1)]
    )
    table = ctx.from_arrow(source)
    last = table.filter(vc.col("s").str.ends_with("070000")).collect()
    assert pa.table(last) == pa.concat_tables([source[rows - 1 : rows], source[-1:]])
    assert table["s"].n_unique() == rows + 1
    exported = pa.table(table)
    assert exported == source
    assert exported["s"].num_chunks == 2
    del exported
    assert pa.array(table["s"]).type == pa.large_string()


def test_more_than_2_to_the_32_rows_through_a_small_device():
    ctx = vc.Context(memory_limit=3 << 30)
    if not ctx.info().is_gpu or vc.Context().info().memory_limit < 64 << 30:
        pytest.skip("this needs a GPU in a large machine")
    times, rows = 2**24 + 1, 2**32 + 256
    block = pa.array(np.tile(np.arange(256, dtype=np.uint8), 2**16))
    table = ctx.table({"x": pa.chunked_array([block] * 256 + [block[:256]])})
    numbered = table.with_row_index()
    assert (table["x"].sum(), ctx.info().memory_spilled >= rows) == (times * 255 * 128, True)
    assert numbered.filter(vc.col("x") == 255).tail(1).collect()["index"].to_list() == [rows - 1]
    groups = numbered.group_by("x", maintain_order=True).agg(vc.len(), vc.col("index").max())
    assert groups.collect().to_dict() == {
        "x": list(range(256)),
        "len": [times] * 256,
        "index": list(range(rows - 256, rows)),
    }
    ordered = table.sort("x", descending=True).collect()["x"]
    assert ordered.gather([0, times - 1, times, rows - 1]).to_list() == [255, 255, 254, 0]
    weights = ctx.table({"x": pa.array([3, 255]), "y": pa.array([1, 10])})
    assert table.join(weights, "x").select(vc.col("y").sum()).collect().item() == 11 * times
