"""The reports on page views beside DuckDB."""

import pytest
from workloads.clicks.data import generate
from workloads.comparison import assert_same_answer
from workloads.engines import DuckDB, Ours
from workloads.results import QUERY_NAMES


@pytest.fixture(scope="module")
def engines(ctx):
    """With enough distinct addresses that they are no dictionary."""
    data, pair = generate(240_000), (Ours(ctx), DuckDB())
    for engine in pair:
        engine.load("clicks", data)
    return pair


@pytest.mark.parametrize("query", QUERY_NAMES["clicks"])
def test_query_agrees_with_duckdb(engines, query):
    assert_same_answer(*engines, query)
