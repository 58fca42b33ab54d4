"""The engine for Polars gives what Polars gives."""

import asyncio
import random
import warnings
from types import SimpleNamespace

import polars as pl
import polars_cases as cases
import pytest
import vulkan_columnar as vc
from expected import seeds
from polars import col
from polars.testing import assert_frame_equal
from workloads.tpch.polars_queries import QUERIES


@pytest.fixture
def engine(ctx):
    return vc.Engine(ctx, fallback="raise")


@pytest.fixture
def sales():
    return pl.DataFrame(
        {"shop": ["a", "b", "a", None], "price": [1.5, 2.0, None, 4.0], "n": range(4)}
    )


def assert_same(query, engine, label=""):
    try:
        expected = query.collect(engine="in-memory")
    except pl.exceptions.PolarsError as error:
        with pytest.raises((type(error), vc.UnsupportedError)):
            query.collect(engine=engine)
        return
    try:
        assert_frame_equal(query.collect(engine=engine), expected, rel_tol=1e-5, abs_tol=1e-9)
    except AssertionError as error:
        raise AssertionError(f"{label}: {query.explain()}") from error


def random_expression(rng):
    name = rng.choice(list(cases.COLUMNS))
    kind = rng.choice(["unary", "literal", "column", "aggregate"])
    if kind == "unary":
        return rng.choice(cases.UNARY)(col(name))
    if kind == "aggregate":
        # Polars' own mean of the extremes of 64 bits is mostly rounding error.
        expr = rng.choice(cases.AGGREGATES)(col(name.replace("i64", "small")))
        return expr.over("u8") if rng.random() < 0.5 else expr
    other = rng.choice([name, name, rng.choice(list(cases.COLUMNS))])
    right = cases.literal_for(rng, other) if kind == "literal" else col(other)
    return rng.choice(cases.BINARY)(col(name), right)


def test_random_expressions(engine):
    taken = 0
    for seed in seeds(engine.context, 100):
        rng = random.Random(seed)
        frame = cases.random_frame(rng, 50).lazy()
        for _ in range(8):
            try:
                assert_same(frame.select(random_expression(rng).alias("x")), engine, seed)
                taken += 1
            except vc.UnsupportedError:
                pass
    assert taken > 4 * len(seeds(engine.context, 100))


def test_random_queries(engine):
    for seed in seeds(engine.context, 60):
        source = engine.pin if seed % 2 else pl.DataFrame.lazy
        assert_same(cases.random_query(random.Random(seed), source), engine, seed)


@pytest.mark.parametrize(
    "build",
    [
        lambda f: f.select(pl.len()),
        lambda f: f.select(col("n").sum(), one=1),
        lambda f: f.filter(col("n") > 9).select("n", total=col("price").sum()),
        lambda f: f.rename({"n": "*", "shop": "^.*$"}).sort(pl.nth(2), descending=True),
        lambda f: f.join(f, how="cross", maintain_order="left_right").tail(5),
        lambda f: f.join_where(f.select(m=col("n").mean().cast(int)), col("n") > col("m")).sort(
            "n"
        ),
        lambda f: f.join_where(f, col("shop") == col("shop_right"), col("n") < col("n_right")),
        lambda f: f.join(f, "shop", "right", maintain_order="right_left", suffix="2"),
        lambda f: f.join(f, left_on=col("n") + 1, right_on="n", maintain_order="left"),
        lambda f: f.with_row_index("row", 7).top_k(2, by="price").sort("row"),
        lambda f: f.group_by(odd=col("n") % 2, maintain_order=True).agg(
            spread=(col("n") - col("n").mean()).max(), wrapped=(col("n") + (2**63 - 4)).sum()
        ),
    ],
)
def test_shapes_of_plans(engine, sales, build):
    assert_frame_equal(build(sales.lazy()).collect(engine=engine), build(sales.lazy()).collect())
    assert_frame_equal(
        build(engine.pin(sales)).collect(engine=engine), build(sales.lazy()).collect()
    )


def test_errors_are_those_of_polars(ctx, sales):
    numbers = pl.LazyFrame({"k": [1, 1, 300]})
    narrowed = numbers.with_columns(small=col("k").cast(pl.Int8)).join(
        sales.lazy(), left_on="k", right_on="n"
    )
    divided = sales.lazy().select(col("n").cast(pl.Decimal(9, 2)) / 0)
    for fallback in ("raise", "warn"):
        engine = vc.Engine(ctx, fallback=fallback)
        with pytest.raises(pl.exceptions.InvalidOperationError, match="300"):
            narrowed.collect(engine=engine)
        with pytest.raises(pl.exceptions.ComputeError, match="division by zero"):
            divided.collect(engine=engine)
        with pytest.raises(pl.exceptions.ColumnNotFoundError):
            numbers.select("x").collect(engine=engine)
    with pytest.raises(pl.exceptions.ComputeError, match="validation"):
        numbers.join(numbers, "k", validate="1:1").collect(engine=vc.Engine(ctx, fallback="silent"))


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_a_literal_keeps_its_nanoseconds(engine, tmp_path, zone):
    dtype = pl.Datetime("ns", zone)
    moments = pl.DataFrame({"t": pl.Series([-1001, -1, 0, 1, 999, 1000, 1001]).cast(dtype)})
    moments.write_parquet(tmp_path / "t.parquet")
    limits = [pl.lit(units, pl.Int64).cast(dtype) for units in (-1, 1, 1000)]
    for source in moments.lazy(), pl.scan_parquet(tmp_path / "t.parquet"):
        for limit in [*limits, moments["t"][2]]:
            assert_same(source.filter(col("t") <= limit), engine)
    both = moments.lazy().filter(col("t").is_between(limits[1], pl.lit(999, pl.Int64).cast(dtype)))
    assert both.collect(engine=vc.Engine(engine.context, fallback="silent")).height == 2


def test_what_we_lack_stays_with_polars_and_the_rest_does_not(ctx, sales):
    totals = sales.lazy().group_by("shop", maintain_order=True).agg(col("price").sum())
    query = totals.with_columns(col("price").rank()).with_columns(col("price").shift())
    with (
        pytest.warns(vc.FallbackWarning, match="the function rank") as caught,
        ctx.timer() as timer,
    ):
        assert_frame_equal(query.collect(engine=vc.Engine(ctx)), query.collect())
    assert [each.filename for each in caught] == [__file__]
    assert timer.seconds > 0
    lines = vc.Engine(ctx).explain(query).splitlines()
    assert "on Polars" in lines[0]
    assert f"GroupBy on {ctx.device}" in lines[-2]
    with pytest.raises(vc.UnsupportedError, match="the function rank"):
        query.collect(engine=vc.Engine(ctx, fallback="raise"))
    with warnings.catch_warnings(action="error"):
        query.collect(engine=vc.Engine(ctx, fallback="silent"))
    with pytest.raises(vc.InvalidArgumentError, match="fallback must be"):
        vc.Engine(ctx, fallback="ignore")


def test_a_query_that_runs_out_of_memory_on_the_cpu_goes_to_polars():
    engine = vc.Engine(vc.Context("cpu", memory_limit=1 << 16))
    ordered = pl.LazyFrame({"x": range(100_000)}).sort("x", descending=True)
    for query in ordered, ordered.select(col("x").rank()):
        with pytest.warns(vc.FallbackWarning, match="out of") as caught:
            assert_frame_equal(query.collect(engine=engine), query.collect())
        assert len(caught) == 1


def test_an_unknown_version_of_the_plan_is_not_read(ctx, sales, monkeypatch):
    engine = vc.Engine(ctx)
    monkeypatch.setattr("vulkan_columnar._polars.plan.KNOWN_VERSION", 0)
    with pytest.warns(vc.FallbackWarning, match="version"):
        assert sales.lazy().select(col("n").sum()).collect(engine=engine).item() == 6


def test_without_a_context_small_work_stays_with_polars(sales):
    engine = vc.Engine(fallback="raise")
    query = sales.lazy().sort("n").select(col("n").rank())
    assert query.collect(engine=engine).height == 4
    assert "Too small to gain" in engine.explain(query)
    large = pl.LazyFrame({"k": pl.int_range(10**6, eager=True) % 2}).group_by("k").len()
    assert "Polars" not in engine.explain(large)
    assert large.collect(engine=engine)["len"].to_list() == [500_000] * 2


def test_only_used_columns_are_uploaded_and_pinned_ones_only_once(engine, sales, monkeypatch):
    uploads, column = [], vc.Context.column
    monkeypatch.setattr(
        vc.Context, "column", lambda *given: uploads.append(given) or column(*given)
    )
    wide = sales.with_columns(lists=pl.concat_list("n"))
    assert wide.lazy().filter(shop="a").select(col("n").sum()).collect(engine=engine).item() == 2
    assert len(uploads) == 2
    pinned = engine.pin(wide)
    wide[0, "n"] = 100
    assert pinned.filter(shop="a").select(col("n").sum()).collect(engine=engine).item() == 2
    assert len(uploads) == 5
    assert pinned.filter(shop="a").select("lists").head(1).collect().to_dicts() == [{"lists": [0]}]
    with pytest.raises(vc.UnsupportedError, match="another context"):
        pinned.select("n").collect(engine=vc.Engine(vc.Context("cpu"), fallback="raise"))


def test_scans(engine, sales, tmp_path):
    for name in ("a[1].parquet", "b.parquet"):
        sales.write_parquet(tmp_path / name, row_group_size=2)
    (csv := tmp_path / "c.csv").write_text("junk\nshop;price;n\n#no\n'a;b';1,5;007\n-;2;1\n")
    options = {"separator": ";", "quote_char": "'", "skip_rows": 1, "comment_prefix": "#"}
    options |= {"null_values": "-", "decimal_comma": True, "schema_overrides": {"n": pl.Int8}}
    for scan in (
        pl.scan_parquet(tmp_path / "*.parquet", row_index_name="row", row_index_offset=3),
        pl.scan_parquet(tmp_path / "b.parquet", n_rows=3),
        pl.scan_csv(csv, **options),
    ):
        for query in (
            scan.filter(col("n") > 0, col("price").is_not_null()).drop("n"),
            scan.slice(1, 5).filter(col("n") != 2),
            scan.filter(col("n") > 0).select(pl.len()),
        ):
            assert_frame_equal(query.collect(engine=engine), query.collect())
    with pytest.raises(vc.UnsupportedError, match="include_file_paths"):
        pl.scan_csv(csv, include_file_paths="path", **options).collect(engine=engine)


def test_other_ways_to_run_a_query(engine, sales, tmp_path):
    query = sales.lazy().sort("n", descending=True)
    expected = query.collect()
    for kind in ("parquet", "ipc", "csv", "ndjson"):
        with engine.context.timer() as timer:
            getattr(query, f"sink_{kind}")(tmp_path / kind, engine=engine)
        assert_frame_equal(getattr(pl, f"read_{kind}")(tmp_path / kind), expected)
        assert timer.seconds > 0
    both = pl.collect_all([query, query.head(1)], engine=engine)
    assert [frame.height for frame in both] == [4, 1]
    assert_frame_equal(pl.concat(query.collect_batches(chunk_size=3, engine=engine)), expected)

    async def in_the_background():
        return await query.collect_async(engine=vc.Engine(engine.context))

    with pytest.warns(vc.FallbackWarning, match="collect_async"):
        assert_frame_equal(asyncio.run(in_the_background()), expected)
    with pytest.warns(vc.FallbackWarning, match="Sink"):
        query.sink_ipc(tmp_path / "lazy", lazy=True).collect(engine=vc.Engine(engine.context))
    assert_frame_equal(pl.read_ipc(tmp_path / "lazy"), expected)


@pytest.mark.parametrize("name", QUERIES)
def test_tpch(ctx, tpch, name):
    frames = {table: pl.from_arrow(rows).lazy() for table, rows in tpch.tables.items()}
    query = QUERIES[name](SimpleNamespace(**frames, **tpch.parameters))
    result = query.collect(engine=vc.Engine(ctx, fallback="raise"))
    assert_frame_equal(result, query.collect(), rel_tol=1e-9)
