"""The benchmark's TPC-H queries beside DuckDB."""

import pytest
from workloads.comparison import assert_same_answer
from workloads.engines import DuckDB, Ours
from workloads.results import QUERY_NAMES


@pytest.fixture(scope="module")
def engines(ctx, tpch):
    ours, peer = Ours(ctx), DuckDB()
    ours.load("tpch", tpch)
    peer.load("tpch", tpch)
    return ours, peer


@pytest.mark.parametrize("query", QUERY_NAMES["tpch"])
def test_query_agrees_with_duckdb(engines, query):
    assert_same_answer(*engines, query)
    assert "pipeline" in engines[0].build(query).explain()
