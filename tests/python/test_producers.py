"""Data from and to the engines that users pair the library with."""

import datetime

import duckdb
import polars as pl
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


def test_duckdb(ctx):
    numbers = ctx.from_arrow(duckdb.sql("select nullif(range, 7) as n from range(3000)"))
    small = numbers.filter(vc.col("n") < 10).collect()
    assert duckdb.from_arrow(small).sum("n").fetchall() == [(38,)]
