"""Queries over Spark's partitions give what Spark gives. One cluster serves each process."""

import datetime
import random
from decimal import Decimal

import pyarrow as pa
import pytest
import vulkan_columnar as vc
from pyspark import TaskContext
from pyspark.sql import functions as f
from workloads.comparison import assert_same_rows
from workloads.spark_cluster import cluster

COLUMNS = {
    "shop": [1, 2, 3, 9],
    "item": ["tea", "", "naïve"],
    "count.of": [1, 5, -2],
    "price": [Decimal("1.50"), Decimal("20.25")],
    "weight": [0.5, -1.25, float("nan")],
    "is_new": [True, False],
    "at": [datetime.datetime(2024, 1, day, tzinfo=datetime.UTC) for day in (1, 2)],
}


@pytest.fixture(scope="module")
def session():
    with cluster(has_gpus=vc.Context().device != "CPU") as session:
        yield session


@pytest.fixture(scope="module")
def sales(session):
    rng = random.Random(0)
    columns = {name: rng.choices([*values, None], k=3000) for name, values in COLUMNS.items()}
    # Some partitions are empty, and one has only the NaNs.
    return session.createDataFrame(pa.table(columns)).repartition(6, "weight").cache()


def assert_same(ours, theirs):
    assert ours.columns == theirs.columns
    theirs = theirs.to(ours.schema)
    assert_same_rows(ours.toArrow(), theirs.toArrow(), is_ordered=False)


def test_partial_aggregates_are_merged_after_a_broadcast_join(session, sales):
    shops = session.createDataFrame([(1, "north"), (2, "south"), (3, "north")], ["shop", "region"])

    def query(table, shops):
        kept = table.filter(vc.col("item") != "").join(shops, "shop", "left")
        return kept.with_columns(amount=vc.col("price") * vc.col("count.of"))

    rows = sales.filter(f.col("item") != "").join(shops, "shop", "left")
    rows = rows.withColumn("amount", f.col("price") * f.col("`count.of`"))
    aggs = {
        "total": ("sum", "amount", f.sum),
        "usual": ("mean", "count.of", f.avg),
        "heaviest": ("max", "weight", f.max),
        "lightest": ("min", "weight", f.min),
        "latest": ("max", "at", f.max),
        "priced": ("count", "price", f.count),
        "rows": ("len", "price", lambda _: f.count("*")),
        "any": ("any", "is_new", f.bool_or),
        "all": ("all", "is_new", f.bool_and),
    }
    ours = {name: each[:2] for name, each in aggs.items()}
    theirs = [merge(f"`{column}`").alias(name) for name, (_, column, merge) in aggs.items()]
    result = vc.spark.aggregate(
        sales, query, by=["region", "item"], aggs=ours, broadcast={"shops": shops}
    )
    assert_same(result, rows.groupBy("region", "item").agg(*theirs))
    nothing = vc.spark.aggregate(sales.limit(0), query, aggs=ours, broadcast={"shops": shops})
    assert_same(nothing, rows.limit(0).agg(*theirs))


def test_each_task_runs_on_the_device_that_it_was_given(sales):
    def query(table):
        task = TaskContext.get()
        gpus = task.resources().get("gpu") if task else None
        device = table.explain().splitlines()[0].removeprefix("on ")
        return table.select(vc.len(), device=vc.lit(device), is_given=gpus is not None)

    rows = vc.spark.map_partitions(sales, query).collect()
    device = vc.Context().device
    assert {(row.device, row.is_given) for row in rows} == {(device, device != "CPU")}
    assert sum(row.len for row in rows) == 3000


def test_mistakes_show_before_any_task_runs(sales):
    with pytest.raises(vc.UnknownColumnError, match="did you mean 'price'"):
        vc.spark.aggregate(sales, aggs={"total": ("sum", "prize")})
    with pytest.raises(vc.InvalidArgumentError, match="not 'median'"):
        vc.spark.aggregate(sales, aggs={"usual": ("median", "price")})
    with pytest.raises(vc.TypeMismatchError, match="not a Query"):
        vc.spark.map_partitions(sales, lambda table: None)
