"""Data from and to the engines that users pair the library with."""

import datetime

import duckdb
import polars as pl
import pyarrow as pa
import vulkan_columnar as vc


def test_polars(ctx):
    day = datetime.date(1969, 12, 31)
    part = pl.DataFrame({"a": [3, None, 1], "p": [True, None, False], "d": day, "n": None})
    frame = pl.concat([part, part.slice(1)], rechunk=False)
    table = ctx.from_arrow(frame)
    assert pl.DataFrame(table).equals(frame)
    result = table.with_columns(vc.col("a").cast(pl.Float32)).sort("a").collect()
    expected = frame.cast({"a": pl.Float32}).sort("a", nulls_last=True, maintain_order=True)
    assert pl.DataFrame(result).equals(expected)
    assert pl.Series(ctx.column(frame["a"]) + 1).to_list() == (frame["a"] + 1).to_list()


def test_polars_strings_times_and_decimals(ctx):
    frame = pl.DataFrame(
        {"s": ["a string too long for its view", None, "b"], "n": [1500, None, -7]}
    ).with_columns(
        kind=pl.col("s").cast(pl.Categorical),
        data=pl.col("s").cast(pl.Binary),
        time=pl.col("n").cast(pl.Datetime("ns", "Europe/Paris")),
        span=pl.col("n").cast(pl.Duration("ms")),
        money=pl.col("n").cast(pl.Decimal(15, 2)),
    )
    table = ctx.from_arrow(frame)
    assert pl.DataFrame(table).equals(frame)
    assert pl.DataFrame(table.sort("s", descending=True).collect()).equals(frame[[2, 0, 1]])
    for name in ("s", "time", "span", "money"):
        assert table["n"].cast(frame.schema[name]).dtype == table[name].dtype


def test_duckdb_strings_times_and_decimals(ctx):
    sql = """select 'é' || range as s, 'b'::enum('b', 'a') as e, range::decimal(4, 1) as small,
        range::decimal(38, 9) * 1e20::decimal(21, 0) as large,
        to_timestamp(range) as t from range(9)"""
    assert pa.table(ctx.from_arrow(duckdb.sql(sql))) == pa.table(duckdb.sql(sql))


def test_duckdb(ctx):
    numbers = ctx.from_arrow(duckdb.sql("select nullif(range, 7) as n from range(3000)"))
    small = numbers.filter(vc.col("n") < 10).collect()
    assert duckdb.from_arrow(small).sum("n").fetchall() == [(38,)]
