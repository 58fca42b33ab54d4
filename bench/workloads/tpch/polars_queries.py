"""TPC-H for Polars, arranged by hand: filters first, and the most selective joins before the rest.

`t` has the lazy frames and parameters as attributes.
"""

from datetime import date

import polars as pl
from polars import col, when

REVENUE = col("l_extendedprice") * (1 - col("l_discount"))


def on(**keys: str) -> dict:
    return {"left_on": list(keys), "right_on": list(keys.values())}


def during(name: str, start: date, end: date) -> pl.Expr:
    return col(name).is_between(start, end, closed="left")


def real(amount: pl.Expr) -> pl.Expr:
    """Polars rounds a product or quotient of decimals to their scale."""
    return amount.cast(pl.Float64)


def nations_in(t, region: str) -> pl.LazyFrame:
    return t.nation.join(
        t.region.filter(r_name=region), how="semi", **on(n_regionkey="r_regionkey")
    )


def suppliers_in(t, nation: str) -> pl.LazyFrame:
    return t.supplier.join(
        t.nation.filter(n_name=nation), how="semi", **on(s_nationkey="n_nationkey")
    )


def q1(t):
    return (
        t.lineitem.filter(col("l_shipdate") <= date(1998, 9, 2))
        .group_by("l_returnflag", "l_linestatus")
        .agg(
            sum_qty=col("l_quantity").sum(),
            sum_base_price=col("l_extendedprice").sum(),
            sum_disc_price=REVENUE.sum(),
            sum_charge=(REVENUE * (1 + col("l_tax"))).sum(),
            avg_qty=col("l_quantity").mean(),
            avg_price=col("l_extendedprice").mean(),
            avg_disc=col("l_discount").mean(),
            count_order=pl.len(),
        )
        .sort("l_returnflag", "l_linestatus")
    )


def q2(t):
    parts = t.part.filter(col("p_size") == 15, col("p_type").str.ends_with("BRASS"))
    suppliers = t.supplier.join(nations_in(t, "EUROPE"), **on(s_nationkey="n_nationkey"))
    return (
        parts.join(t.partsupp, **on(p_partkey="ps_partkey"))
        .join(suppliers, **on(ps_suppkey="s_suppkey"))
        .filter(col("ps_supplycost") == col("ps_supplycost").min().over("p_partkey"))
        .select(
            "s_acctbal",
            "s_name",
            "n_name",
            "p_partkey",
            "p_mfgr",
            "s_address",
            "s_phone",
            "s_comment",
        )
        .sort("s_acctbal", "n_name", "s_name", "p_partkey", descending=[True, False, False, False])
        .head(100)
    )


def q3(t):
    orders = t.orders.filter(col("o_orderdate") < date(1995, 3, 15)).join(
        t.customer.filter(c_mktsegment="BUILDING"), how="semi", **on(o_custkey="c_custkey")
    )
    return (
        t.lineitem.filter(col("l_shipdate") > date(1995, 3, 15))
        .join(orders, **on(l_orderkey="o_orderkey"))
        .group_by("l_orderkey", "o_orderdate", "o_shippriority")
        .agg(revenue=REVENUE.sum())
        .select("l_orderkey", "revenue", "o_orderdate", "o_shippriority")
        .sort("revenue", "o_orderdate", descending=[True, False])
        .head(10)
    )


def q4(t):
    orders = t.orders.filter(during("o_orderdate", date(1993, 7, 1), date(1993, 10, 1)))
    return (
        t.lineitem.filter(col("l_commitdate") < col("l_receiptdate"))
        .join(orders, **on(l_orderkey="o_orderkey"))
        .unique(["l_orderkey", "o_orderpriority"])
        .group_by("o_orderpriority")
        .agg(order_count=pl.len())
        .sort("o_orderpriority")
    )


def q5(t):
    customers = t.customer.join(nations_in(t, "ASIA"), **on(c_nationkey="n_nationkey"))
    orders = t.orders.filter(during("o_orderdate", date(1994, 1, 1), date(1995, 1, 1)))
    return (
        t.lineitem.join(
            orders.join(customers, **on(o_custkey="c_custkey")), **on(l_orderkey="o_orderkey")
        )
        .join(t.supplier, **on(l_suppkey="s_suppkey", c_nationkey="s_nationkey"))
        .group_by("n_name")
        .agg(revenue=REVENUE.sum())
        .sort("revenue", descending=True)
    )


def q6(t):
    money = t.lineitem.collect_schema()["l_discount"]
    return t.lineitem.filter(
        during("l_shipdate", date(1994, 1, 1), date(1995, 1, 1)),
        col("l_discount").is_between(pl.lit(0.05).cast(money), pl.lit(0.07).cast(money)),
        col("l_quantity") < 24,
    ).select(revenue=(col("l_extendedprice") * col("l_discount")).sum())


def q7(t):
    nations = t.nation.filter(col("n_name").is_in(["FRANCE", "GERMANY"]))
    suppliers = t.supplier.join(nations, **on(s_nationkey="n_nationkey"))
    customers = t.customer.join(nations, **on(c_nationkey="n_nationkey"))
    return (
        t.lineitem.filter(during("l_shipdate", date(1995, 1, 1), date(1997, 1, 1)))
        .join(suppliers, **on(l_suppkey="s_suppkey"))
        .join(t.orders.join(customers, **on(o_custkey="c_custkey")), **on(l_orderkey="o_orderkey"))
        .filter(col("s_nationkey") != col("c_nationkey"))
        .group_by(
            supp_nation="n_name", cust_nation="n_name_right", l_year=col("l_shipdate").dt.year()
        )
        .agg(revenue=REVENUE.sum())
        .sort("supp_nation", "cust_nation", "l_year")
    )


def q8(t):
    parts = t.part.filter(p_type="ECONOMY ANODIZED STEEL")
    orders = t.orders.filter(during("o_orderdate", date(1995, 1, 1), date(1997, 1, 1)))
    from_brazil = when(n_name="BRAZIL").then(REVENUE).otherwise(0)
    return (
        t.lineitem.join(parts, how="semi", **on(l_partkey="p_partkey"))
        .join(orders, **on(l_orderkey="o_orderkey"))
        .join(t.customer, **on(o_custkey="c_custkey"))
        .join(nations_in(t, "AMERICA"), how="semi", **on(c_nationkey="n_nationkey"))
        .join(t.supplier, **on(l_suppkey="s_suppkey"))
        .join(t.nation, **on(s_nationkey="n_nationkey"))
        .group_by(o_year=col("o_orderdate").dt.year())
        .agg(mkt_share=real(from_brazil.sum()) / real(REVENUE.sum()))
        .sort("o_year")
    )


def q9(t):
    parts = t.part.filter(col("p_name").str.contains("green", literal=True))
    offers = (
        t.partsupp.join(parts, how="semi", **on(ps_partkey="p_partkey"))
        .join(t.supplier, **on(ps_suppkey="s_suppkey"))
        .join(t.nation, **on(s_nationkey="n_nationkey"))
    )
    return (
        t.lineitem.join(offers, **on(l_partkey="ps_partkey", l_suppkey="ps_suppkey"))
        .join(t.orders, **on(l_orderkey="o_orderkey"))
        .group_by(nation="n_name", o_year=col("o_orderdate").dt.year())
        .agg(sum_profit=(REVENUE - col("ps_supplycost") * col("l_quantity")).sum())
        .sort("nation", "o_year", descending=[False, True])
    )


def q10(t):
    orders = t.orders.filter(during("o_orderdate", date(1993, 10, 1), date(1994, 1, 1)))
    losses = (
        t.lineitem.filter(l_returnflag="R")
        .join(orders, **on(l_orderkey="o_orderkey"))
        .group_by("o_custkey")
        .agg(revenue=REVENUE.sum())
        .top_k(20, by="revenue")
    )
    return (
        t.customer.join(losses, **on(c_custkey="o_custkey"))
        .join(t.nation, **on(c_nationkey="n_nationkey"))
        .select(
            "c_custkey",
            "c_name",
            "revenue",
            "c_acctbal",
            "n_name",
            "c_address",
            "c_phone",
            "c_comment",
        )
        .sort("revenue", descending=True)
    )


def q11(t):
    return (
        t.partsupp.join(suppliers_in(t, "GERMANY"), how="semi", **on(ps_suppkey="s_suppkey"))
        .group_by("ps_partkey")
        .agg(value=(col("ps_supplycost") * col("ps_availqty")).sum())
        .filter(real(col("value")) > real(col("value").sum()) * t.q11_fraction)
        .sort("value", descending=True)
    )


def q12(t):
    is_high = col("o_orderpriority").is_in(["1-URGENT", "2-HIGH"])
    return (
        t.lineitem.filter(
            during("l_receiptdate", date(1994, 1, 1), date(1995, 1, 1)),
            col("l_commitdate") < col("l_receiptdate"),
            col("l_shipdate") < col("l_commitdate"),
            col("l_shipmode").is_in(["MAIL", "SHIP"]),
        )
        .join(t.orders, **on(l_orderkey="o_orderkey"))
        .group_by("l_shipmode")
        .agg(high_line_count=is_high.sum(), low_line_count=(~is_high).sum())
        .sort("l_shipmode")
    )


def q13(t):
    counts = (
        t.orders.filter(~col("o_comment").str.contains("special.*requests"))
        .group_by("o_custkey")
        .len()
    )
    return (
        t.customer.join(counts, how="left", **on(c_custkey="o_custkey"))
        .group_by(c_count=col("len").fill_null(0))
        .agg(custdist=pl.len())
        .sort("custdist", "c_count", descending=True)
    )


def q14(t):
    promoted = when(col("p_type").str.starts_with("PROMO")).then(REVENUE).otherwise(0)
    return (
        t.lineitem.filter(during("l_shipdate", date(1995, 9, 1), date(1995, 10, 1)))
        .join(t.part, **on(l_partkey="p_partkey"))
        .select(promo_revenue=100 * real(promoted.sum()) / real(REVENUE.sum()))
    )


def q15(t):
    best = (
        t.lineitem.filter(during("l_shipdate", date(1996, 1, 1), date(1996, 4, 1)))
        .group_by("l_suppkey")
        .agg(total_revenue=REVENUE.sum())
        .filter(col("total_revenue") == col("total_revenue").max())
    )
    return (
        t.supplier.join(best, **on(s_suppkey="l_suppkey"))
        .select("s_suppkey", "s_name", "s_address", "s_phone", "total_revenue")
        .sort("s_suppkey")
    )


def q16(t):
    criticised = t.supplier.filter(col("s_comment").str.contains("Customer.*Complaints"))
    parts = t.part.filter(
        col("p_size").is_in([49, 14, 23, 45, 19, 3, 36, 9]),
        col("p_brand") != "Brand#45",
        ~col("p_type").str.starts_with("MEDIUM POLISHED"),
    )
    return (
        t.partsupp.join(parts, **on(ps_partkey="p_partkey"))
        .join(criticised, how="anti", **on(ps_suppkey="s_suppkey"))
        .group_by("p_brand", "p_type", "p_size")
        .agg(supplier_cnt=col("ps_suppkey").n_unique())
        .sort("supplier_cnt", "p_brand", "p_type", "p_size", descending=[True, False, False, False])
    )


def q17(t):
    parts = t.part.filter(p_brand="Brand#23", p_container="MED BOX")
    return (
        t.lineitem.join(parts, how="semi", **on(l_partkey="p_partkey"))
        .filter(real(col("l_quantity")) < 0.2 * col("l_quantity").mean().over("l_partkey"))
        .select(avg_yearly=real(col("l_extendedprice").sum()) / 7)
    )


def q18(t):
    large = (
        t.lineitem.group_by("l_orderkey")
        .agg(quantity=col("l_quantity").sum())
        .filter(col("quantity") > 300)
    )
    return (
        t.orders.join(large, **on(o_orderkey="l_orderkey"))
        .join(t.customer, **on(o_custkey="c_custkey"))
        .select(
            "c_name",
            col("o_custkey").alias("c_custkey"),
            "o_orderkey",
            "o_orderdate",
            "o_totalprice",
            "quantity",
        )
        .sort("o_totalprice", "o_orderdate", descending=[True, False])
        .head(100)
    )


def q19(t):
    def is_kind(brand: int, containers: list[str], size: int) -> pl.Expr:
        return (
            (col("p_brand") == f"Brand#{brand}")
            & col("p_container").is_in(containers)
            & col("p_size").is_between(1, size)
        )

    least = (
        when(is_kind(12, ["SM CASE", "SM BOX", "SM PACK", "SM PKG"], 5))
        .then(1)
        .when(is_kind(23, ["MED BAG", "MED BOX", "MED PKG", "MED PACK"], 10))
        .then(10)
        .when(is_kind(34, ["LG CASE", "LG BOX", "LG PACK", "LG PKG"], 15))
        .then(20)
    )
    return (
        t.lineitem.filter(
            col("l_shipmode").is_in(["AIR", "AIR REG"]), l_shipinstruct="DELIVER IN PERSON"
        )
        .join(t.part.select("p_partkey", least=least).drop_nulls(), **on(l_partkey="p_partkey"))
        .filter((col("l_quantity") - col("least")).is_between(0, 10))
        .select(revenue=REVENUE.sum())
    )


def q20(t):
    suppliers = suppliers_in(t, "CANADA")
    forest = t.part.filter(col("p_name").str.starts_with("forest"))
    offers = t.partsupp.join(forest, how="semi", **on(ps_partkey="p_partkey")).join(
        suppliers, how="semi", **on(ps_suppkey="s_suppkey")
    )
    surplus = (
        t.lineitem.filter(during("l_shipdate", date(1994, 1, 1), date(1995, 1, 1)))
        .join(offers, **on(l_partkey="ps_partkey", l_suppkey="ps_suppkey"))
        .group_by("l_partkey", "l_suppkey", "ps_availqty")
        .agg(shipped=col("l_quantity").sum())
        .filter(2 * col("ps_availqty") > col("shipped"))
    )
    return (
        suppliers.join(surplus, how="semi", **on(s_suppkey="l_suppkey"))
        .select("s_name", "s_address")
        .sort("s_name")
    )


def q21(t):
    is_late = col("l_receiptdate") > col("l_commitdate")
    suppliers = suppliers_in(t, "SAUDI ARABIA")
    waits = (
        t.lineitem.filter(is_late)
        .join(suppliers, how="semi", **on(l_suppkey="s_suppkey"))
        .join(t.orders.filter(o_orderstatus="F"), **on(l_orderkey="o_orderkey"))
        .group_by("l_orderkey", suspect="l_suppkey")
        .agg(lines=pl.len())
    )
    return (
        t.lineitem.join(waits, on="l_orderkey")
        .filter(col("l_suppkey") != col("suspect"))
        .group_by("l_orderkey", "suspect", "lines")
        .agg(is_another_late=is_late.max())
        .filter(~col("is_another_late"))
        .join(suppliers, **on(suspect="s_suppkey"))
        .group_by("s_name")
        .agg(numwait=col("lines").sum())
        .sort("numwait", "s_name", descending=[True, False])
        .head(100)
    )


def q22(t):
    balance = col("c_acctbal")
    return (
        t.customer.with_columns(cntrycode=col("c_phone").str.slice(0, 2))
        .filter(col("cntrycode").is_in(["13", "31", "23", "29", "30", "18", "17"]), balance > 0)
        .filter(real(balance) > balance.mean())
        .join(t.orders, how="anti", **on(c_custkey="o_custkey"))
        .group_by("cntrycode")
        .agg(numcust=pl.len(), totacctbal=balance.sum())
        .sort("cntrycode")
    )


QUERIES = {f"q{number}": globals()[f"q{number}"] for number in range(1, 23)}
