"""Rewritten plans give what they would have as written, in fewer and smaller steps."""

import collections
import itertools
import operator
import random
import re
from functools import reduce

import numpy as np
import pyarrow as pa
import pytest
import vulkan_columnar as vc
from expected import seeds
from vulkan_columnar import col

NAN = float("nan")


def steps(query):
    """The rows into and out of each step."""
    found = re.findall(r"over (\d+) rows?, giving (\d+)", query.explain(analyze=True))
    return [(int(rows_in), int(rows_out)) for rows_in, rows_out in found]


def random_test(rng, names, depth=2):
    """An expression, and the same as a function of a row that gives whether it is true."""
    if depth and rng.random() < 0.5:
        parts = [random_test(rng, names, depth - 1) for _ in range(2)]
        join, holds = rng.choice([(operator.and_, all), (operator.or_, any)])
        return join(parts[0][0], parts[1][0]), lambda row: holds(test(row) for _, test in parts)
    compare, a = rng.choice([operator.eq, operator.eq, operator.lt, operator.ne]), rng.choice(names)
    b = rng.choice([*(name for name in names if name[0] == a[0]), "x" if a[0] == "s" else 1])

    def test(row):
        operands = row[a], row.get(b, b)
        return None not in operands and compare(*operands)

    return compare(col(a), col(b) if b in names else b), test


def test_reordered_joins_give_the_rows_of_nested_loops(ctx):
    choices = {"i": [0, 1, 2, None], "f": [0.0, -0.0, 1.0, NAN, None], "s": ["x", "y", "", None]}
    types = {"i": "int16", "f": "float64", "s": "string"}
    for seed in seeds(ctx, 300):
        rng = random.Random(seed)
        query, rows = None, [{}]
        for number in range(rng.randint(2, 4)):
            size = rng.choice([1, 5, 12])
            data = {
                f"{kind}{number}": pa.array(rng.choices(values, k=size), types[kind])
                for kind, values in choices.items()
            }
            data = pa.table(data | {f"id{number}": range(size)})
            rows = [row | other for row, other in itertools.product(rows, data.to_pylist())]
            table, kind = ctx.from_arrow(data), rng.choice("ifs")
            if query is None:
                query = table
            elif rng.random() < 0.4:
                query = query.join(table, how="cross")
            else:
                a, b = f"{kind}{rng.randrange(number)}", f"{kind}{number}"
                query = query.join(table, left_on=a, right_on=b, coalesce=False)
                rows = [
                    r for r in rows if r[a] is not None and (r[a] == r[b] or str(r[a]) == str(r[b]))
                ]
            if rng.random() < 0.7:
                expr, test = random_test(rng, [name for name in query.columns if name[1] != "d"])
                query, rows = query.filter(expr), list(filter(test, rows))
        ids = [name for name in query.columns if name.startswith("id")]
        result = query.select(ids).collect().to_dict()
        assert sorted(zip(*result.values(), strict=True)) == [
            tuple(map(row.get, ids)) for row in rows
        ], seed


def numbers(ctx, **columns):
    return ctx.from_arrow(pa.table(columns))


def test_cross_joins_and_a_filter_become_joins_on_keys(ctx):
    parts, shops = numbers(ctx, part=np.arange(3000)), numbers(ctx, shop=np.arange(2000))
    sales = numbers(ctx, p=np.arange(9000) % 3000, s=np.arange(9000) % 2000)
    pairs = [(5, 5), (7, 1007)]
    either = reduce(
        operator.or_,
        ((col("p") == col("part")) & (col("part") == p) & (col("shop") == s) for p, s in pairs),
    )
    query = (
        parts.join(shops, how="cross")
        .join(sales, how="cross")
        .filter(either, col("s") == col("shop"))
    )
    assert sorted(query.collect()["p"]) == [5, 5, 7]
    assert max(rows for rows, _ in steps(query)) == 9000
    assert {(3000, 2), (2000, 2)} <= set(steps(query))


def test_columns_of_one_name_stay_apart(ctx):
    table = numbers(ctx, k=[1, 2, 3], v=[10, 20, 30])
    query = table.join(table, "k").join(table.select("v", k=col("k") + 1), "k", suffix="_next")
    result = query.filter(col("v_right") > 20).collect().to_dict()
    assert result == {"k": [3], "v": [30], "v_right": [30], "v_next": [20]}


def test_a_part_used_twice_runs_once(ctx):
    table = numbers(ctx, k=np.arange(5000) % 7, v=np.arange(5000))
    totals = table.group_by("k").agg(total=col("v").sum(), least=col("v").min())
    query = totals.join(totals.select(best=col("total").max()), how="cross").filter(
        col("total") == col("best")
    )
    assert query.select("k", "least").collect().to_dict() == {"k": [1], "least": [1]}
    assert [rows for rows, _ in steps(query)].count(5000) == 1
    doubled = totals
    for _ in range(8):
        doubled = vc.concat([doubled, doubled])
    assert len(doubled.collect()) == 7 * 256
    assert len(steps(doubled)) < 30


def test_equal_aggregations_run_once_and_similar_ones_do_not(ctx):
    table, other = (numbers(ctx, k=np.arange(5000) % 7, v=np.arange(5000) * n) for n in (1, 2))

    def totals(source=table, limit=4000, offset=0):
        kept = source.slice(offset, 5000 - offset).filter(col("v") < limit)
        return kept.group_by("k").agg(col("v").sum())

    assert [rows for rows, _ in steps(vc.concat([totals(), totals()]))].count(5000) == 1
    parts = [totals(), totals(other), totals(limit=3999), totals(offset=2), totals()]
    together = vc.concat(parts).collect().to_dict()["v"]
    assert sorted(together) == sorted(v for part in parts for v in part.collect().to_dict()["v"])


def test_a_comparison_with_one_row_is_part_of_the_pipeline(ctx):
    table = numbers(ctx, v=np.arange(5000))
    query = table.join(table.select(mean=col("v").mean()), how="cross").filter(
        col("v") > col("mean")
    )
    assert query.select(vc.len()).collect().item() == 2500
    assert {rows for _, rows in steps(query.select(vc.len()))} == {1}


@pytest.mark.parametrize(
    ("how", "expected"),
    [("left", [1, 2, 3]), ("right", [2, None, None]), ("semi", [2]), ("anti", [1, 3])],
)
def test_a_condition_on_one_side_drops_no_row_that_the_join_keeps(ctx, how, expected):
    left, right = numbers(ctx, a=[1, 2, 3]), numbers(ctx, b=[1, 2, 3])
    query = left.join(
        right,
        left_on="a",
        right_on="b",
        how=how,
        coalesce=False,
        condition=(col("a") > 1) & (col("b") < 3),
    )
    assert query.sort("a").collect()["a"].to_list() == expected


@pytest.mark.parametrize("copies", [1, 2])
def test_repeated_keys_give_way_to_unique_ones_of_the_larger_side(ctx, copies):
    keys = np.arange(3000) % 100 * 7
    items = numbers(ctx, k=keys, v=np.arange(3000))
    orders = numbers(ctx, k=np.arange(690).repeat(copies), w=np.arange(690 * copies))
    padded = vc.concat([orders, numbers(ctx, k=np.arange(1000, 1500), w=np.arange(500))])
    query = items.filter(col("v") < 700).collect().join(padded.collect(), "k")
    result = query.select("v", "w").sort("v", "w").collect().to_dict()
    pairs = [
        (v, k * copies + i) for v, k in enumerate(keys[:700]) for i in range(copies) if k < 690
    ]
    assert list(zip(result["v"], result["w"], strict=True)) == pairs
    assert ("expand" in query.explain(analyze=True)) == (copies > 1)


@pytest.mark.parametrize("how", ["inner", "left"])
def test_a_bitmap_screens_the_probes_of_a_filtered_side(each_device, monkeypatch, how):
    monkeypatch.setenv("VC_TUNING", "many_rows=1024,thread_rows=4")
    ctx = vc.Context()
    keys = [None if i % 11 == 0 else 50 * i for i in range(4000)]
    few = numbers(ctx, k=np.arange(3000) * 50, w=np.arange(3000)).filter(col("w") % 10 == 3)
    query = numbers(ctx, k=keys).join(few, "k", how, maintain_order="left")
    partners = [i if key and i < 3000 and i % 10 == 3 else None for i, key in enumerate(keys)]
    assert query.collect()["w"].to_list() == [w for w in partners if w or how == "left"]
    assert ("screen" in query.explain(analyze=True)) == (how == "inner")


@pytest.mark.parametrize("ids", [[2, 3, 5, 9], [2, 3, 3, 9], [3, 2, 5, 9]])
@pytest.mark.parametrize("how", ["inner", "left"])
def test_keys_that_a_rising_one_settles_are_not_grouped_by(each_device, monkeypatch, ids, how):
    monkeypatch.setenv("VC_TUNING", "select_rows=16,thread_rows=4")
    ctx = vc.Context()
    names, towns = ["b", None, "a", "b"], [7, 7, 8, None]
    shops = numbers(ctx, id=ids, name=names, town=towns, row=range(4))
    sales = numbers(ctx, row=np.arange(500) % 5, other=np.arange(500) // 5 % 4)
    joined = sales.join(shops, "row", how).join(shops, left_on="other", right_on="row")
    query = joined.group_by("name", "town_right", shop="id", place="town").len()
    expected = collections.Counter(
        (name, town, shop, place)
        for name, shop, place in [*zip(names, ids, towns, strict=True), (None,) * 3][
            : 4 + (how == "left")
        ]
        for town in towns * 25
    )
    rows = zip(*query.collect().to_dict().values(), strict=True)
    assert {row[:4]: row[4] for row in rows} == expected
    assert ("first(name)" in query.explain(analyze=True)) == (ids == sorted(set(ids)))


@pytest.mark.parametrize("swapped", [None, 0, 65535, 69998])
def test_strings_that_rise_are_their_own_dictionary(ctx, swapped):
    names = [f"id{number:05}" for number in range(70_000)]
    if swapped is not None:
        names[swapped : swapped + 2] = names[swapped + 1], names[swapped]
    query = numbers(ctx, name=names).filter(col("name") >= "id00001").sort("name", descending=True)
    assert query.collect()["name"].to_list() == sorted(names)[:0:-1]
    assert ("sorted strings" in query.explain()) == (swapped is None)
