"""Wide tables and long lists of aggregates work, and past the limits are refused."""

import numpy as np
import pyarrow as pa
import pytest
import vulkan_columnar as vc
from vulkan_columnar import col

VALUES = np.random.default_rng(0).integers(0, 100, (1000, 60))
KEYS = np.arange(60) % 4


@pytest.fixture(scope="module")
def wide(ctx):
    return ctx.from_arrow(pa.table({f"c{i}": row for i, row in enumerate(VALUES)} | {"k": KEYS}))


def as_matrix(query):
    return np.array(pa.table(query.collect()).drop_columns("k").columns)


def test_a_thousand_columns(ctx, wide):
    odd = ctx.table({"k": pa.array([1, 3])})
    query = wide.filter(col("c0") < 70).join(odd, "k", maintain_order="left").sort("c1")
    kept = VALUES[:, (VALUES[0] < 70) & (KEYS % 2 == 1)]
    np.testing.assert_equal(as_matrix(query), kept[:, np.argsort(kept[1], kind="stable")])


def test_two_hundred_aggregates(wide):
    sums = [col(f"c{i}").sum() for i in range(200)]
    by_key = VALUES[:200].reshape(200, -1, 4).sum(axis=1)
    np.testing.assert_equal(as_matrix(wide.group_by("k", maintain_order=True).agg(sums)), by_key)
    np.testing.assert_equal(as_matrix(wide.select(*sums, k=vc.len()))[:, 0], by_key.sum(axis=1))


def test_too_many_columns_are_refused(ctx, wide):
    names = [f"n{i}" for i in range(16_385)]
    with pytest.raises(vc.UnsupportedError, match="16385 columns are past the limit of 16384"):
        ctx.from_arrow(pa.table([pa.array([1])] * len(names), names=names))
    with pytest.raises(vc.UnsupportedError, match="limit of 16384"):
        wide.select(col("k").alias(name) for name in names)
    with pytest.raises(vc.UnsupportedError, match="limit of 16384"):
        wide.with_columns(col("k").alias(name) for name in names[1000:])
