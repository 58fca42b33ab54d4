"""DataFusion's queries give what DataFusion gives."""

import random
from decimal import Decimal

import datafusion
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import vulkan_columnar as vc
from expected import is_software
from workloads.comparison import assert_same_rows
from workloads.tpch import duckdb_sql

COLUMNS = {
    "i": (pa.int32(), [0, 1, -1, 7, -20, 2**31 - 1]),
    "n": (pa.int64(), [1, 2, 3, -4]),
    "big": (pa.int64(), [2**63 - 1, -(2**63), 5]),
    "f": (pa.float64(), [0.0, -0.0, 0.125, -2.5, float("nan"), float("inf")]),
    "r": (pa.float64(), [0.5, -1.5, 2.5, 0.125, 100.0]),
    "m": (pa.decimal128(12, 2), list(map(Decimal, ["1.5", "-2.5", "0.05", "999.99"]))),
    "s": (pa.string_view(), ["", "a", "ab", "A%", "naïve", "x" * 30]),
    "c": (pa.dictionary(pa.int32(), pa.string()), ["p", "q"]),
    "d": (pa.date32(), [-1, 0, 19_000]),
    "at": (pa.timestamp("ns"), [1, 2, 10**18]),
    "b": (pa.bool_(), [True, False]),
}
QUERIES = [
    "select i + i, i - n, i * i, i / n, i % n, -n, n / -2, big + 1, abs(n) from t",
    "select f = 0, f > 1, f <= r, f >= f, f <> f, f / r, f between 0 and r, isnan(f) from t",
    "select m * m, m + n, m / 7, m / m, 1.5 * m, -m, m < r, round(r, 2) from t",
    "select m::int a, m::decimal(5, 1) b, r::decimal(9, 2) c, r::int d, m::double, n::text from t",
    "select try_cast(i as tinyint), try_cast(f as int), try_cast(m as decimal(3, 1)) from t",
    r"select s like 'a%', s not like '_a_ve', s like 'A\%', s ~ 'a.*e', substr(s, 2, 3) from t",
    "select length(s), starts_with(s, 'a'), ends_with(s, 'b'), contains(s, '%'), s < 'b' from t",
    "select extract(year from d), extract(hour from at), d < at, d > '1970-01-01' from t",
    "select at from t where at > timestamp '1970-01-01 00:00:00.000000001'",
    "select n in (1, 2, 3, 9), n not in (1, null, 3, 9), f in (0.125, 1, 2, 3) from t",
    "select case n when 1 then s when 2 then 'two' end, coalesce(m, 0), b::int from t",
    "select b is true, b is not false, not b or i > 0, b and s is null from t",
    "select 1, 'one' from t where i is distinct from n",
    "select count(*) from t",
    "select sum(big), sum(i), avg(i), avg(m), min(s), max(d), max(r), bool_or(b) from t",
    "select sum(n), count(n), avg(m), count(distinct s), var(r) from t where n > 9",
    "select c, f, sum(m), count(distinct s), count(distinct n), stddev(r) from t group by all",
    "select n, var_pop(r), count(*) from t group by n having sum(r) > 0",
    "select distinct n, b from t",
    "select m from t union all select m * 2 from u union select 1",
    "select n from t intersect select i from u",
    "select s, n from t except select s, n from u",
    "select f, id from t order by f desc nulls last, id limit 45 offset 2",
    "select id from t order by s, b desc, id",
    *(
        f"select t.id, u.id, u.s from t {how} join u on t.f = u.f and t.n < u.n"
        for how in ("inner", "left", "right", "full")
    ),
    "select t.id, u.id from t left join u on t.n > u.n + 5",
    "select u.id from t right anti join u on t.s = u.s and t.i = u.i",
    "select id from t where exists (select 1 from u where u.s = t.s and u.n <> t.n)",
    "select id from t where i not in (select n from u)",
    "select id from t where i not in (select n from u where n > 0)",
    "select id from t where i not in (select n from u where n > 9)",
    "select id, (select max(n) from u) from t where r > (select avg(r) from u)",
    "select id, (select count(*) from u where u.n = t.i) from t",
]


@pytest.fixture(scope="module")
def session():
    rng, session = random.Random(0), datafusion.SessionContext()
    for name, rows in ("t", 80), ("u", 25):
        columns = {
            column: pa.array(rng.choices([*values, None], k=rows), dtype)
            for column, (dtype, values) in COLUMNS.items()
        }
        session.from_arrow(pa.table(columns | {"id": range(rows)}), name)
    return session


def assert_same(frame, batches, *, is_ordered=False):
    actual, expected = (
        pa.Table.from_batches(each, None if each else frame.schema())
        for each in (batches, frame.collect())
    )
    assert actual.column_names == expected.column_names
    assert_same_rows(actual, expected, is_ordered=is_ordered)


def test_queries(ctx, session):
    # A software driver compiles slowly.
    for sql in QUERIES[:: 6 if is_software(ctx) else 1]:
        frame = session.sql(sql)
        batches = vc.datafusion.collect(frame, ctx, fallback="raise")
        assert_same(frame, batches, is_ordered="order by" in sql)


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("select upper(s) from t", "the function upper"),
        ("select s ilike 'a%' from t", "LIKE"),
        ("select count(*) filter (where b) from t", "FILTER"),
        ("select n, count(*) from t group by rollup (n)", "GroupingSet"),
        ("select sum(k) from (select rank() over (order by n) k from t)", "the step Window"),
        ("select id from t where n = (select n from u where id = 3)", "several rows"),
        ("select max(f) from t", "a value that only it handles"),
    ],
)
def test_what_we_lack_stays_with_datafusion(ctx, session, sql, reason):
    frame = session.sql(sql)
    with pytest.warns(vc.FallbackWarning, match=reason) as caught:
        assert_same(frame, vc.datafusion.collect(frame, ctx))
    assert len(caught) == 1
    with pytest.raises(vc.UnsupportedError, match=reason):
        vc.datafusion.collect(frame, ctx, fallback="raise")


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("select n / i from t", "Divide by zero"),
        ("select i::tinyint from t", "Can't cast"),
        ("select id from t where n = (select n from u)", "more than one row"),
    ],
)
def test_errors_are_those_of_datafusion(ctx, session, sql, message):
    with pytest.raises(Exception, match=message) as caught:
        vc.datafusion.collect(session.sql(sql), ctx, fallback="silent")
    assert not isinstance(caught.value, vc.Error)


def test_a_function_of_the_users_is_not_taken_for_ours(ctx):
    session = datafusion.SessionContext()
    session.register_udf(datafusion.udf(lambda x: x, [pa.int64()], pa.int64(), "immutable", "abs"))
    session.from_pydict({"x": [-1]}, "t")
    (batch,) = vc.datafusion.collect(session.sql("select abs(x) from t"), ctx, fallback="silent")
    assert batch[0].to_pylist() == [-1]


def test_a_frame_over_parquet_on_the_default_device(each_device, tmp_path):
    pq.write_table(pa.table({"k": ["a", "b", "a"], "v": [1, 2, 3]}), tmp_path / "t.parquet")
    frame = datafusion.SessionContext().read_parquet(tmp_path / "t.parquet")
    frame = frame.filter(datafusion.col("v") > 1).sort("v")
    assert_same(frame, vc.datafusion.collect(frame, fallback="raise"), is_ordered=True)


def test_a_float_sum_equals_itself_in_another_use(ctx):
    rng, session = random.Random(1), datafusion.SessionContext()
    values = [rng.random() * 10 ** rng.randrange(9) for _ in range(40_000)]
    table = pa.table({"k": [row % 50 for row in range(40_000)], "v": values})
    session.register_record_batches("t", [[batch] for batch in table.to_batches(500)])
    frame = session.sql("""with sums as (select k, sum(v) s from t group by k)
        select count(*) from sums a, sums b where a.s = b.s""")
    for _ in range(5):
        assert vc.datafusion.collect(frame, ctx, fallback="raise")[0][0].to_pylist() == [50]


def test_tables_that_only_share_a_name_stay_apart(ctx):
    def total(values):
        frame = datafusion.SessionContext().from_pydict({"v": values}, "t")
        return frame.aggregate([], [datafusion.functions.sum(datafusion.col("v"))])

    frame = total([1.0, 2.0]).union(total([1.0, 5.0]))
    assert_same(frame, vc.datafusion.collect(frame, ctx, fallback="raise"))


@pytest.mark.parametrize("name", duckdb_sql.QUERIES)
def test_tpch(ctx, tpch, name):
    # With more partitions, its two float sums in Q15 may differ.
    session = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(1))
    for table, rows in tpch.tables.items():
        session.from_arrow(rows, table)
    frame = session.sql(duckdb_sql.portable(name, tpch.parameters))
    assert_same(frame, vc.datafusion.collect(frame, ctx, fallback="raise"), is_ordered=True)
