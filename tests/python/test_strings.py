"""Strings and binary, against Python's own."""

import collections
import operator
import random
import re

import polars as pl
import pyarrow as pa
import pytest
import vulkan_columnar as vc
from expected import check, each, is_software
from vulkan_columnar import col, lit

COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)


def random_strings(seed, rows=300):
    """Shared prefixes of every length, repeats, NULs and code points of every width."""
    rng = random.Random(seed)
    letters = "ab\0é€😀"
    stems = ["", *("".join(rng.choices(letters, k=size)) for size in (3, 7, 8, 15, 60))]

    def one():
        stem = rng.choice(stems)
        stem = stem[: rng.randint(0, len(stem))] if rng.random() < 0.3 else stem
        return stem + "".join(rng.choices(letters, k=rng.choice((0, 0, 1, 2, 9))))

    return [None if rng.random() < 0.1 else one() for _ in range(rows)]


A, B = random_strings(1), random_strings(2, 150) + random_strings(1)[:150]


@pytest.fixture(scope="module")
def table(every_ctx):
    return every_ctx.from_arrow(pa.table({"a": A, "b": B, "i": range(len(A))}))


def order(text):
    return text is None, (text or "").encode()


def test_comparisons(table):
    present = next(text for text in A if text and len(text) > 20)
    cases = [
        (test(col("a"), col("b")), each(lambda a, b, test=test: test(a, b), A, B))
        for test in COMPARISONS
    ]
    check(table, cases)
    for text in (present, present + "b", ""):
        cases = [
            (test(col("a"), text), each(lambda a, t=test, x=text: t(a, x), A))
            for test in COMPARISONS
        ]
        check(table, [*cases, (lit(text) < col("a"), each(lambda a, x=text: x < a, A))])


@pytest.mark.parametrize("count", [0, 2, 40])
def test_is_in(table, count):
    members = [*B[:count], "absent"][: 2 * count]
    check(table, [(col("a").is_in(members), each(lambda a: a in members, A))])


def test_searches_and_lengths(table):
    text = col("a").str
    check(
        table,
        [
            (text.starts_with("a"), each(lambda a: a.startswith("a"), A)),
            (text.ends_with("\0"), each(lambda a: a.endswith("\0"), A)),
            (text.contains("€.*a$"), each(lambda a: bool(re.search("€.*a$", a)), A)),
            (text.contains("é😀", literal=True), each(lambda a: "é😀" in a, A)),
            (text.like("_%b_"), each(lambda a: len(a) > 2 and a[-2] == "b", A)),
            (text.len_chars(), each(len, A)),
            (text.len_bytes(), each(lambda a: len(a.encode()), A)),
        ],
    )


@pytest.mark.parametrize(
    ("offset", "length"), [(0, 2), (3, None), (20, 30), (-4, 2), (-9, 7), (2**62, 2**62)]
)
def test_slices(table, offset, length):
    def cut(text):
        first = offset if offset >= 0 else len(text) + offset
        return text[max(first, 0) : None if length is None else max(first + length, 0)]

    check(
        table,
        [
            (col("a").str.slice(offset, length), each(cut, A)),
            (col("a").cast("binary").str.slice(offset, length), each(lambda a: cut(a.encode()), A)),
        ],
    )


def test_choices(table):
    chosen = vc.when(col("i") < 100).then("a").when(col("i") < 200).then(lit("x")).otherwise("b")
    check(
        table,
        [
            (chosen, [*A[:100], *["x"] * 100, *B[200:]]),
            (
                col("a").fill_null(col("b")),
                [b if a is None else a for a, b in zip(A, B, strict=True)],
            ),
            (vc.when(col("i") < 1).then(lit("y")), ["y"] + [None] * (len(A) - 1)),
        ],
    )


def test_sort(table):
    rows = range(len(A))
    assert table.sort("a").collect()["i"].to_list() == sorted(rows, key=lambda i: order(A[i]))
    few = table.filter(col("i") % 5 == 0).sort("b", descending=True, nulls_last=False).collect()
    assert few["i"].to_list() == sorted(rows[::5], key=lambda i: order(B[i]), reverse=True)
    assert few["a"].to_list() == [A[i] for i in few["i"]]


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("nulls_last", [False, True])
@pytest.mark.parametrize("keys", [["s"], ["tie", "s"]])
def test_first_rows_of_a_sort(each_device, monkeypatch, keys, descending, nulls_last):
    monkeypatch.setenv("VC_TUNING", "thread_rows=2,few_strings=0,select_rows=64")
    source = pl.DataFrame({"s": random_strings(3, 3000), "tie": [0, 1, 0] * 1000}).with_row_index()
    table = vc.Context().from_arrow(source)
    for rows in (5, 370):
        options = {"descending": descending, "nulls_last": nulls_last}
        query = table.sort(keys, **options).head(rows)
        expected = source.sort(keys, **options, maintain_order=True).head(rows)
        assert query.collect().to_dict() == expected.to_dict(as_series=False)
        assert "among the first" in query.explain(analyze=True)


def test_group_by(table):
    groups = collections.defaultdict(list)
    for a, b in zip(A, B, strict=True):
        groups[a and a[:2]].append(b)
    b = col("b")
    result = table.group_by(col("a").str.slice(0, 2), maintain_order=True).agg(
        least=b.min(), most=b.max().str.len_bytes(), first=b.first(), distinct=b.n_unique()
    )
    valid = [[text for text in group if text is not None] for group in groups.values()]
    assert result.collect().to_dict() == {
        "a": list(groups),
        "least": [min(group, default=None) for group in valid],
        "most": [len(max(group).encode()) if group else None for group in valid],
        "first": [group[0] for group in groups.values()],
        "distinct": [len(set(group)) for group in groups.values()],
    }


def test_whole_column_aggregates(table):
    a, valid = col("a"), [text for text in A if text is not None]
    check(
        table,
        [
            (a.min(), [min(valid)]),
            (a.max().str.slice(1), [max(valid)[1:]]),
            (a.n_unique(), [len(set(A))]),
            (a.last(), [A[-1]]),
        ],
    )
    assert table.filter(a == a.max()).collect()["a"].to_list() == [max(valid)] * A.count(max(valid))
    assert table.filter(col("i") < 0).select(a.min()).collect().item() is None


@pytest.mark.parametrize("nulls_equal", [False, True])
def test_join(table, nulls_equal):
    right = table.filter(col("i") % 3 == 0).select("b", j="i").collect()
    joined = table.join(
        right, left_on="a", right_on="b", how="left", nulls_equal=nulls_equal, maintain_order="left"
    )
    expected = [
        (i, j)
        for i, a in enumerate(A)
        for j in [j for j in range(0, len(B), 3) if B[j] == a and (nulls_equal or a is not None)]
        or [None]
    ]
    result = joined.select("i", "j").collect()
    assert list(zip(result["i"], result["j"], strict=True)) == expected


def test_a_table_without_rows(table):
    none = table.filter(col("i") < 0).collect()
    a = col("a")
    check(
        none,
        [
            (each, [])
            for each in (a.str.slice(1), a < col("b"), a.fill_null("x"), col("i").cast("string"))
        ],
    )
    assert len(none.group_by("a").agg(col("b").max()).sort("b").collect()) == 0
    assert table.select("b").join(none, "b", how="left").collect()["a"].to_list() == [None] * len(A)


def test_concat_and_unique(table):
    both = vc.concat([table.select("a"), table.select(a="b")])
    assert both.unique(maintain_order=True).collect()["a"].to_list() == list(dict.fromkeys(A + B))


@pytest.mark.parametrize("dtype", ["int8", "int64", "uint64"])
def test_casts_with_integers(every_ctx, dtype):
    bits = int(dtype.lstrip("uint"))
    low = 0 if dtype[0] == "u" else -(2 ** (bits - 1))
    high = low + 2**bits - 1
    numbers = [low, high, 0, None, 9, 10, 99, 100, low // 10] * 40
    table = every_ctx.from_arrow(pa.table({"x": pa.array(numbers, dtype)}))
    check(table, [(col("x").cast("string"), each(str, numbers))])
    check(table.filter(col("x") != 0), [(col("x").cast("string"), [str(x) for x in numbers if x])])
    good = [str(low), str(high), "+7", "-0", "0" * 50 + "12"]
    bad = [
        str(low - 1),
        str(high + 1),
        "",
        "-",
        " 1",
        "1\n",
        "1.0",
        "1e2",
        "٣",
        "9" * 20,
        "1" + "0" * 30,
        None,
    ]
    texts = every_ctx.column(pa.array(good + bad))
    assert texts.cast(dtype, strict=False).to_list() == [*map(int, good), *[None] * len(bad)]
    with pytest.raises(vc.ValueOverflowError, match=f'cannot cast the value "{low - 1}"'):
        texts.cast(dtype)


def test_only_utf8_becomes_a_string(ctx):
    data = ctx.column(pa.array(["é".encode(), b"\xc3", b"\xed\xa0\x80", None]))
    assert data.cast("string", strict=False).to_list() == ["é", None, None, None]
    with pytest.raises(vc.ValueOverflowError, match=r"\\xc3"):
        data.cast("string")


def test_nul_is_a_byte_like_any_other(every_ctx):
    keys = every_ctx.column(pa.array(["k\0z", "k", "k\0", "k\0a"] * 300))
    assert keys.str.contains("z").to_list() == [True, False, False, False] * 300
    assert keys.n_unique() == 4
    assert keys.arg_sort().to_list()[::300] == [1, 2, 3, 0]


def test_min_skips_nulls_but_not_the_empty_string(every_ctx):
    data = pa.table({"k": [1, 1, 2, 2, 3] * 300, "s": ["pear", "fig", None, None, ""] * 300})
    result = every_ctx.from_arrow(data).group_by("k").min().sort("k").collect()
    assert result["s"].to_list() == ["fig", None, ""]


def test_one_very_long_string_among_short_ones(ctx):
    long = "é" * (300_000 if is_software(ctx) else 20_000_000)
    first, second = long + "a", long + "b"
    texts = [*(f"s{i}" for i in range(70_000)), second, first, second, None]
    table = ctx.from_arrow(pa.table({"s": texts}))
    s = col("s")
    check(
        table,
        [
            (s.str.contains("^é+a$"), each(lambda text: text == first, texts)),
            (s.str.len_chars(), each(len, texts)),
            (s.str.slice(-2), each(lambda text: text[-2:], texts)),
            (s >= second, each(lambda text: text >= second, texts)),
        ],
    )
    assert table["s"].n_unique() == len(texts) - 1
    assert table.sort("s").tail(5).collect()["s"].to_list() == sorted(texts, key=order)[-5:]


LAYOUTS = [
    pa.string(),
    pa.large_string(),
    pa.string_view(),
    pa.binary(),
    pa.large_binary(),
    pa.binary_view(),
    pa.dictionary(pa.int16(), pa.string()),
    pa.dictionary(pa.uint32(), pa.large_binary()),
]


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
def test_every_layout_comes_back(every_ctx, layout):
    def array(texts):
        plain = pa.array(texts, pa.string())
        is_dictionary = pa.types.is_dictionary(layout)
        return (plain.cast(layout.value_type).dictionary_encode() if is_dictionary else plain).cast(
            layout
        )

    data = pa.table(
        {"s": pa.chunked_array([array(A)[3:], array([]), array(B)[:77], array([None])])}
    )
    table = every_ctx.from_arrow(data)
    for query, expected in (
        (table, data),
        (table.slice(5, 4), data.slice(5, 4)),
        (table.head(0), data[:0]),
    ):
        exported = pa.table(query.collect())
        exported.validate(full=True)
        assert exported.schema == data.schema
        assert exported.to_pydict() == expected.to_pydict()


def test_a_dictionary_keeps_its_order_and_compares_by_value(ctx):
    sizes = pa.DictionaryArray.from_arrays(
        pa.array([1, 0, None, 3], pa.int8()), ["small", "large", "unused", "medium"], ordered=True
    )
    column = ctx.column(sizes)
    assert pa.array(column) == sizes
    assert column.sort().to_list() == ["large", "medium", "small", None]
    enum = pl.DataFrame({"e": pl.Series(["b", "a", "b"], dtype=pl.Enum(["b", "c", "a"]))})
    assert pl.DataFrame(ctx.from_arrow(enum)).equals(enum)


def test_dictionaries_that_outgrow_their_indices_or_hold_other_types(ctx):
    def chunk(values):
        return pa.DictionaryArray.from_arrays(pa.array(range(len(values)), pa.int8()), values)

    texts = [str(i) for i in range(200)]
    merged = ctx.column(pa.chunked_array([chunk(texts[:100]), chunk([*texts[100:], None, "0"])]))
    assert pa.array(merged).to_pylist() == [*texts, None, "0"]
    for values in ([7, None, -1], [True, False, None], [0.5, 2.0, None]):
        assert (
            ctx.column(pa.chunked_array([chunk(values), chunk(values[::-1])])).to_list()
            == values + values[::-1]
        )


def test_an_empty_dictionary_gains_the_strings_of_a_concat(ctx):
    empty = ctx.column(pa.array([None], pa.string()).dictionary_encode())
    assert pa.array(empty).dictionary.to_pylist() == []
    assert pa.array(vc.concat([empty, ctx.column(pa.array([""]))])).to_pylist() == [None, ""]


def test_malformed_strings_are_refused(ctx):
    def buffer(*numbers):
        return pa.array(numbers, pa.int32()).buffers()[1]

    cases = {
        "offsets of row 0": pa.Array.from_buffers(
            pa.string(), 2, [None, buffer(0, 9, 2), pa.py_buffer(b"ab")]
        ),
        "view in row 0": pa.Array.from_buffers(
            pa.string_view(), 1, [None, buffer(20, 0, 0, 5), pa.py_buffer(bytes(24))]
        ),
        "index 2 into a dictionary of 2": pa.DictionaryArray.from_arrays(
            [0, 2], ["a", "b"], safe=False
        ),
    }
    for cause, array in cases.items():
        with pytest.raises(vc.InvalidArrowError, match=cause):
            ctx.column(array)


@pytest.mark.parametrize(
    ("error", "cause", "build"),
    [
        (vc.TypeMismatchError, "add needs numbers, not string", lambda: col("s") + 1),
        (vc.TypeMismatchError, "no type holds both string and int64", lambda: col("s") == 1),
        (
            vc.TypeMismatchError,
            "needs a string or binary, not int64",
            lambda: col("i").str.len_bytes(),
        ),
        (vc.TypeMismatchError, "there is no sum of string", lambda: col("s").sum()),
        (vc.TypeMismatchError, "cannot look for the string", lambda: col("i").is_in(["1"])),
        (vc.TypeMismatchError, "a list of members", lambda: col("s").is_in("ab")),
        (vc.TypeMismatchError, "no cast from string to float64", lambda: col("s").cast("float64")),
        (
            vc.InvalidArgumentError,
            "takes a string literal",
            lambda: col("s").str.starts_with(col("s")),
        ),
        (vc.InvalidArgumentError, "length -1", lambda: col("s").str.slice(0, -1)),
    ],
)
def test_misuse_is_refused(ctx, error, cause, build):
    with pytest.raises(error, match=cause):
        ctx.from_arrow(pa.table({"s": ["a"], "i": [1]})).select(build())


def test_equal_views_are_equal_strings_only_within_a_chunk(ctx):
    # Their views have the same size, prefix, buffer and offset.
    chunks = [pa.array([f"a long string {i}", "short", None], pa.string_view()) for i in range(3)]
    repeated = [pa.concat_arrays([chunk] * 400)[1:] for chunk in chunks]
    views = pa.chunked_array([*chunks, *repeated])
    assert ctx.column(views).to_list() == views.to_pylist()


@pytest.mark.parametrize("layout", [pa.string(), pa.string_view()])
def test_strings_that_differ_in_one_byte_stay_apart(ctx, layout):
    texts = ["a" * size for size in range(41)]
    texts += [f"{text[:at]}b{text[at + 1 :]}" for text in texts for at in range(len(text))]
    source = pa.array([*texts, None] * 3, layout)
    assert pa.array(ctx.column(source)) == source


@pytest.mark.parametrize("test", COMPARISONS)
def test_two_dictionaries_are_compared_by_their_codes(ctx, test):
    rng = random.Random(6)
    a, b = (
        rng.choices([None, *letters], k=3000) for letters in (["", "b", "bb", "d", "z"], "abcd")
    )
    table = ctx.from_arrow(pa.table({"a": a, "b": b}))
    cases = [
        (test(col("a"), col("b")), each(test, a, b)),
        (test(col("b"), col("a")), each(test, b, a)),
    ]
    check(table, cases)


def test_extremes_of_strings_with_long_shared_prefixes(every_ctx):
    rng = random.Random(7)
    stems = ["/a/long/shared/path/", "/a/long/shared/", "/a/long/shared/path/\xff", "/b", ""]
    texts = [rng.choices(stems, (20, 1, 1, 1, 1))[0] + str(rng.randrange(999)) for _ in range(600)]
    table = every_ctx.from_arrow(pa.table({"s": texts, "k": list(range(100)) * 6}))
    groups = table.group_by("k", maintain_order=True).agg(least=col("s").min(), most=col("s").max())
    assert groups.collect().to_dict() == {
        "k": list(range(100)),
        "least": [min(texts[k::100]) for k in range(100)],
        "most": [max(texts[k::100]) for k in range(100)],
    }
