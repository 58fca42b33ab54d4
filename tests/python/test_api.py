"""What the Python layer adds: spelling, conversion, errors and display."""

import datetime
import operator

import numpy as np
import pyarrow as pa
import pytest
import vulkan_columnar as vc
from vulkan_columnar import col

A = [7, -7, None, 0]
B = [2, 2, 5, -3]


@pytest.fixture(scope="module")
def table(ctx):
    return ctx.from_arrow(pa.table({"a": A, "b": B, "p": [True, False, None, True]}))


def values(query):
    return list(query.collect().to_dict().values())


def test_operators_are_pythons(table):
    names = ["add", "sub", "mul", "truediv", "floordiv", "mod", "eq", "ne", "lt", "le", "gt", "ge"]
    operators = [getattr(operator, name) for name in names]
    for left, right, pairs in [
        (col("a"), col("b"), list(zip(A, B, strict=True))),
        (np.int8(9), col("b"), [(9, b) for b in B]),
    ]:
        query = table.select(op(left, right).alias(op.__name__) for op in operators)
        assert values(query) == [
            [None if a is None else op(a, b) for a, b in pairs] for op in operators
        ]


def test_methods(table):
    a, p = col("a"), col("p")
    expected = {
        "negate": (-a, [-7, 7, None, 0]),
        "abs": (abs(a), [7, 7, None, 0]),
        "rem": (a.rem(2), [1, -1, None, 0]),
        "sqrt": ((a * a).sqrt(), [7, 7, None, 0]),
        "even": ((a / 28).round(1), [0.2, -0.2, None, 0]),
        "away": ((a / 28).round(1, "half_away_from_zero"), [0.3, -0.3, None, 0]),
        "nan": ((a / 0.0).is_nan(), [False, False, None, True]),
        "null": (a.is_null() ^ a.is_not_null(), [True] * 4),
        "fill": (a.fill_null(col("b")), [7, -7, 5, 0]),
        "between": (a.is_between("b", 7, closed="left"), [False, False, None, True]),
        "in": (a.is_in(pa.array([0, 7])), [True, False, None, True]),
        "logic": ((True & ~p) | (a > 5), [True, True, None, False]),
        "when": (vc.when(p).then("a").when(b=2).then(1).otherwise(2), [7, 1, 2, 0]),
        "open": (vc.when(p).then(0.5), [0.5, None, None, 0.5]),
    }
    result = table.select(**{name: expr for name, (expr, _) in expected.items()}).collect()
    assert result.to_dict() == {name: cells for name, (_, cells) in expected.items()}


def test_aggregates_on_expressions_and_columns(table):
    names = ["sum", "min", "max", "mean", "count", "first", "last"]
    expected = [0, -7, 7, 0.0, 3, 7, 0]
    query = table.select(getattr(col("a"), name)().alias(name) for name in names)
    assert values(query) == [[x] for x in expected]
    assert [getattr(table["a"], name)() for name in names] == expected
    query = table.select(vc.len(), col("a").len(), any=col("p").any(), all=col("p").all())
    assert query.collect().to_dict() == {"len": [4], "a": [4], "any": [True], "all": [False]}
    assert (table["p"].any(), table["p"].all()) == (True, False)


def test_steps(table):
    a = table.select("a")
    assert values(a.head(2)) == [[7, -7]]
    assert values(a.tail(2)) == values(a.slice(2)) == [[None, 0]]
    assert values(a.tail(0)) == [[]]
    assert values(a.gather([3, None, 0])) == values(a.gather(pa.array([3, None, 0])))
    assert values(a.gather(np.array([3, 0]))) == [[0, 7]]
    assert values(table.filter("p", b=2).select("a")) == [[7]]
    ordered = table.sort(["b", "a"], descending=[True, False], nulls_last=False)
    assert values(ordered.select("a")) == [[None, -7, 7, 0]]
    assert table.with_columns(b=1.5, c=col("b")).with_row_index("n").schema == {
        "n": "int64",
        "a": "int64",
        "b": "float64",
        "p": "bool",
        "c": "int64",
    }


def test_columns_run_at_once(ctx, table):
    a, b = table["a"], table["b"]
    assert (a * a - b).to_list() == [47, 47, None, 3]
    assert (a + (a + 1)).to_list() == [15, -13, None, 1]
    assert a.gather(b.arg_sort()).to_list() == [0, 7, -7, None]
    stored_bytes = 33 if ctx.device == "CPU" else 5
    assert (a.name, a.dtype, len(a), a.stored_bytes) == ("a", "int64", 4, stored_bytes)
    assert ctx.table({"x": a, "y": pa.array(B)}).collect().to_dict() == {"x": A, "y": B}


def test_dates(ctx):
    days = [datetime.date(1969, 12, 31), None, datetime.date(2024, 2, 29)]
    column = ctx.column(pa.array(days))
    assert column.to_list() == days
    assert (column < datetime.date(1970, 1, 1)).to_list() == [True, None, False]
    assert column.max() == days[2]
    assert column.cast("int32").to_list() == [-1, None, 19782]


@pytest.mark.parametrize(
    ("error", "cause", "action"),
    [
        (vc.UnknownColumnError, "'A'; did you mean 'a'", lambda t: t.select("A")),
        (vc.UnknownColumnError, "'c'; the columns are 'a'", lambda t: t.select("c")),
        (vc.UnknownColumnError, "'c'", lambda t: t["c"]),
        (vc.TypeMismatchError, "int64 and bool", lambda t: t.select(col("a") + col("p"))),
        (vc.TypeMismatchError, "not set", lambda t: col("a") + {1}),
        (vc.TypeMismatchError, "not time", lambda t: vc.lit(datetime.time.min)),
        (vc.TypeMismatchError, "timedelta64", lambda t: vc.lit(np.timedelta64(1, "M"))),
        (vc.TypeMismatchError, "truth value", lambda t: 0 < col("a") < 5),
        (vc.TypeMismatchError, "not Column", lambda t: t.select(t["a"])),
        (vc.TypeMismatchError, "not int", lambda t: col(1)),
        (vc.LengthMismatchError, "4 rows", lambda t: t["a"] + t["b"].slice(1)),
        (vc.LengthMismatchError, "1 keys", lambda t: t.sort("a", descending=[True, True])),
        (vc.IndexOutOfRangeError, "index -1", lambda t: t.gather([-1]).collect()),
        (vc.ValueOverflowError, "-7 of 'a' to uint8", lambda t: t["a"].cast("uint8")),
        (vc.ValueOverflowError, "64 bits", lambda t: col("a") + 2**64),
        (vc.UnsupportedError, "time32", lambda t: col("a").cast(pa.time32("s"))),
        (vc.InvalidArgumentError, "named 'a'", lambda t: t.select("a", col("a") + 1)),
        (vc.InvalidArgumentError, "NUL", lambda t: col("a\0b")),
        (vc.InvalidArgumentError, "closed", lambda t: col("a").is_between(1, 2, "open")),
        (vc.InvalidArgumentError, "n must be", lambda t: t.head(-1)),
        (vc.InvalidArgumentError, "shape", lambda t: t.item()),
        (vc.InvalidArgumentError, "condition", lambda t: t.filter()),
        (vc.InvalidArgumentError, "memory_limit", lambda t: vc.Context(memory_limit=0)),
        (
            vc.InvalidArgumentError,
            "another context",
            lambda t: vc.Context("cpu").table({"a": t["a"]}),
        ),
        (
            vc.TypeMismatchError,
            "not Arrow data",
            lambda t: vc.Context("cpu").from_arrow({"a": [1]}),
        ),
    ],
)
def test_errors_name_their_cause(table, error, cause, action):
    with pytest.raises(error, match=cause):
        action(table)
    assert table["a"].to_list() == A


def test_repr(ctx, table):
    assert repr(table) == (
        "Table of shape (4, 3)\n"
        "    a      b      p\n"
        "int64  int64   bool\n"
        "-----  -----  -----\n"
        "    7      2   true\n"
        "   -7      2  false\n"
        " null      5   null\n"
        "    0     -3   true"
    )
    large = ctx.from_arrow(pa.table({f"c{i}": np.arange(100) / 4 for i in range(20)}))
    lines = [line.split() for line in repr(large).splitlines()]
    assert lines[1] == ["c0", "c1", "c2", "c3", "...", "c16", "c17", "c18", "c19"]
    assert [line[0] for line in lines[7:]] == [
        "0.75",
        "1.0",
        "...",
        "23.75",
        "24.0",
        "24.25",
        "24.5",
        "24.75",
    ]
    assert repr(col("a").sum() > 1) == "<Expr (sum(a) > 1)>"
    assert "2147483647" in repr(ctx.column(pa.array([2**31 - 1], pa.date32())))


def test_explain_and_timer(ctx, table):
    query = table.filter(col("a") > 0).select(col("b").sum())
    assert "filter  (a > 0)" in query.explain()
    assert ("gt(v2, k" if ctx.device == "CPU" else "#version 460") in query.explain(code=True)
    assert " ms" in query.explain(analyze=True)
    with ctx.timer() as timer:
        query.collect()
    assert timer.seconds > 0


def test_a_mistyped_column_lists_the_near_matches(ctx):
    names = [*(f"filler{i}" for i in range(30)), "l_price", "unit_price", "prize", "price"]
    table = ctx.from_arrow(pa.table({name: [1] for name in names}))
    for typed, near in [("pirce", "'price'"), ("Prise", "'prize' or 'price'")]:
        with pytest.raises(vc.UnknownColumnError, match=f"did you mean {near}\\?$"):
            table.filter(vc.col(typed) > 0)
