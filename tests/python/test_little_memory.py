"""A GPU with far less memory than the data gives the answers of the CPU back end."""

import numpy as np
import pyarrow as pa
import pytest
import vulkan_columnar as vc
from vulkan_columnar import col
from workloads.comparison import assert_same_answer
from workloads.engines import DuckDB, Ours
from workloads.results import QUERY_NAMES

ROWS = 60_000
LIMIT = 1 << 18
# Each with what `explain` must show, so that it is known to take that path.
QUERIES = {
    "filter": (lambda t: t.filter(col("dense") % 7 != 0).slice(3, None), "on the host"),
    "projection": (lambda t: t.select(col("f") * 2, col("b") | (col("i") > 0)), "on the host"),
    "reduction": (lambda t: t.select(col("i").sum(), col("f").median()), "on the host"),
    "running_total": (lambda t: t.select(col("i").cum_sum()), "on the host"),
    "top": (lambda t: t.top_k(9, by="sparse"), "on the host"),
    "sort": (lambda t: t.sort("f", descending=True, nulls_last=False), "part of the sort"),
    "skewed_sort": (lambda t: t.select("skewed", "dense").sort("skewed"), "part of the sort"),
    "string_sort": (lambda t: t.select("s").sort("s"), "part of the sort"),
    "dense_groups": (lambda t: t.group_by("dense").agg(col("f").sum()).sort("dense"), "part 2 of"),
    "sparse_groups": (
        lambda t: t.group_by("repeated", maintain_order=True).agg(col("i").sum(), col("f").var()),
        "part 2 of",
    ),
    "dense_join": (
        lambda t: t.select("i", "dense").join(
            t.select("f", dense=col("dense") * 2), "dense", maintain_order="left"
        ),
        "part 2 of",
    ),
    **{
        f"{how}_join": (
            lambda t, how=how: (
                t.select("repeated", "dense")
                .join(t.select("i", repeated="sparse"), "repeated", how=how)
                .sort("dense", "repeated")
            ),
            "part 2 of",
        )
        for how in ("inner", "full", "anti")
    },
    "string_join": (
        lambda t: t.select("s", "dense").join(t.select("s", "i"), "s", maintain_order="left"),
        "part 2 of",
    ),
}


def limited(limit, tuning=""):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VC_TUNING", f"thread_rows=2,{tuning}")
        return vc.Context(memory_limit=limit)


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    sparse = rng.integers(-(2**63), 2**63 - 1, ROWS)
    floats = rng.choice([-0.0, 0.0, np.nan, *rng.normal(size=5000)], ROWS)

    def nullable(values):
        return pa.array(values, mask=rng.random(ROWS) < 0.1)

    return pa.table(
        {
            "dense": rng.permutation(ROWS),
            "sparse": sparse,
            "repeated": nullable(rng.choice(sparse[: ROWS // 6], ROWS)),
            "skewed": np.where(rng.random(ROWS) < 0.9, rng.integers(0, 3, ROWS), sparse),
            "i": nullable(rng.integers(-1000, 1000, ROWS)),
            "f": nullable(floats),
            "b": nullable(rng.random(ROWS) < 0.5),
            "s": nullable([f"row {number}" for number in rng.integers(0, 4 * ROWS, ROWS)]),
        }
    )


@pytest.fixture(scope="module", params=["", "page_bytes=16384"], ids=["whole", "paged"])
def starved(request):
    return limited(LIMIT, f"few_strings=16,{request.param}")


@pytest.mark.parametrize("name", QUERIES)
def test_queries(starved, rows, name):
    build, sign = QUERIES[name]
    query = build(starved.from_arrow(rows))
    actual = pa.table(query.collect())
    expected = pa.table(build(vc.Context("cpu").from_arrow(rows)).collect())
    assert actual.schema == expected.schema
    for ours, theirs in zip(actual.columns, expected.columns, strict=True):
        assert ours.is_null().equals(theirs.is_null())
        if pa.types.is_floating(ours.type):
            np.testing.assert_allclose(ours, theirs, rtol=1e-9, atol=1e-12)
        else:
            assert ours.equals(theirs)
    assert sign in query.explain(analyze=True)
    info = starved.info()
    assert info.memory_in_use + info.memory_pooled <= LIMIT < info.memory_spilled
    del query
    assert starved.info().memory_in_use == starved.info().memory_spilled == 0


def test_what_the_host_cannot_hold_either_is_refused(starved, rows):
    table = starved.from_arrow(pa.concat_tables([rows.select(["sparse"])] * 20))
    with pytest.raises(vc.OutOfMemoryError, match=f"a result of {len(table) ** 2} rows"):
        table.join(table, how="cross").collect()


@pytest.fixture(scope="module")
def engines(tpch):
    """A tenth of what the tables take on a device, which is less than they take in Arrow."""
    ample = Ours(vc.Context())
    ample.load("tpch", tpch)
    ours, peer = Ours(limited(ample.context.info().memory_in_use // 10)), DuckDB()
    ours.load("tpch", tpch)
    peer.load("tpch", tpch)
    return ours, peer


@pytest.mark.parametrize("query", QUERY_NAMES["tpch"])
def test_tpch_in_a_tenth_of_its_size(engines, query):
    assert_same_answer(*engines, query)
