"""db-benchmark's queries beside DuckDB, and the summaries that check large results."""

import pyarrow as pa
import pytest
from workloads.comparison import assert_same_answer
from workloads.db_benchmark.data import for_group_by, for_join
from workloads.engines import DuckDB, Ours
from workloads.results import QUERY_NAMES
from workloads.summary import agrees, summarise

ROWS = 20_000
# Few enough that every group has a correlation.
KEYS = 10


@pytest.fixture(scope="module", params=[0, 0.05], ids=["no_nulls", "nulls"])
def engines(ctx, request):
    """By the first letter of the query."""
    pairs = {}
    for letter, data in {
        "g": for_group_by(ROWS, KEYS, request.param),
        "j": for_join(ROWS, request.param),
    }.items():
        pairs[letter] = Ours(ctx), DuckDB()
        for engine in pairs[letter]:
            engine.load("db_benchmark", data)
    return pairs


@pytest.mark.parametrize("query", QUERY_NAMES["db_benchmark"])
def test_query_agrees_with_duckdb(engines, query):
    assert_same_answer(*engines[query[0]], query)


def test_a_summary_ignores_order_and_layout_but_not_values_in_the_wrong_rows():
    table = for_group_by(1000, KEYS, 0.05).tables["x"]
    expected = summarise(table)
    shuffled = table.sort_by("v3")
    shuffled = shuffled.set_column(0, "id1", shuffled["id1"].dictionary_encode())
    shuffled = shuffled.set_column(2, "id3", shuffled["id3"].cast(pa.string_view()))
    assert agrees(
        summarise(pa.concat_tables([shuffled[9:], shuffled[:9]])), expected, is_strict=True
    )
    for index, name in enumerate(table.column_names):
        mixed_up = table.set_column(index, name, shuffled[name])
        assert not agrees(summarise(mixed_up), expected, is_strict=True), name
