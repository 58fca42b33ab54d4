"""Decimals, against Python's, with all the digits that they need."""

import collections
import decimal
import itertools
import operator
import random
from decimal import Decimal

import pyarrow as pa
import pytest
import vulkan_columnar as vc
from expected import check, each
from vulkan_columnar import col


@pytest.fixture(autouse=True)
def _exactly():
    with decimal.localcontext(prec=100):
        yield


def random_decimals(seed, digits, scale):
    rng = random.Random(seed)
    edges = [0, 1, 5, 15, 25, 50, 2**31, 2**63 - 1, 2**63, 2**64 - 1, 2**64, 10**digits - 1]
    units = [edge for edge in edges if edge < 10**digits]
    units += [rng.randrange(10 ** rng.randint(1, digits)) for _ in range(100 - len(units))]
    values = [Decimal(f"{sign * each}e-{scale}") for each in units for sign in (1, -1)] + [
        None
    ] * 10
    rng.shuffle(values)
    return values


def table_of(ctx, **columns):
    """Each column is its values and its scale."""
    arrays = {
        name: pa.array(values, pa.decimal128(38, scale))
        for name, (values, scale) in columns.items()
    }
    rows = len(next(iter(arrays.values())))
    return ctx.from_arrow(pa.table({**arrays, "k": [i % 7 for i in range(rows)], "i": range(rows)}))


@pytest.mark.parametrize(("x_digits", "y_digits"), [(6, 4), (18, 18), (30, 7)])
def test_arithmetic(every_ctx, x_digits, y_digits):
    xs, ys = random_decimals(1, x_digits, 2), random_decimals(2, y_digits, 4)
    table, x, y = table_of(every_ctx, x=(xs, 2), y=(ys, 4)), col("x"), col("y")
    cases = [
        (op(x, y), each(op, xs, ys))
        for op in (operator.add, operator.sub, operator.mul, operator.lt, operator.eq)
    ]
    check(
        table,
        [
            *cases,
            (-abs(x), each(lambda x: -abs(x), xs)),
            ((1 - x) * 0.1, each(lambda x: (1 - x) / 10, xs)),
            (x + col("k"), each(operator.add, xs, [i % 7 for i in range(len(xs))])),
            (x.fill_null(y), [y if x is None else x for x, y in zip(xs, ys, strict=True)]),
        ],
    )
    quotients = each(lambda x, y: float(x / y) if y else None, xs, ys)
    assert (table["x"] / table["y"]).to_list() == pytest.approx(quotients, rel=1e-15)


@pytest.mark.parametrize(("digits", "scale", "kept"), [(9, 2, 1), (19, 19, 0), (37, 20, 3)])
def test_rounding_and_casts(every_ctx, digits, scale, kept):
    xs = random_decimals(3, digits, scale)
    table, x, step = table_of(every_ctx, x=(xs, scale)), col("x"), Decimal(10) ** -kept
    even = each(lambda x: x.quantize(step, decimal.ROUND_HALF_EVEN), xs)
    check(table, [(x.round(kept), even)])
    check(
        table,
        [
            (
                x.round(kept, "half_away_from_zero"),
                each(lambda x: x.quantize(step, decimal.ROUND_HALF_UP), xs),
            )
        ],
    )
    check(
        table,
        [
            (
                x.cast(pa.decimal128(5, kept), strict=False),
                each(lambda x: x if abs(x) < 10 ** (5 - kept) else None, even),
            )
        ],
    )
    check(
        table,
        [
            (
                x.cast("int32", strict=False),
                each(lambda x: int(x) if -(2**31) <= int(x) < 2**31 else None, xs),
            )
        ],
    )
    assert table["x"].cast("float64").to_list() == pytest.approx(each(float, xs), rel=1e-15)


def test_casts_to_decimals(every_ctx):
    reals = every_ctx.column(pa.array([0.125, -2.5, 1e17, -(2.0**100), 1e36, float("nan"), None]))
    assert reals.cast("decimal(38, 2)", strict=False).to_list()[:3] == [
        Decimal("0.12"),
        Decimal("-2.5"),
        10**17,
    ]
    assert reals.cast("decimal(38, 0)", strict=False).to_list() == [
        0,
        -2,
        10**17,
        -(2**100),
        int(1e36),
        None,
        None,
    ]
    assert reals.cast("decimal(3, 1)", strict=False).to_list() == [
        Decimal("0.1"),
        Decimal("-2.5"),
        *[None] * 5,
    ]
    largest = every_ctx.column(pa.array([2**64 - 1, 3], pa.uint64()))
    assert largest.cast("decimal(25, 5)").cast("uint64").to_list() == [2**64 - 1, 3]
    with pytest.raises(vc.ValueOverflowError, match=r"cannot cast the value 18446744073709551615"):
        largest.cast("decimal(19, 0)")


def test_comparisons_are_exact_where_no_scale_holds_both(every_ctx):
    xs, ys = random_decimals(4, 38, 0), random_decimals(5, 38, 30)
    members = [xs[0], xs[1], xs[2], 5.0, 0.5, Decimal("25.000"), 2**63]
    check(
        table_of(every_ctx, x=(xs, 0), y=(ys, 30)),
        [
            (col("x") <= col("y"), each(operator.le, xs, ys)),
            (col("y") > 0.07, each(lambda y: y > Decimal("0.07"), ys)),
            (col("x").is_in(members), each(lambda x: x in members, xs)),
        ],
    )


@pytest.mark.parametrize("digits", [7, 18, 35])
def test_aggregates(every_ctx, digits):
    xs = random_decimals(6, digits, 3)
    table, x = table_of(every_ctx, x=(xs, 3)), col("x")
    aggregates = {
        "sum": x.sum(),
        "min": x.min(),
        "max": x.max(),
        "last": x.last(),
        "distinct": x.n_unique(),
        "mean": x.mean(),
    }

    def expected(values):
        valid = [value for value in values if value is not None]
        mean = pytest.approx(float(sum(valid) / len(valid)), rel=1e-15)
        return [sum(valid), min(valid), max(valid), values[-1], len(set(values)), mean]

    whole = table.filter(col("k") != 0).select(**aggregates).collect()
    assert [whole[name].to_list()[0] for name in aggregates] == expected(
        [x for i, x in enumerate(xs) if i % 7]
    )
    groups = table.group_by("k", maintain_order=True).agg(**aggregates).collect().to_dict()
    assert [[groups[name][k] for name in aggregates] for k in range(7)] == [
        expected(xs[k::7]) for k in range(7)
    ]
    totals = itertools.accumulate(x or 0 for x in xs)
    check(table, [(x.cum_sum(), each(lambda _, total: total, xs, totals))])


def test_keys_and_payloads(every_ctx):
    xs = random_decimals(7, 38, 1)
    table = table_of(every_ctx, x=(xs * 2, 1))
    valid = sorted(x for x in xs * 2 if x is not None)
    assert table.sort("x").collect()["x"].to_list() == valid + [None] * 20
    counts = table.group_by("x").len().collect()
    assert dict(zip(counts["x"], counts["len"], strict=True)) == collections.Counter(xs * 2)
    small = [Decimal("0.5"), Decimal("-1.5"), Decimal("0.51"), None]
    narrow = every_ctx.from_arrow(pa.table({"y": pa.array(small, pa.decimal32(4, 2))}))
    joined = table.join(narrow, left_on="x", right_on="y", how="semi").collect()
    assert joined["x"].to_list() == [x for x in xs * 2 if x in small[:2]]
    both = vc.concat([narrow.select(x=col("y").cast("decimal(38, 1)")), table.select("x")])
    assert both.collect()["x"].to_list() == [small[0], small[1], small[0], None, *xs, *xs]


def test_overflow_is_an_error_only_in_rows_that_count(every_ctx):
    most = Decimal(10**38 - 1)
    table, x = table_of(every_ctx, x=([most, most, most, most, Decimal(3)] * 100, 0)), col("x")
    for expr in (x + x, x + 1, -x - x, x * x, x * 4, x.sum(), x.cum_sum()):
        with pytest.raises(vc.ValueOverflowError, match=r"does not fit decimal\(38, 0\)"):
            table.select(expr).collect()
    assert table["x"].mean() == pytest.approx(8e37)
    check(table, [(vc.when(x < 4).then(x * x), [None, None, None, None, 9] * 100)])
    last = table.slice(4, 1).select("i").collect()
    assert len(table.join(last, on="i").filter(x * x == 9).collect()) == 1


def test_three_times_seven_is_never_another_number(ctx):
    table = table_of(ctx, x=([Decimal(3)], 19), y=([Decimal(7)], 19))
    with pytest.raises(vc.ValueOverflowError):
        table.select(col("x") * col("y")).collect()
    assert table.select(col("x") * 7).collect().item() == 21


@pytest.mark.parametrize(
    "layout", [pa.decimal32(9, 2), pa.decimal64(18, 18), pa.decimal128(38, 32)], ids=str
)
def test_every_width_comes_back(ctx, layout):
    array = pa.array(random_decimals(8, layout.precision, layout.scale), layout)
    data = pa.table({"x": pa.chunked_array([array[5:], array[:9]])})
    assert pa.table(ctx.from_arrow(data)) == data


def test_result_types(ctx):
    table = ctx.from_arrow(pa.table({"x": pa.array([1], pa.decimal128(15, 2)), "f": [0.5]}))
    x = col("x")
    exprs = {"a": x + x, "b": x * x, "c": x / 3, "d": x * col("f"), "e": x.sum(), "g": x * 0.125}
    assert list(table.select(**exprs).schema.values()) == [
        "decimal(16, 2)",
        "decimal(30, 4)",
        "float64",
        "float64",
        "decimal(38, 2)",
        "decimal(18, 5)",
    ]
    too_long = pa.array([1000], pa.decimal128(4, 0)).view(pa.decimal128(3, 0))
    with pytest.raises(vc.InvalidArrowError, match="too many digits"):
        ctx.column(too_long)


@pytest.mark.parametrize(("x_digits", "y_digits"), [(4, 2), (19, 10), (33, 3), (33, 38)])
def test_exact_quotients(ctx, x_digits, y_digits):
    xs, ys = random_decimals(5, x_digits, 2), random_decimals(6, y_digits, 4)
    xs += [Decimal(text) for text in ("0.25", "0.75", "-0.25", "-0.75")]
    ys += [Decimal("0.0040") if y_digits < 4 else Decimal(1)] * 4
    modes = {
        "half_to_even": decimal.ROUND_HALF_EVEN,
        "half_away_from_zero": decimal.ROUND_HALF_UP,
        "toward_zero": decimal.ROUND_DOWN,
    }

    def quotients(rounding):
        return each(lambda x, y: (x / y).quantize(Decimal("0.1"), rounding) if y else None, xs, ys)

    cases = [(col("x").quotient(col("y"), 1, mode), quotients(modes[mode])) for mode in modes]
    check(table_of(ctx, x=(xs, 2), y=(ys, 4)), cases)


def test_a_quotient_that_does_not_fit_is_an_error(ctx):
    table = table_of(ctx, x=([Decimal(10**36)], 0))
    assert table["x"].quotient(-3, 1).to_list() == [Decimal(f"-{'3' * 36}.3")]
    with pytest.raises(vc.ValueOverflowError, match=r"quotient\(x, 3, 2\)"):
        table.select(col("x").quotient(3, 2)).collect()
    with pytest.raises(vc.TypeMismatchError, match="decimals or integers"):
        table.select(col("x").quotient(0.5, 2))


def test_whole_numbers_wrap(ctx):
    xs = random_decimals(7, 25, 0)
    table, cases = table_of(ctx, x=(xs, 0)), []
    for bits, sign in itertools.product((8, 16, 32, 64), ("u", "")):
        low = 0 if sign else -(1 << bits - 1)
        for expr, values in (col("x"), xs), (col("i") * -3, range(0, -3 * len(xs), -3)):
            wrapped = [x if x is None else (int(x) - low) % 2**bits + low for x in values]
            cases.append((expr.cast(f"{sign}int{bits}", wrap_numerical=True) // 1, wrapped))
    check(table, cases)
    with pytest.raises(vc.TypeMismatchError, match="only whole numbers wrap"):
        table.select((col("i") / 2).cast("int8", wrap_numerical=True))


@pytest.mark.parametrize("digits", [18, 19, 38])
@pytest.mark.parametrize("units", [10**18 - 1, 10**18, 2**63 - 1, 2**63, 2**64 + 5, 10**38])
@pytest.mark.parametrize("sign", [1, -1])
def test_import_at_the_edges_of_a_word_and_of_the_digits(ctx, digits, units, sign):
    def array(validity):
        data = b"".join(each.to_bytes(16, "little", signed=True) for each in (-7, sign * units))
        buffers = [pa.py_buffer(bytes([validity])), pa.py_buffer(data)]
        return pa.Array.from_buffers(pa.decimal128(digits, 0), 2, buffers)

    assert ctx.column(array(0b01)).to_list() == [-7, None]
    if units < 10**digits:
        assert ctx.column(array(0b11)).to_list() == [-7, sign * units]
    else:
        with pytest.raises(vc.InvalidArrowError, match="row 1 has too many digits"):
            ctx.column(array(0b11))
