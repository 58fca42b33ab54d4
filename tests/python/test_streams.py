"""A query on an Arrow stream gives what it gives on the whole table."""

import random
import weakref
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
import vulkan_columnar as vc
from expected import is_software
from vulkan_columnar import col
from workloads.comparison import assert_same_rows

ROWS = 1200
VALUES = {
    "k": (pa.int32(), range(9)),
    "i": (pa.int64(), range(-500, 500)),
    "f": (pa.float32(), [0.5, -0.0, 3.25, float("nan"), -7.0]),
    "r": (pa.float64(), [0.1, 2.5, -1e6]),
    "m": (pa.decimal128(30, 2), [Decimal("1.25"), Decimal("-1e25"), Decimal("3")]),
    "s": (pa.string(), [f"{'text ' * (n % 9)}{n}" for n in range(400)]),
    "c": (pa.dictionary(pa.int8(), pa.string()), ["p", "q", "r"]),
    "b": (pa.bool_(), [True, False]),
    "at": (pa.timestamp("ms", "UTC"), [0, 10**12]),
}
AGGREGATES = [
    *(col(name).sum().alias(f"sum {name}") for name in "irmb"),
    *(col(name).mean().alias(f"mean {name}") for name in "irmb"),
    *(col(name).min().alias(f"min {name}") for name in ("f", "s", "at")),
    col("s").first(),
    col("i").last(),
    col("b").all(),
    (col("i").count() * 2 + vc.len()).alias("counts"),
]
QUERIES = {
    "everything": lambda t, _: t,
    "filter": lambda t, _: t.filter(col("i") > 400).select("s", "c", twice=col("i") * 2),
    "aggregates": lambda t, _: t.filter(col("id").is_between(300, 900)).select(AGGREGATES),
    "of_nothing": lambda t, _: t.filter(col("id") < 0).select(AGGREGATES),
    "groups": lambda t, _: t.group_by("c", col("k") // 2, maintain_order=True).agg(AGGREGATES),
    "string_keys": lambda t, _: t.group_by("s").len().sort("s"),
    "whole_columns": lambda t, _: t.select(col("r").std(), col("i").median(), col("s").n_unique()),
    "top": lambda t, _: t.sort("k", "s", descending=True).select("id", "m").slice(3, 20),
    "sort": lambda t, _: t.sort("f").with_row_index(),
    "unique": lambda t, _: t.unique(["k", "b"], keep="last", maintain_order=True),
    "singles": lambda t, _: t.unique("i", keep="none", maintain_order=True).select("id"),
    "heads": lambda t, _: t.group_by("k", maintain_order=True).head(3),
    "tail": lambda t, _: t.select(col("i").cum_sum()).tail(5),
    "no_columns": lambda t, _: t.with_row_index().select(vc.len()),
    "twice": lambda t, _: t.join(t.select(col("i").max()), "i", how="semi").select("id"),
    "unseen_rows_raise_nothing": lambda t, _: (
        t.select("id", small=col("id").cast("int8")).filter(col("id") <= col("id").min()).head(1)
    ),
    **{
        f"{how}_join": lambda t, side, how=how: (
            t.join(side, "k", how=how).group_by("c").agg(vc.len(), col("i").sum()).sort("c")
        )
        for how in ("inner", "left", "right", "full", "semi", "anti")
    },
    "on_the_right": lambda t, side: side.join(t, "k", maintain_order="left").select("id", "name"),
}


@pytest.fixture(scope="module")
def rows():
    rng = random.Random(0)
    columns = {
        name: pa.array(rng.choices([*values, None], k=ROWS), dtype)
        for name, (dtype, values) in VALUES.items()
    }
    return pa.table(columns | {"id": range(ROWS)})


@pytest.fixture
def streaming(each_device, monkeypatch):
    monkeypatch.setenv("VC_TUNING", "thread_rows=2,stream_bytes=8192,few_strings=16")
    return vc.Context()


@pytest.mark.parametrize("name", QUERIES)
def test_queries(streaming, rows, name):
    side = streaming.table({"k": pa.array([1, 2, 2, 50]), "name": pa.array(list("abcd"))})
    # Each part may need kernels of its own, which a software driver compiles slowly.
    reader = rows.to_reader(ROWS // 2 if is_software(streaming) else 50)
    query = QUERIES[name](streaming.scan_arrow(reader), side)
    assert "part of the stream" in query.explain()
    expected = QUERIES[name](streaming.from_arrow(rows), side)
    actual, expected = (pa.table(each.collect()) for each in (query, expected))
    assert actual.schema == expected.schema
    assert_same_rows(actual, expected, is_ordered=True)


def endless(count, alive):
    """`alive` gets, for each batch, how many of the earlier ones are still held."""
    held = weakref.WeakValueDictionary()

    def batches():
        for number in range(count):
            values = held[number] = np.arange(1000, dtype=np.int64) + number * 1000
            alive.append(len(held))
            yield pa.record_batch({"v": values, "s": pa.array(values).cast(pa.string())})

    return pa.RecordBatchReader.from_batches(
        pa.schema({"v": pa.int64(), "s": pa.string()}), batches()
    )


def test_a_stream_is_never_whole_in_memory(each_device, monkeypatch):
    monkeypatch.setenv("VC_TUNING", "thread_rows=2,few_strings=16")
    ctx, alive = vc.Context(memory_limit=1 << 18), []
    top = ctx.scan_arrow(endless(200, alive)).top_k(2, by="v").collect()
    assert top.to_dict() == {"v": [199_999, 199_998], "s": ["199999", "199998"]}
    assert max(alive) < 5
    assert ctx.info().memory_spilled == 0


def test_the_first_rows_read_no_further(streaming):
    alive = []
    first = streaming.scan_arrow(endless(10**9, alive)).filter(col("v") % 500 == 0).head(5)
    assert first.select("v").collect().to_dict() == {"v": [0, 500, 1000, 1500, 2000]}
    assert len(alive) == 3


def test_only_the_whole_sum_must_fit(streaming):
    def total(values):
        reader = pa.table({"v": values}).to_reader(1024)
        return streaming.scan_arrow(reader).select(col("v").sum()).collect().item()

    assert total([2**62] * 1024 + [-(2**62)] * 1024 + [7]) == 7
    with pytest.raises(vc.Error, match="int64"):
        total([2**53] * 2048)


def test_a_stream_is_read_once(streaming, rows):
    query = streaming.scan_arrow(rows).select(vc.len())
    assert query.collect().item() == ROWS
    with pytest.raises(vc.InvalidArgumentError, match="an earlier query has read"):
        query.collect()
    with pytest.raises(vc.TypeMismatchError, match="list has no __arrow_c_stream__"):
        streaming.scan_arrow([1])


def test_a_stream_that_fails_says_why(streaming, rows):
    def batches():
        yield from rows.to_batches(400)
        raise OSError("the disk is gone")

    query = streaming.scan_arrow(pa.RecordBatchReader.from_batches(rows.schema, batches()))
    with pytest.raises(vc.InvalidArrowError, match="the disk is gone"):
        query.select(col("i").sum()).collect()


@pytest.mark.parametrize("first", [0, 2999])
def test_a_dictionary_keeps_its_order_and_its_unused_values(streaming, first):
    values = pa.array(["low", "medium", "high", "never used"])
    codes = pa.array(np.arange(3000, dtype=np.int8) % 3)
    levels = pa.DictionaryArray.from_arrays(codes, values, ordered=True)
    table = pa.table({"level": levels, "id": range(3000)})
    query = streaming.scan_arrow(table.to_reader(1000)).filter(col("id") >= first)
    assert pa.table(query.collect()) == table[first:]
