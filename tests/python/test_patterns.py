"""Regular expressions beside Polars, LIKE beside DuckDB, and what each refuses."""

import random
import sys

import duckdb
import polars as pl
import pyarrow as pa
import pytest
import vulkan_columnar as vc

# The Kelvin sign, the long s and the final sigma fold to other letters.
ALPHABET = "aaabbbc\nAB kK_1-]%\\.\0é\u212a\u017f\u03c2Σ٣€😀\u2003\u07ff\u0800\uffff\U0010ffff"
ATOMS = [
    *"aaabbbcBk.^$\néΣ😀",
    *(r"\A", r"\z", r"\d", r"\s", r"\S", r"\x41", r"\u00e9", r"\.", r"\P{Lu}", r"(?-u:\w)"),
    *("[ab]", "[^a]", "[]-]", "[^b-€]", "[[:^lower:]]", r"[\x{7ff}-\x{10000}]", r"[^\W\d]", ""),
]
GROUPS = ["(", "(?:", "(?i:", "(?m:", "(?s:", "((?mi)"]
REPETITIONS = ["", "*", "+", "?", "*?", "{2}", "{0,2}", "{2,}", "{1,3}?"]
TEXT = vc.col("text")


def random_texts(rng):
    """Half are of a few letters, so that longer patterns match too."""
    letters = [ALPHABET[:8], ALPHABET] * 200
    return ["", None, *("".join(rng.choices(some, k=rng.randint(1, 7))) for some in letters)]


def random_regex(rng, depth=3):
    if depth == 0:
        return rng.choice(ATOMS)
    left, right = random_regex(rng, depth - 1), random_regex(rng, rng.randrange(depth))
    group = f"{rng.choice(GROUPS)}{left}){rng.choice(REPETITIONS)}"
    return rng.choice([left + right, left + right, f"{left}|{right}", group, group])


def patterns_to_try(ctx):
    """A software driver takes long to compile each query."""
    return 150 if ctx.device == "CPU" or ctx.info().is_gpu else 10


def load(ctx, texts):
    return ctx.from_arrow(pa.table({"text": texts}))


def matches(table, predicate):
    return table.select(predicate).collect()["text"].to_list()


def test_regex_agrees_with_polars(ctx):
    rng = random.Random(1)
    texts = random_texts(rng)
    table, series = load(ctx, texts), pl.Series(texts)
    for _ in range(patterns_to_try(ctx)):
        pattern = random_regex(rng)
        expected = series.str.contains(pattern).to_list()
        assert matches(table, TEXT.str.contains(pattern)) == expected, pattern


def test_unicode_classes_agree_with_polars_on_every_code_point(ctx):
    texts = pa.array(chr(p) for p in range(sys.maxunicode + 1) if not 0xD800 <= p < 0xE000)
    table, series = load(ctx, texts), pl.Series(texts)
    for pattern in (r"\d", r"\s", r"\w", ".", r"\p{Cn}", r"\p{Ll}", r"\pS", r"(?i)\p{Lu}"):
        actual = pl.DataFrame(table.select(TEXT.str.contains(pattern)).collect())["text"]
        assert actual.equals(series.str.contains(pattern)), pattern


def test_like_agrees_with_duckdb(ctx):
    rng = random.Random(2)
    texts = random_texts(rng)
    table, peer = load(ctx, texts), duckdb.connect()
    peer.register("texts", pa.table({"text": texts}))
    for _ in range(patterns_to_try(ctx)):
        escape = rng.choice("\\c")
        pieces = [*"%%%___aabb\né😀", escape + "%", escape + "_", escape * 2]
        pattern = "".join(rng.choices(pieces, k=rng.randrange(6)))
        rows = peer.execute("select text like ? escape ? from texts", [pattern, escape]).fetchall()
        assert matches(table, TEXT.str.like(pattern, escape)) == [row[0] for row in rows], pattern


@pytest.mark.parametrize("needle", ["", "abab", ".*", "%\\\0", "é", "a" * 4096], ids=len)
def test_literals_have_no_special_characters(ctx, needle):
    texts = ["", "x", needle, needle[:-1], needle[:2] + needle, f"{needle}x", f"x{needle}x"]
    table = load(ctx, texts)
    assert matches(table, TEXT.str.contains(needle, literal=True)) == [needle in t for t in texts]
    assert matches(table, TEXT.str.starts_with(needle)) == [t.startswith(needle) for t in texts]
    assert matches(table, TEXT.str.ends_with(needle)) == [t.endswith(needle) for t in texts]


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (r"(a)\1", "backreference"),
        ("(?P<n>a)(?P=n)", "backreference"),
        ("a(?=b)", "look-around"),
        ("(?<!a)b", "look-around"),
        ("(?>a)", "atomic group"),
        (r"\bword", "word boundary"),
        (r"word\>", "word boundary"),
        ("[a-z&&b]", "set operation"),
        ("[a-z--b]", "set operation"),
        ("[a[bc]]", "nested class"),
        (r"\p{Greek}", "Unicode property"),
        ("(?x)a b", "flag x"),
        ("(?R)a$", "flag R"),
        ("(?-u).", "more than ASCII"),
        (r"[^\x{D7FF}\x{E000}]", "negated class"),
        ("a{1001}", "count above 1000"),
        ("a{99999999999999999999}", "count above 1000"),
        ("(" * 65 + ")" * 65, "64 deep"),
        ("a" + "*" * 65, "64 deep"),
        ("a" * 16_001, "limit is 16000"),
        ("(a|b)*a(a|b){30}", "too many states"),
        ("(a|b)*a(a|b){14}$", "too many states"),
        ("(a{1000}){1000}", "too many states"),
        ("(((){1000}){1000}){1000}", "steps"),
    ],
    ids=lambda text: text[:24],
)
def test_what_is_outside_the_subset_is_refused_by_name(ctx, pattern, words):
    with pytest.raises(vc.UnsupportedError, match=words):
        matches(load(ctx, ["a"]), TEXT.str.contains(pattern))


def test_patterns_at_the_limits_work(ctx):
    table = load(ctx, ["a" * 999, "a" * 1000])
    for pattern in ("a{1000}", "(" * 63 + "a{1000}" + ")" * 63, "^" + "a" * 1000 + "$" * 14_999):
        assert matches(table, TEXT.str.contains(pattern)) == [False, True]


@pytest.mark.parametrize(
    ("pattern", "position"),
    [
        ("(ab", 3),
        ("a)b", 2),
        ("[ab", 3),
        ("[b-a]", 4),
        (r"[\d-a]", 4),
        ("a|*", 2),
        ("a{,2}", 2),
        ("a{3,2}", 6),
        ("ab\\", 3),
        (r"\q", 2),
        (r"\x{D800}", 8),
        ("(?z)", 3),
        ("(?<n>a)(?<n>b)", 12),
    ],
)
def test_a_malformed_regex_is_reported_with_the_position(ctx, pattern, position):
    with pytest.raises(vc.InvalidArgumentError, match=f"at byte {position}:"):
        matches(load(ctx, ["a"]), TEXT.str.contains(pattern))


def test_like_must_not_end_with_its_escape(ctx):
    with pytest.raises(vc.InvalidArgumentError, match="escape character"):
        matches(load(ctx, ["a"]), TEXT.str.like("a\\"))


@pytest.mark.parametrize("parts", [["a"], ["ab"], ["aab"], ["abab", "ba"], ["bca", "c", "aa"]])
def test_literals_at_every_place_in_longer_strings(ctx, parts):
    rng = random.Random(5)
    texts = ["".join(rng.choices("abc.", (1, 1, 1, 5), k=rng.randrange(70))) for _ in range(3000)]
    expected = pl.Series(texts).str.contains(".*".join(parts)).to_list()
    assert matches(load(ctx, texts), TEXT.str.like("%".join(["", *parts, ""]))) == expected
