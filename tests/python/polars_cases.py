"""Random frames, expressions and queries for Polars."""

import datetime
import operator
from decimal import Decimal
from zoneinfo import ZoneInfo

import polars as pl
from polars import col

NAN, INF = float("nan"), float("inf")
GRADE = pl.Enum(["low", "mid", "high", "unused"])
MOMENTS = [
    datetime.datetime(*parts)
    for parts in [
        (1969, 12, 31, 23, 59, 59, 999000),
        (1970, 1, 1),
        (1950, 3, 4, 5, 6, 7),
        (2021, 3, 28, 1, 30),
        (2021, 10, 31, 0, 30),
        (2024, 2, 29, 12),
    ]
]
WORDS = ["", "a", "ab", "B", "naïve", "12", "-7", "+3", " 4", "x" * 40, "special requests"]
# Floats are few binary digits long, so that their sums are exact in any order.
REALS = [0.0, -0.0, 0.5, -1.5, 2.5, 3.0, 0.125, -1000.25, NAN, INF, -INF]
COLUMNS = {
    "i8": (pl.Int8, [0, 1, -1, 7, 127, -128]),
    "i32": (pl.Int32, [0, 1, -1, 7, -20, 2**31 - 1, -(2**31)]),
    "i64": (pl.Int64, [0, 1, -1, 7, 300, 2**63 - 1, -(2**63)]),
    "u8": (pl.UInt8, [0, 1, 2, 255]),
    "u64": (pl.UInt64, [0, 1, 7, 2**64 - 1]),
    "small": (pl.Int64, [0, 1, 2, 3, -4]),
    "f32": (pl.Float32, REALS),
    "f64": (pl.Float64, REALS),
    "real": (pl.Float64, REALS[:-3]),
    "money": (pl.Decimal(12, 2), list(map(Decimal, ["0", "1.5", "2.5", "-0.05", "9999.75"]))),
    "rate": (pl.Decimal(5, 3), list(map(Decimal, ["0.1", "-0.125", "3", "0.005"]))),
    "flag": (pl.Boolean, [True, False]),
    "text": (pl.String, WORDS),
    "blob": (pl.Binary, [b"", b"\0", b"\xff", b"ab"]),
    "label": (pl.Categorical, WORDS[::-1]),
    "grade": (GRADE, ["low", "mid", "high"]),
    "day": (pl.Date, [each.date() for each in MOMENTS]),
    "time": (pl.Datetime("us"), MOMENTS),
    "nanos": (pl.Datetime("ns"), MOMENTS),
    "zoned": (
        pl.Datetime("ms", "Europe/Paris"),
        [m.replace(tzinfo=datetime.UTC).astimezone(ZoneInfo("Europe/Paris")) for m in MOMENTS],
    ),
    "span": (pl.Duration("us"), [datetime.timedelta(hours=h) for h in (0, 1, -25, 48.5)]),
}
BINARY = [
    *(operator.add, operator.sub, operator.mul, operator.truediv, operator.floordiv, operator.mod),
    *(operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge),
    *(operator.and_, operator.or_, operator.xor, pl.Expr.eq_missing, pl.Expr.ne_missing),
    *(pl.Expr.fill_null, lambda a, b: a * b + a, lambda a, b: a - a * b, lambda a, b: a * b - b),
    lambda a, b: pl.when(col("flag")).then(a).otherwise(b),
    lambda a, b: a.is_between(b, b.max(), closed="left"),
]
UNARY = [
    *(operator.neg, operator.abs, operator.invert, pl.Expr.sqrt, pl.Expr.floor, pl.Expr.ceil),
    *(pl.Expr.is_null, pl.Expr.is_nan, pl.Expr.is_not_nan, pl.Expr.is_finite, pl.Expr.is_infinite),
    *(pl.Expr.round, lambda x: x.round(1), lambda x: x.round(0, "half_away_from_zero")),
    *(lambda x: x**2, lambda x: x.fill_nan(1), pl.Expr.cum_sum),
    *(lambda x: x.str.len_chars(), lambda x: x.str.len_bytes(), lambda x: x.str.contains("^a|ï.")),
    *(lambda x: x.str.starts_with("a"), lambda x: x.str.ends_with("")),
    lambda x: x.str.contains("+", literal=True),
    *(lambda x, at=at: x.str.slice(*at) for at in [(1,), (1, 2), (-2,), (-4, 3), (9, 0)]),
    *(
        lambda x, name=name: getattr(x.dt, name)()
        for name in "year quarter month day weekday ordinal_day hour minute second date".split()  # noqa: SIM905
    ),
    *(
        lambda x, every=every: x.dt.truncate(every)
        for every in ["1y", "1q", "1mo", "1w", "1d", "3d", "5h", "7m", "2w"]
    ),
    *(
        lambda x, dtype=dtype, mode=mode: x.cast(dtype, **mode)
        for dtype, _ in COLUMNS.values()
        for mode in ({}, {"strict": False}, {"wrap_numerical": True})
    ),
]
AGGREGATES = [
    *(pl.Expr.sum, pl.Expr.min, pl.Expr.max, pl.Expr.mean, pl.Expr.count, pl.Expr.len),
    *(pl.Expr.n_unique, pl.Expr.null_count, pl.Expr.first, pl.Expr.last, pl.Expr.any, pl.Expr.all),
    *(lambda x: x.filter(col("flag")).sum(), lambda x: x.filter(col("flag")).count()),
    *(pl.Expr.median, pl.Expr.std, lambda x: x.var(0), lambda x: pl.corr(x, col("small"))),
    *(
        lambda x, way=way: x.quantile(0.25, way)
        for way in ("nearest", "lower", "higher", "midpoint", "linear")
    ),
]


def random_frame(rng, rows):
    """In two chunks, the first of them a slice."""

    def chunk(length):
        return pl.DataFrame(
            [
                pl.Series(name, rng.choices([*values, None], k=length), dtype)
                for name, (dtype, values) in COLUMNS.items()
            ]
        )

    whole = pl.concat([chunk(rows // 2 + 3)[3:], chunk(rows - rows // 2)], rechunk=False)
    return whole.with_columns(id=pl.int_range(pl.len()))


def literal_for(rng, name):
    dtype, values = COLUMNS[name]
    value = rng.choice([*values, None])
    return pl.lit(value, dtype) if rng.random() < 0.5 else pl.lit(value)


def random_test(rng):
    name = rng.choice([name for name in COLUMNS if name not in ("label", "zoned", "nanos")])
    dtype, values = COLUMNS[name]
    members = pl.Series(rng.choices([*values, None], k=3), dtype=dtype).implode()
    test = rng.choice(
        [
            rng.choice(BINARY[6:12])(col(name), pl.lit(rng.choice(values), dtype)),
            col(name).is_in(members, nulls_equal=rng.random() < 0.5),
            col("small") >= col("small").max().over(name),
            col("real") > col("real").median(),
        ]
    )
    return test | random_test(rng) if rng.random() < 0.3 else test


def _keys(rng):
    return rng.sample(list(COLUMNS), rng.randint(1, 2))


def _join(rng, query, other):
    keys, how = _keys(rng), rng.choice(["inner", "left", "right", "full", "semi", "anti"])
    other = other.select(*keys, pl.col("id").alias("other"), pl.col("u8").alias("extra"))
    options = {"nulls_equal": rng.random() < 0.5, "coalesce": rng.choice([None, True, False])}
    joined = query.join(other, keys, how, **options)
    if how not in ("semi", "anti"):
        joined = joined.filter(col("extra").ne_missing(col("u8")) | col("flag"))
        joined = joined.with_columns(id=col("id").fill_null(-1) * 100 + col("other").fill_null(-1))
    return joined.select(*COLUMNS, "id").sort("id")


def _sort(rng, query, other):
    keys = _keys(rng)
    descending, nulls_last = ([rng.random() < 0.5 for _ in keys] for _ in range(2))
    return query.sort(keys, descending=descending, nulls_last=nulls_last, maintain_order=True)


def _group(rng, query, other):
    keys = _keys(rng)
    others = [
        rng.choice([pl.Expr.first, pl.Expr.last, pl.Expr.max, pl.Expr.min])(col(name))
        for name in [*COLUMNS, "id"]
        if name not in keys
    ]
    return query.group_by(keys, maintain_order=True).agg(others).select(*COLUMNS, "id")


_STEPS = [
    *(_join, _sort, _group),
    lambda rng, query, _: query.filter(random_test(rng)),
    lambda rng, query, _: query.slice(rng.randint(-30, 5), rng.randint(0, 40)),
    lambda rng, query, _: query.with_columns(small=col("small").sum().over(_keys(rng)) % 5),
    lambda rng, query, _: query.unique(
        _keys(rng), keep=rng.choice(["first", "last", "none"]), maintain_order=True
    ),
    lambda rng, query, _: pl.concat([query, query.filter(random_test(rng))]),
]


def random_query(rng, source):
    """Its order is promised. `source` makes a frame lazy."""
    query = source(random_frame(rng, rng.choice([0, 1, 30, 60])))
    other = source(random_frame(rng, rng.choice([0, 12, 12])))
    for _ in range(rng.randint(1, 4)):
        query = rng.choice(_STEPS)(rng, query, other)
        query = query.drop("id").with_row_index("id").select(*COLUMNS, col("id").cast(pl.Int64))
    return query.select(rng.sample(list(COLUMNS), 4))
