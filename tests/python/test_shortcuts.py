"""Data for which a quicker way is taken, and data that only looks like it."""

import numpy as np
import pyarrow as pa
import pytest
import vulkan_columnar as vc

ROWS = 70_000


@pytest.mark.parametrize("nulls_last", [False, True])
@pytest.mark.parametrize("descending", [False, True])
def test_booleans_are_sorted_by_counting(ctx, descending, nulls_last):
    values = np.random.default_rng(0).choice([False, True, True, None], 1000).tolist()
    table = ctx.table({"x": pa.array(values)}).with_row_index()
    for rows in (0, 1, 700):
        kept = table.filter(vc.col("index") < rows).select("x")
        found = kept.sort("x", descending=descending, nulls_last=nulls_last).collect()["x"]
        valid = sorted((x for x in values[:rows] if x is not None), reverse=descending)
        nulls = [None] * (rows - len(valid))
        assert found.to_list() == (valid + nulls if nulls_last else nulls + valid)


@pytest.mark.parametrize("swapped", [None, 0, 1023, ROWS - 2])
def test_keys_that_are_in_order_or_nearly(ctx, swapped):
    keys = np.sort(np.random.default_rng(1).integers(-ROWS, ROWS, ROWS)) * (10**9 + 7)
    if swapped is not None:
        keys[swapped] = keys[-1] + 1
        keys[swapped + 1] = keys[5]
    table = ctx.table({"k": pa.array(keys)})
    distinct, counts = np.unique(keys, return_counts=True)
    groups = table.group_by("k").len()
    assert groups.sort("k").collect().to_dict() == {"k": list(distinct), "len": list(counts)}
    assert ("sort," in groups.explain(analyze=True)) == (swapped is not None)
    assert table["k"].n_unique() == len(distinct)
    assert table.slice(2000).select(vc.col("k").n_unique()).collect().item() == len(
        set(keys[2000:])
    )


def test_floats_in_order_are_counted_as_keys(ctx):
    values = np.repeat([-np.inf, -0.0, 0.0, -0.0, 1.5, np.nan, -np.nan], ROWS // 7)
    assert ctx.column(pa.array(values)).n_unique() == 4


@pytest.mark.parametrize("last", ["z", "a"])
def test_strings_that_are_in_order_or_nearly(each_device, monkeypatch, last):
    monkeypatch.setenv("VC_TUNING", "thread_rows=2,few_strings=0,select_rows=64")
    texts = [*sorted(f"a/long/shared/path/{number // 2}" for number in range(3000)), last]
    table = vc.Context().table({"s": pa.array(texts)}).with_row_index()
    for descending in (False, True):
        order = sorted(range(len(texts)), key=texts.__getitem__, reverse=descending)
        assert table.sort("s", descending=descending).collect()["index"].to_list() == order


@pytest.mark.parametrize("kind", ["spread", "tied", "constant"])
def test_quantiles_between_the_bounds_of_a_sample(ctx, kind):
    random = np.random.default_rng(2)
    values = {
        "spread": random.standard_normal(ROWS),
        "tied": random.integers(-1, 2, ROWS) * 1e300,
        "constant": np.full(ROWS, 0.1),
    }[kind]
    is_null = random.random(ROWS) < 0.1
    column = ctx.column(pa.array(values, mask=is_null))
    for share in (0, 1 / 3, 0.5, 0.999, 1):
        for way in ("lower", "higher"):
            assert column.quantile(share, way) == np.quantile(values[~is_null], share, method=way)


@pytest.mark.parametrize("misleading", [-(10**15), 10**15])
def test_a_quantile_that_the_sample_misses(ctx, misleading):
    # These are the rows that plan/sample.cpp takes.
    mixed = np.arange(1024, dtype=np.uint64)
    for mixer in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93):
        mixed *= np.uint64(mixer)
        mixed ^= mixed >> np.uint64(32)
    values = np.arange(1024 * 128) * 10**6
    values[np.arange(1024) * 128 + (mixed % 128).astype(int)] = misleading
    median = ctx.table({"x": pa.array(values)}).select(vc.col("x").median())
    assert median.collect().item() == np.median(values)
    assert "a histogram" in median.explain(analyze=True)


@pytest.mark.parametrize("members", [1, 40, 3000, 40_000])
def test_is_in_with_few_and_many_hits(ctx, members):
    values = np.random.default_rng(3).integers(-(2**63), 2**63, 50_000)
    found = ctx.column(pa.array(values)).is_in(values[::-1][:members].tolist())
    assert found.to_list() == [False] * (len(values) - members) + [True] * members


def test_ends_and_lengths_at_every_size(each_device, monkeypatch):
    monkeypatch.setenv("VC_TUNING", "thread_rows=2,few_strings=0")
    texts = [
        "a" * before + middle + "a" * after
        for before in range(36)
        for middle in ("", "é", "\0")
        for after in range(36 - before)
    ]
    column = vc.Context().column(pa.array(texts))
    assert column.str.len_chars().to_list() == [len(text) for text in texts]
    for end in ("", "\0", "a\0", "aaaaaé", "éaaaaa", "a" * 7, "a" * 8):
        assert column.str.starts_with(end).to_list() == [text.startswith(end) for text in texts]
        assert column.str.ends_with(end).to_list() == [text.endswith(end) for text in texts]
    assert column.sort().to_list() == sorted(texts, key=str.encode)
