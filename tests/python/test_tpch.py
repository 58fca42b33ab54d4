"""The benchmark's TPC-H queries beside DuckDB, and through Polars and DataFusion."""

from types import SimpleNamespace

import datafusion
import polars as pl
import pyarrow as pa
import pytest
import vulkan_columnar as vc
from polars.testing import assert_frame_equal
from workloads.comparison import assert_same_answer, assert_same_rows
from workloads.engines import DuckDB, Ours
from workloads.results import QUERY_NAMES
from workloads.tpch.data import generate
from workloads.tpch.duckdb_sql import QUERIES as SQL
from workloads.tpch.polars_queries import QUERIES as POLARS_QUERIES

# Small, yet every query has an answer.
SCALE = 0.04


@pytest.fixture(scope="module", params=["decimal", "float64"])
def data(request):
    return generate(SCALE, request.param)


@pytest.fixture(scope="module")
def engines(ctx, data):
    ours, peer = Ours(ctx), DuckDB()
    ours.load("tpch", data)
    peer.load("tpch", data)
    return ours, peer


@pytest.mark.parametrize("query", QUERY_NAMES["tpch"])
def test_query_agrees_with_duckdb(engines, query):
    assert_same_answer(*engines, query)
    assert "pipeline" in engines[0].build(query).explain()


@pytest.mark.parametrize("query", QUERY_NAMES["tpch"])
def test_query_through_polars(ctx, data, query):
    frames = {name: pl.from_arrow(table).lazy() for name, table in data.tables.items()}
    lazy = POLARS_QUERIES[query](SimpleNamespace(**frames, **data.parameters))
    result = lazy.collect(engine=vc.Engine(ctx, fallback="raise"))
    assert_frame_equal(result, lazy.collect(), rel_tol=1e-9)


@pytest.mark.parametrize("query", QUERY_NAMES["tpch"])
def test_query_through_datafusion(ctx, data, query):
    # With more partitions, its two float sums in Q15 may differ.
    session = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(1))
    for name, table in data.tables.items():
        session.from_arrow(table, name)
    frame = session.sql(SQL[query].format(**data.parameters).replace(" materialized", ""))
    result = pa.Table.from_batches(vc.datafusion.collect(frame, ctx, fallback="raise"))
    assert_same_rows(result, frame.to_arrow_table(), is_ordered=True)
