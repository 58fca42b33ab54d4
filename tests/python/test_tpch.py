"""The benchmark's TPC-H queries beside DuckDB."""

import pytest
from workloads.comparison import assert_same_answer
from workloads.engines import DuckDB, Ours
from workloads.results import QUERY_NAMES
from workloads.tpch.data import generate

# Small, yet every query has an answer.
SCALE = 0.04


@pytest.fixture(scope="module", params=["decimal", "float64"])
def engines(ctx, request):
    data = generate(SCALE, request.param)
    ours, peer = Ours(ctx), DuckDB()
    ours.load("tpch", data)
    peer.load("tpch", data)
    return ours, peer


@pytest.mark.parametrize("query", QUERY_NAMES["tpch"])
def test_query_agrees_with_duckdb(engines, query):
    assert_same_answer(*engines, query)
    assert "pipeline" in engines[0].build(query).explain()
