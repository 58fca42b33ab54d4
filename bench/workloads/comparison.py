"""For the tests: our whole result beside a peer's."""

import math
import re
from collections import defaultdict

import pyarrow as pa

from .engines import DuckDB, Ours


def _rows(table: pa.Table, columns: list[int]) -> list[tuple]:
    values = [table[index].to_pylist() for index in columns]
    return list(zip(*values, strict=True)) if values else [()] * len(table)


def _is_close(actual: tuple, expected: tuple) -> bool:
    return all(
        math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-15) or (math.isnan(a) and math.isnan(b))
        if type(a) is type(b) is float
        else a == b
        for a, b in zip(actual, expected, strict=True)
    )


def assert_same_answer(ours: Ours, peer: DuckDB, query: str) -> None:
    """Only floats may differ a little. Tied rows may swap, also across a LIMIT."""
    sql, _, limit = peer.sql[query].partition(" limit ")
    limit, _, offset = limit.partition(" offset ")
    expected = peer.fetch(sql).slice(int(offset or 0))
    actual = pa.table(ours.build(query).collect())
    assert expected.drop_null().num_rows > 0, "the data is too small to test this query"
    shape = (min(len(expected), int(limit or len(expected))), expected.num_columns)
    assert actual.shape == shape, f"the shape is {actual.shape}, not {shape}"

    names = re.findall(r"(\w+)(?: desc)?", sql.partition("order by")[2])
    order = [expected.column_names.index(name) for name in names]
    for found, wanted in zip(_rows(actual, order), _rows(expected, order), strict=False):
        assert _is_close(found, wanted), f"out of order: {found} in place of {wanted}"

    floats = [index for index, kind in enumerate(expected.schema.types) if kind == pa.float64()]
    exact = [index for index in range(expected.num_columns) if index not in floats]
    unmatched = defaultdict(list)
    for key, values in zip(_rows(expected, exact), _rows(expected, floats), strict=True):
        unmatched[key].append(values)
    for key, values in zip(_rows(actual, exact), _rows(actual, floats), strict=True):
        partner = next((each for each in unmatched[key] if _is_close(values, each)), None)
        assert partner is not None, f"the row {key} has {values}; DuckDB has {unmatched[key]}"
        unmatched[key].remove(partner)


def assert_same_rows(actual: pa.Table, expected: pa.Table, *, is_ordered: bool) -> None:
    """Floats may differ a little. Unordered rows are matched by their other columns first."""
    assert actual.schema.types == expected.schema.types
    assert actual.shape == expected.shape, f"the shape is {actual.shape}, not {expected.shape}"
    is_float = [pa.types.is_floating(kind) for kind in expected.schema.types]
    columns = sorted(range(len(is_float)), key=is_float.__getitem__)
    sides = [_rows(table, columns) for table in (actual, expected)]
    for rows in sides if not is_ordered else ():
        rows.sort(key=lambda row: [f"{x + 0:.6g}" if type(x) is float else str(x) for x in row])
    for found, wanted in zip(*sides, strict=True):
        assert _is_close(found, wanted), f"{found} in place of {wanted}"
