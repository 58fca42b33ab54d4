"""How group-bys, joins and their kin are spelled, named and refused."""

import numpy as np
import pyarrow as pa
import pytest
import vulkan_columnar as vc
from vulkan_columnar import col


@pytest.fixture
def sales(ctx):
    return ctx.from_arrow(pa.table({"shop": [2, 1, 2, None], "qty": [5, 3, 1, 7]}))


@pytest.fixture
def shops(ctx):
    return ctx.from_arrow(pa.table({"shop": [1, 2, 3], "qty": [30, 20, 10]}))


def test_group_by(sales):
    groups = sales.group_by("shop", maintain_order=True)
    assert groups.agg(col("qty").sum(), vc.len(), most=col("qty").max()).collect().to_dict() == {
        "shop": [2, 1, None],
        "qty": [6, 3, 7],
        "len": [2, 1, 1],
        "most": [5, 3, 7],
    }
    assert groups.len("rows").columns == ["shop", "rows"]
    for name in ("sum", "min", "max", "mean", "median", "first", "last", "n_unique"):
        assert (
            getattr(groups, name)().explain() == groups.agg(getattr(col("qty"), name)()).explain()
        )
    assert groups.quantile(0.5, "lower").collect()["qty"].to_list() == [1, 3, 7]
    by_size = sales.group_by(large=col("qty") > 4).head(1).collect()
    assert by_size.to_dict() == {"large": [True, False], "shop": [2, 1], "qty": [5, 3]}


def test_columns_have_the_new_aggregates(sales):
    qty = sales["qty"]
    assert (qty.var(), qty.var(ddof=0), qty.var(ddof=4)) == (20 / 3, 5, None)
    assert (qty.std(ddof=0) ** 2, qty.median(), qty.quantile(0.5)) == pytest.approx((5, 4, 5))
    assert (sales["shop"].n_unique(), qty.cum_sum().to_list()) == (3, [5, 8, 9, 16])
    assert (qty.top_k(2).to_list(), qty.bottom_k(1).to_list()) == ([7, 5], [1])
    assert sales["shop"].unique(maintain_order=True).to_list() == [2, 1, None]
    assert vc.concat([qty, sales["shop"]]).to_list() == [5, 3, 1, 7, 2, 1, 2, None]
    assert sales.select(vc.corr("qty", -col("qty"))).collect().item() == pytest.approx(-1)
    top = sales.top_k(2, by=["shop", "qty"], reverse=[False, True])
    assert top.collect()["qty"].to_list() == [1, 5]


def test_join_names(sales, shops):
    assert sales.join(shops, "shop").columns == ["shop", "qty", "qty_right"]
    assert sales.join(shops, "shop", "right", suffix="2").columns == ["qty", "shop", "qty2"]
    assert sales.join(shops, how="cross").columns == ["shop", "qty", "shop_right", "qty_right"]
    computed = sales.join(shops, left_on=col("shop") + 1, right_on="shop", maintain_order="left")
    assert computed.collect()["shop_right"].to_list() == [3, 2, 3]
    # A name that the result would not show cannot clash.
    taken = sales.with_columns(shop_right=1)
    assert taken.join(shops, "shop").columns == ["shop", "qty", "shop_right", "qty_right"]
    with pytest.raises(vc.InvalidArgumentError, match="shop_right"):
        taken.join(shops, "shop", "full")


def test_a_table_joins_itself(sales):
    totals = sales.group_by("shop").agg(total=col("qty").sum())
    shares = sales.join(totals, "shop", "left", maintain_order="left").collect()
    assert shares["total"].to_list() == [6, 3, 6, None]


@pytest.mark.parametrize(
    ("build", "error", "cause"),
    [
        (lambda t: t.group_by(), vc.InvalidArgumentError, "at least one key"),
        (lambda t: t.group_by("shp"), vc.UnknownColumnError, "shp"),
        (lambda t: t.group_by("shop").agg("qty"), vc.InvalidArgumentError, "for each group"),
        (lambda t: t.group_by("shop").agg(col("shop").max()), vc.InvalidArgumentError, "shop"),
        (
            lambda t: t.group_by("shop").agg(col("qty").cum_sum().max()),
            vc.UnsupportedError,
            "within groups",
        ),
        (lambda t: t.select(col("qty").quantile(1.5)), vc.InvalidArgumentError, "from 0 to 1"),
        (lambda t: t.select(col("qty").cast("date32").median()), vc.TypeMismatchError, "date32"),
        (lambda t: t.unique(keep="some"), vc.InvalidArgumentError, "keep"),
        (lambda t: t.unique([]), vc.InvalidArgumentError, "at least one"),
        (lambda t: t.join(t), vc.InvalidArgumentError, "at least one key"),
        (lambda t: t.join(t, "shop", "outer"), vc.InvalidArgumentError, "how"),
        (lambda t: t.join(t, "shop", "cross"), vc.InvalidArgumentError, "takes no keys"),
        (lambda t: t.join(t, left_on="shop"), vc.LengthMismatchError, "0 right keys"),
        (
            lambda t: t.join(t, left_on="shop", right_on=col("qty") > 1),
            vc.TypeMismatchError,
            "cannot join",
        ),
        (lambda t: t.join(t, "shop", condition="qty"), vc.TypeMismatchError, "needs booleans"),
        (lambda t: t.join(t, col("qty").max()), vc.UnsupportedError, "no aggregates"),
        (lambda t: t.join(t["qty"], "qty"), vc.TypeMismatchError, "not Column"),
        (lambda t: vc.concat([t, t.select("qty", "shop")]), vc.TypeMismatchError, "'qty'"),
        (lambda t: vc.concat([t, t.select("shop")]), vc.LengthMismatchError, "1 columns"),
        (lambda t: vc.concat([]), vc.InvalidArgumentError, "at least one"),
    ],
)
def test_refusals(sales, build, error, cause):
    with pytest.raises(error, match=cause):
        build(sales)


def test_sizes_are_checked_before_anything_is_allocated(ctx):
    table = ctx.table({"x": pa.array(np.arange(2**20))})
    before = ctx.info().memory_in_use
    with pytest.raises(vc.OutOfMemoryError, match=f"{2**40} rows"):
        table.join(table, how="cross").collect()
    with pytest.raises(vc.UnsupportedError, match=f"{2**60} rows"):
        table.join(table, how="cross").join(table, how="cross", suffix="2").select(
            vc.len()
        ).collect()
    assert ctx.info().memory_in_use == before


def test_a_plan_that_doubles_at_each_step_is_refused_quickly(sales):
    def doubled():
        query = sales
        for _ in range(64):
            query = vc.concat([query, query])

    with pytest.raises(vc.UnsupportedError, match="in all"):
        doubled()
