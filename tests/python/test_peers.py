"""Seeded random queries beside Polars and DuckDB, on data for which they share our rules."""

from decimal import Decimal

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pytest
import vulkan_columnar as vc
from expected import seeds

KEY_TYPES = [
    "int8",
    "int32",
    "int64",
    "uint16",
    "float64",
    "bool",
    "string",
    "decimal",
    "timestamp",
]
AGGREGATES = {
    "sum": "sum({})",
    "min": "min({})",
    "max": "max({})",
    "mean": "avg({})",
    "count": "count({})",
    "var": "var_samp({})",
    "std": "stddev_samp({})",
    "median": "median({})",
    "n_unique": "count(distinct {0}) + (count({0}) < count(*))::int",
    "first": "first({} order by id)",
    "last": "last({} order by id)",
}


def random_table(random, key_types, rows):
    def with_nulls(values, dtype=None):
        layout = {"string": pa.string_view(), "decimal": pa.decimal128(30, 2)}.get(dtype)
        return pa.array(values, layout, mask=random.random(rows) < random.choice([0, 0.2]))

    def keys(dtype):
        numbers = random.zipf(1.3, rows) % random.choice([3, 100])
        if dtype == "string":
            return [f"{'é' * (n % 7 * 3)}{n // 7}" for n in numbers.tolist()]
        if dtype == "decimal":
            most = random.choice([10, 3 * 10**17 + 1])
            return [Decimal((n - 2) * int(most)) * 100 for n in numbers.tolist()]
        if dtype == "timestamp":
            return (numbers * 10**13 - 1).astype("datetime64[us]")
        return (numbers * (10**15 if dtype == "int64" else 1)).astype(dtype)

    columns = {f"k{i}": with_nulls(keys(dtype), dtype) for i, dtype in enumerate(key_types)}
    columns["n"] = with_nulls(random.integers(-1000, 1000, rows))
    columns["x"] = with_nulls(random.normal(1000, 1, rows))
    return pa.table(columns | {"id": np.arange(rows)})


def rows_of(result, *, is_ordered=True):
    columns = (column.to_pylist() for column in pa.table(result).columns)
    rows = list(zip(*columns, strict=True))
    return rows if is_ordered else sorted(rows, key=lambda row: [(x is None, x) for x in row])


def assert_close(ours, theirs, seed):
    assert len(ours) == len(theirs), seed
    for mine, other in zip(ours, theirs, strict=True):
        close = (
            pytest.approx(x, rel=1e-9, abs=1e-9, nan_ok=True) if isinstance(x, float) else x
            for x in other
        )
        assert mine == tuple(close), seed


def test_group_by(ctx):
    for seed in seeds(ctx):
        random = np.random.default_rng([1, seed])
        types = random.choice(KEY_TYPES, random.integers(1, 3))
        data = random_table(random, types, random.choice([0, 30, 3000, 50_000]))
        keys, least = data.column_names[: len(types)], int(random.integers(-1100, 900))
        wanted = [
            (name, random.choice(["n", "x"]))
            for name in random.choice(list(AGGREGATES), 3, replace=False)
        ]

        def query(package, table, keys=keys, least=least, wanted=wanted):
            exprs = {name: getattr(package.col(column), name)() for name, column in wanted}
            kept = table.filter(package.col("n").fill_null(0) > least)
            return kept.group_by(keys, maintain_order=True).agg(**exprs).collect()

        ours = rows_of(query(vc, ctx.from_arrow(data)))
        selected = [*keys, *(AGGREGATES[name].format(column) for name, column in wanted)]
        sql = f"""select {", ".join(selected)} from data where coalesce(n, 0) > {least}
                  group by {", ".join(keys)} order by min(id)"""
        assert_close(ours, rows_of(duckdb.sql(sql)), seed)
        # Polars' sum of no values is 0.
        if "sum" not in dict(wanted):
            assert_close(ours, rows_of(query(pl, pl.from_arrow(data).lazy())), seed)


def random_sides(random):
    types = random.choice(KEY_TYPES, random.integers(1, 3))
    sizes = random.permutation([random.choice([0, 5, 40]), 300])
    return [random_table(random, types, rows) for rows in sizes], [
        f"k{i}" for i in range(len(types))
    ]


def test_joins_have_polars_columns_and_rows(ctx):
    for seed in seeds(ctx):
        random = np.random.default_rng([2, seed])
        sides, keys = random_sides(random)
        options = {
            "how": ["full", "right", "left", "inner", "semi", "anti"][seed % 6],
            "nulls_equal": bool(random.integers(2)),
            "coalesce": [None, True, False][random.integers(3)],
        }
        left, right = map(ctx.from_arrow, sides)
        ours = left.join(right, keys, **options).collect()
        theirs = pl.from_arrow(sides[0]).join(pl.from_arrow(sides[1]), keys, **options)
        assert pa.table(ours).schema.types == pa.table(theirs).schema.types, seed
        assert ours.columns == theirs.columns, seed
        assert rows_of(ours, is_ordered=False) == rows_of(theirs, is_ordered=False), seed


def test_joins_with_a_condition_have_duckdbs_rows(ctx):
    for seed in seeds(ctx):
        random = np.random.default_rng([3, seed])
        (first, second), keys = random_sides(random)
        how = ["anti", "left", "full", "semi", "right", "inner"][seed % 6]
        ids = ["id"] if how in ("semi", "anti") else ["id", "id_right"]
        condition = vc.col("n") < vc.col("n_right")
        ours = ctx.from_arrow(first).join(ctx.from_arrow(second), keys, how, condition=condition)
        equal = " and ".join(f"l.{key} = r.{key}" for key in keys)
        sql = f"""select {", ".join(["l.id", "r.id as other"][: len(ids)])}
                  from first l {how} join second r on {equal} and l.n < r.n"""
        assert rows_of(ours.select(ids).collect(), is_ordered=False) == rows_of(
            duckdb.sql(sql), is_ordered=False
        ), seed


def test_order_of_sorts_unique_and_heads_is_polars(ctx):
    for seed in seeds(ctx):
        random = np.random.default_rng([4, seed])
        data = random_table(random, random.choice(KEY_TYPES, 2), random.choice([50, 40_000]))
        flags = [[bool(flag) for flag in random.integers(2, size=2)] for _ in range(2)]
        keep, count = random.choice(["first", "last", "none"]), int(random.integers(1, 200))

        def query(package, table, seed=seed, flags=flags, keep=keep, count=count):
            stable = {"maintain_order": True} if package is pl else {}
            ordered = table.sort("k0", "x", descending=flags[0], nulls_last=flags[1], **stable)
            return [
                ordered.head(count),
                table.unique(["k1", "n"], keep=keep, maintain_order=True),
                table.group_by("k1", maintain_order=True).head(count % 4 + 1),
                package.concat([table.head(count), table]).select(package.col("n").cum_sum()),
            ][seed % 4].collect()

        ours, theirs = query(vc, ctx.from_arrow(data)), query(pl, pl.from_arrow(data).lazy())
        assert ours.columns == theirs.columns, seed
        assert rows_of(ours) == rows_of(theirs), seed
