"""TPC-H for this library. Arranging a query is the planner's job, so each follows its SQL.

Tables are joined in the order of FROM, on the equalities that link them to those before. The rest
of WHERE is one filter, in its order. EXISTS and IN are semi and anti joins after it, and a
correlated aggregate is a group-by and a join. `t` has the tables and parameters as attributes.
"""

from datetime import date

import vulkan_columnar as vc
from vulkan_columnar import col, when


def on(**keys: str) -> dict:
    """Arguments for a join on `left="right"` that keeps both columns, as SQL does."""
    return {"left_on": list(keys), "right_on": list(keys.values()), "coalesce": False}


def during(name: str, start: date, end: date) -> vc.Expr:
    return (col(name) >= start) & (col(name) < end)


def revenue() -> vc.Expr:
    return col("l_extendedprice") * (1 - col("l_discount"))


def aliased(table: vc.Query, alias: str) -> vc.Query:
    return table.select(col(name).alias(f"{alias}.{name}") for name in table.columns)


def q1(t):
    return (
        t.lineitem.filter(col("l_shipdate") <= date(1998, 9, 2))
        .group_by("l_returnflag", "l_linestatus")
        .agg(
            sum_qty=col("l_quantity").sum(),
            sum_base_price=col("l_extendedprice").sum(),
            sum_disc_price=revenue().sum(),
            sum_charge=(revenue() * (1 + col("l_tax"))).sum(),
            avg_qty=col("l_quantity").mean(),
            avg_price=col("l_extendedprice").mean(),
            avg_disc=col("l_discount").mean(),
            count_order=vc.len(),
        )
        .sort("l_returnflag", "l_linestatus")
    )


def q2(t):
    cheapest = (
        t.partsupp.join(t.supplier, **on(ps_suppkey="s_suppkey"))
        .join(t.nation, **on(s_nationkey="n_nationkey"))
        .join(t.region, **on(n_regionkey="r_regionkey"))
        .filter(col("r_name") == "EUROPE")
        .group_by(partkey="ps_partkey")
        .agg(min_cost=col("ps_supplycost").min())
    )
    return (
        t.part.join(t.supplier, how="cross")
        .join(t.partsupp, **on(p_partkey="ps_partkey", s_suppkey="ps_suppkey"))
        .join(t.nation, **on(s_nationkey="n_nationkey"))
        .join(t.region, **on(n_regionkey="r_regionkey"))
        .join(cheapest, **on(p_partkey="partkey"))
        .filter(
            col("p_size") == 15,
            col("p_type").str.like("%BRASS"),
            col("r_name") == "EUROPE",
            col("ps_supplycost") == col("min_cost"),
        )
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
    return (
        t.customer.join(t.orders, **on(c_custkey="o_custkey"))
        .join(t.lineitem, **on(o_orderkey="l_orderkey"))
        .filter(
            col("c_mktsegment") == "BUILDING",
            col("o_orderdate") < date(1995, 3, 15),
            col("l_shipdate") > date(1995, 3, 15),
        )
        .group_by("l_orderkey", "o_orderdate", "o_shippriority")
        .agg(revenue=revenue().sum())
        .select("l_orderkey", "revenue", "o_orderdate", "o_shippriority")
        .sort("revenue", "o_orderdate", descending=[True, False])
        .head(10)
    )


def q4(t):
    late = t.lineitem.filter(col("l_commitdate") < col("l_receiptdate"))
    return (
        t.orders.filter(during("o_orderdate", date(1993, 7, 1), date(1993, 10, 1)))
        .join(late, how="semi", left_on="o_orderkey", right_on="l_orderkey")
        .group_by("o_orderpriority")
        .agg(order_count=vc.len())
        .sort("o_orderpriority")
    )


def q5(t):
    return (
        t.customer.join(t.orders, **on(c_custkey="o_custkey"))
        .join(t.lineitem, **on(o_orderkey="l_orderkey"))
        .join(t.supplier, **on(l_suppkey="s_suppkey", c_nationkey="s_nationkey"))
        .join(t.nation, **on(s_nationkey="n_nationkey"))
        .join(t.region, **on(n_regionkey="r_regionkey"))
        .filter(col("r_name") == "ASIA", during("o_orderdate", date(1994, 1, 1), date(1995, 1, 1)))
        .group_by("n_name")
        .agg(revenue=revenue().sum())
        .sort("revenue", descending=True)
    )


def q6(t):
    return t.lineitem.filter(
        during("l_shipdate", date(1994, 1, 1), date(1995, 1, 1)),
        col("l_discount").is_between(0.05, 0.07),
        col("l_quantity") < 24,
    ).select(revenue=(col("l_extendedprice") * col("l_discount")).sum())


def q7(t):
    seller, buyer = col("n1.n_name"), col("n2.n_name")
    return (
        t.supplier.join(t.lineitem, **on(s_suppkey="l_suppkey"))
        .join(t.orders, **on(l_orderkey="o_orderkey"))
        .join(t.customer, **on(o_custkey="c_custkey"))
        .join(aliased(t.nation, "n1"), **on(s_nationkey="n1.n_nationkey"))
        .join(aliased(t.nation, "n2"), **on(c_nationkey="n2.n_nationkey"))
        .filter(
            ((seller == "FRANCE") & (buyer == "GERMANY"))
            | ((seller == "GERMANY") & (buyer == "FRANCE")),
            col("l_shipdate").is_between(date(1995, 1, 1), date(1996, 12, 31)),
        )
        .group_by(supp_nation=seller, cust_nation=buyer, l_year=col("l_shipdate").dt.year())
        .agg(revenue=revenue().sum())
        .sort("supp_nation", "cust_nation", "l_year")
    )


def q8(t):
    from_brazil = when(col("n2.n_name") == "BRAZIL").then(revenue()).otherwise(0)
    return (
        t.part.join(t.supplier, how="cross")
        .join(t.lineitem, **on(p_partkey="l_partkey", s_suppkey="l_suppkey"))
        .join(t.orders, **on(l_orderkey="o_orderkey"))
        .join(t.customer, **on(o_custkey="c_custkey"))
        .join(aliased(t.nation, "n1"), **on(c_nationkey="n1.n_nationkey"))
        .join(aliased(t.nation, "n2"), **on(s_nationkey="n2.n_nationkey"))
        .join(t.region, **on(**{"n1.n_regionkey": "r_regionkey"}))
        .filter(
            col("r_name") == "AMERICA",
            col("o_orderdate").is_between(date(1995, 1, 1), date(1996, 12, 31)),
            col("p_type") == "ECONOMY ANODIZED STEEL",
        )
        .group_by(o_year=col("o_orderdate").dt.year())
        .agg(mkt_share=from_brazil.sum() / revenue().sum())
        .sort("o_year")
    )


def q9(t):
    return (
        t.part.join(t.supplier, how="cross")
        .join(t.lineitem, **on(s_suppkey="l_suppkey", p_partkey="l_partkey"))
        .join(t.partsupp, **on(l_suppkey="ps_suppkey", l_partkey="ps_partkey"))
        .join(t.orders, **on(l_orderkey="o_orderkey"))
        .join(t.nation, **on(s_nationkey="n_nationkey"))
        .filter(col("p_name").str.like("%green%"))
        .group_by(nation="n_name", o_year=col("o_orderdate").dt.year())
        .agg(sum_profit=(revenue() - col("ps_supplycost") * col("l_quantity")).sum())
        .sort("nation", "o_year", descending=[False, True])
    )


def q10(t):
    return (
        t.customer.join(t.orders, **on(c_custkey="o_custkey"))
        .join(t.lineitem, **on(o_orderkey="l_orderkey"))
        .join(t.nation, **on(c_nationkey="n_nationkey"))
        .filter(
            during("o_orderdate", date(1993, 10, 1), date(1994, 1, 1)), col("l_returnflag") == "R"
        )
        .group_by("c_custkey", "c_name", "c_acctbal", "c_phone", "n_name", "c_address", "c_comment")
        .agg(revenue=revenue().sum())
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
        .head(20)
    )


def q11(t):
    stock = (
        t.partsupp.join(t.supplier, **on(ps_suppkey="s_suppkey"))
        .join(t.nation, **on(s_nationkey="n_nationkey"))
        .filter(col("n_name") == "GERMANY")
    )
    value = (col("ps_supplycost") * col("ps_availqty")).sum()
    return (
        stock.group_by("ps_partkey")
        .agg(value=value)
        .join(stock.select(threshold=value * t.q11_fraction), how="cross")
        .filter(col("value") > col("threshold"))
        .select("ps_partkey", "value")
        .sort("value", descending=True)
    )


def q12(t):
    priority = col("o_orderpriority")
    is_high = (priority == "1-URGENT") | (priority == "2-HIGH")
    is_low = (priority != "1-URGENT") & (priority != "2-HIGH")
    return (
        t.orders.join(t.lineitem, **on(o_orderkey="l_orderkey"))
        .filter(
            col("l_shipmode").is_in(["MAIL", "SHIP"]),
            col("l_commitdate") < col("l_receiptdate"),
            col("l_shipdate") < col("l_commitdate"),
            during("l_receiptdate", date(1994, 1, 1), date(1995, 1, 1)),
        )
        .group_by("l_shipmode")
        .agg(
            high_line_count=when(is_high).then(1).otherwise(0).sum(),
            low_line_count=when(is_low).then(1).otherwise(0).sum(),
        )
        .sort("l_shipmode")
    )


def q13(t):
    is_ordinary = ~col("o_comment").str.like("%special%requests%")
    return (
        t.customer.join(t.orders, how="left", **on(c_custkey="o_custkey"), condition=is_ordinary)
        .group_by("c_custkey")
        .agg(c_count=col("o_orderkey").count())
        .group_by("c_count")
        .agg(custdist=vc.len())
        .sort("custdist", "c_count", descending=True)
    )


def q14(t):
    promoted = when(col("p_type").str.like("PROMO%")).then(revenue()).otherwise(0)
    return (
        t.lineitem.join(t.part, **on(l_partkey="p_partkey"))
        .filter(during("l_shipdate", date(1995, 9, 1), date(1995, 10, 1)))
        .select(promo_revenue=100 * promoted.sum() / revenue().sum())
    )


def q15(t):
    totals = (
        t.lineitem.filter(during("l_shipdate", date(1996, 1, 1), date(1996, 4, 1)))
        .group_by(supplier_no="l_suppkey")
        .agg(total_revenue=revenue().sum())
    )
    return (
        t.supplier.join(totals, **on(s_suppkey="supplier_no"))
        .join(totals.select(largest=col("total_revenue").max()), how="cross")
        .filter(col("total_revenue") == col("largest"))
        .select("s_suppkey", "s_name", "s_address", "s_phone", "total_revenue")
        .sort("s_suppkey")
    )


def q16(t):
    criticised = t.supplier.filter(col("s_comment").str.like("%Customer%Complaints%"))
    return (
        t.partsupp.join(t.part, **on(ps_partkey="p_partkey"))
        .filter(
            col("p_brand") != "Brand#45",
            ~col("p_type").str.like("MEDIUM POLISHED%"),
            col("p_size").is_in([49, 14, 23, 45, 19, 3, 36, 9]),
        )
        .join(criticised, how="anti", left_on="ps_suppkey", right_on="s_suppkey")
        .group_by("p_brand", "p_type", "p_size")
        .agg(supplier_cnt=col("ps_suppkey").n_unique())
        .sort("supplier_cnt", "p_brand", "p_type", "p_size", descending=[True, False, False, False])
    )


def q17(t):
    small = t.lineitem.group_by(partkey="l_partkey").agg(threshold=0.2 * col("l_quantity").mean())
    return (
        t.lineitem.join(t.part, **on(l_partkey="p_partkey"))
        .join(small, **on(p_partkey="partkey"))
        .filter(
            col("p_brand") == "Brand#23",
            col("p_container") == "MED BOX",
            col("l_quantity") < col("threshold"),
        )
        .select(avg_yearly=col("l_extendedprice").sum() / 7.0)
    )


def q18(t):
    large = (
        t.lineitem.group_by("l_orderkey")
        .agg(total=col("l_quantity").sum())
        .filter(col("total") > 300)
    )
    return (
        t.customer.join(t.orders, **on(c_custkey="o_custkey"))
        .join(t.lineitem, **on(o_orderkey="l_orderkey"))
        .join(large, how="semi", left_on="o_orderkey", right_on="l_orderkey")
        .group_by("c_name", "c_custkey", "o_orderkey", "o_orderdate", "o_totalprice")
        .agg(quantity=col("l_quantity").sum())
        .sort("o_totalprice", "o_orderdate", descending=[True, False])
        .head(100)
    )


def q19(t):
    def branch(brand: int, containers: list[str], quantity: int, size: int) -> vc.Expr:
        return (
            (col("p_brand") == f"Brand#{brand}")
            & col("p_container").is_in(containers)
            & col("l_quantity").is_between(quantity, quantity + 10)
            & col("p_size").is_between(1, size)
            & col("l_shipmode").is_in(["AIR", "AIR REG"])
            & (col("l_shipinstruct") == "DELIVER IN PERSON")
        )

    # The SQL repeats the join's equality in each branch.
    return (
        t.lineitem.join(t.part, **on(l_partkey="p_partkey"))
        .filter(
            branch(12, ["SM CASE", "SM BOX", "SM PACK", "SM PKG"], 1, 5)
            | branch(23, ["MED BAG", "MED BOX", "MED PKG", "MED PACK"], 10, 10)
            | branch(34, ["LG CASE", "LG BOX", "LG PACK", "LG PKG"], 20, 15)
        )
        .select(revenue=revenue().sum())
    )


def q20(t):
    forest = t.part.filter(col("p_name").str.like("forest%"))
    shipped = (
        t.lineitem.filter(during("l_shipdate", date(1994, 1, 1), date(1995, 1, 1)))
        .group_by("l_partkey", "l_suppkey")
        .agg(half=0.5 * col("l_quantity").sum())
    )
    surplus = (
        t.partsupp.join(shipped, **on(ps_partkey="l_partkey", ps_suppkey="l_suppkey"))
        .filter(col("ps_availqty") > col("half"))
        .join(forest, how="semi", left_on="ps_partkey", right_on="p_partkey")
    )
    return (
        t.supplier.join(t.nation, **on(s_nationkey="n_nationkey"))
        .filter(col("n_name") == "CANADA")
        .join(surplus, how="semi", left_on="s_suppkey", right_on="ps_suppkey")
        .select("s_name", "s_address")
        .sort("s_name")
    )


def q21(t):
    is_late = col("l_receiptdate") > col("l_commitdate")
    is_from_another = col("l_suppkey_right") != col("l_suppkey")
    return (
        t.supplier.join(t.lineitem, **on(s_suppkey="l_suppkey"))
        .join(t.orders, **on(l_orderkey="o_orderkey"))
        .join(t.nation, **on(s_nationkey="n_nationkey"))
        .filter(col("o_orderstatus") == "F", is_late, col("n_name") == "SAUDI ARABIA")
        .join(t.lineitem, "l_orderkey", "semi", condition=is_from_another)
        .join(t.lineitem.filter(is_late), "l_orderkey", "anti", condition=is_from_another)
        .group_by("s_name")
        .agg(numwait=vc.len())
        .sort("numwait", "s_name", descending=[True, False])
        .head(100)
    )


def q22(t):
    code, balance = col("c_phone").str.slice(0, 2), col("c_acctbal")
    is_listed = code.is_in(["13", "31", "23", "29", "30", "18", "17"])
    average = t.customer.filter(balance > 0, is_listed).select(average=balance.mean())
    return (
        t.customer.join(average, how="cross")
        .filter(is_listed, balance > col("average"))
        .join(t.orders, how="anti", left_on="c_custkey", right_on="o_custkey")
        .group_by(cntrycode=code)
        .agg(numcust=vc.len(), totacctbal=balance.sum())
        .sort("cntrycode")
    )


QUERIES = {f"q{number}": globals()[f"q{number}"] for number in range(1, 23)}
