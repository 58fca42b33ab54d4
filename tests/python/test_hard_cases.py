"""Inputs on which other engines have gone wrong: small, and repeated past a span and a batch."""

import math
from math import inf, nan

import numpy as np
import pyarrow as pa
import pytest
import vulkan_columnar as vc


@pytest.fixture(params=[1, 5000])
def times(request):
    return request.param


def repeated_order(groups, length, times):
    """The stable order of a repeated column, from the groups of equal rows in one repeat."""
    return [k * length + row for group in groups for k in range(times) for row in group]


def test_nans_of_either_sign_sort_last(every_ctx, times):
    column = every_ctx.column(pa.array([2, -nan, -inf, nan, -3, -1, inf] * times))
    expected = repeated_order([[2], [4], [5], [0], [6], [1, 3]], 7, times)
    assert column.arg_sort().to_list() == expected


def test_zeros_are_one_key_and_keep_their_signs(every_ctx, times):
    column = every_ctx.column(pa.array([-0.0, 4, 0.0, -0.0] * times))
    assert column.arg_sort().to_list() == repeated_order([[0, 2, 3], [1]], 4, times)
    assert [math.copysign(1, x) for x in column.sort()][: 3 * times] == [-1, 1, -1] * times
    assert column.is_in([0.0]).to_list() == [True, False, True, True] * times


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([nan, nan], nan),
        ([-inf], -inf),
        ([-8.0, -3.0], -3.0),
        ([-8, -3], -3),
        ([nan, 6, -4], 6.0),
        ([6, nan, -4], 6.0),
        ([-4, 6, nan], 6.0),
        ([0.0, -0.0], 0.0),
    ],
)
def test_max(every_ctx, times, values, expected):
    assert repr(every_ctx.column(pa.array(values * times)).max()) == repr(expected)


def test_descending_sort_is_stable(every_ctx, times):
    column = every_ctx.column(pa.array([5, None, 8, 5, None, 8] * times))
    expected = repeated_order([[2, 5], [0, 3], [1, 4]], 6, times)
    assert column.arg_sort(descending=True).to_list() == expected


def test_bytes_under_nulls_are_not_keys(every_ctx, times):
    rows = 67 * times
    garbage = pa.array(np.arange(rows, 0, -1, dtype=np.int32), mask=np.ones(rows, bool))
    table = every_ctx.table({"a": pa.array([3] * rows, pa.uint8()), "b": garbage})
    assert table.with_row_index().sort("a", "b").collect()["index"].to_list() == list(range(rows))


def test_slice_with_nulls_at_word_edges(every_ctx):
    array = pa.array([None if x in (31, 32, 64) else x for x in range(70)])
    for column in (every_ctx.column(array.slice(29, 37)), every_ctx.column(array).slice(29, 37)):
        assert [row for row, x in enumerate(column) if x is None] == [2, 3, 35]
        assert (column.count(), column.sum()) == (34, 1612)


def test_filter_carries_nulls(every_ctx, times):
    values = every_ctx.column(pa.array([None if x % 5 == 0 else x for x in range(513)] * times))
    kept = values.filter(every_ctx.column(pa.array(np.tile(np.arange(513) % 2 == 0, times))))
    expected = (257 * times, 52 * times, 52532 * times)
    assert (len(kept), len(kept) - kept.count(), kept.sum()) == expected


def test_empty_chunks(every_ctx, times):
    nothing = every_ctx.column(pa.chunked_array([], pa.int64()))
    assert (len(nothing), nothing.sum(), nothing.count()) == (0, None, 0)
    chunks = [pa.array(chunk, pa.int64()) for chunk in ([], [4, None], [], [1], [])]
    assert every_ctx.column(pa.chunked_array(chunks * times)).sum() == 5 * times


def test_sum_of_int32_does_not_wrap(every_ctx, times):
    column = every_ctx.column(pa.array([1_500_000_000] * 3 * times, pa.int32()))
    assert column.sum() == 4_500_000_000 * times


def test_remainders(every_ctx, times):
    def column(values, dtype):
        return every_ctx.column(pa.array(values * times, dtype))

    dividends, divisors = column([-(2**31), -11, 11], "int32"), column([-1, 4, -4], "int32")
    assert dividends.rem(divisors).to_list() == [0, -3, 3] * times
    assert (dividends // divisors).to_list() == [-(2**31), -3, -3] * times
    assert (column([2**62 + 5], "int64") // 3).to_list() == [1537228672809129303] * times


def test_cast_at_the_edge_of_int32(every_ctx, times):
    column = every_ctx.column(pa.array([2147483647.6, 5e9] * times))
    with pytest.raises(vc.ValueOverflowError, match="5000000000"):
        column.cast(pa.int32())
    assert column.cast(pa.int32(), strict=False).to_list() == [2147483647, None] * times


def test_float32_sums_in_float64(every_ctx, times):
    values = np.tile(np.array([2**24] + [1] * 1000, np.float32), min(times, 50))
    assert every_ctx.column(pa.array(values)).sum() == 16778216 * min(times, 50)


def test_zeros_are_one_group_and_join_each_other(ctx, times):
    table = ctx.table({"k": pa.array([-0.0, 4, 0.0, -0.0] * times)})
    sizes = table.group_by("k", maintain_order=True).len().collect()
    assert sizes.to_dict() == {"k": [0, 4], "len": [3 * times, times]}
    zero = ctx.table({"k": pa.array([0.0])})
    joined = table.with_row_index().join(zero, "k", maintain_order="left").collect()
    assert joined["index"].to_list() == repeated_order([[0, 2, 3]], 4, times)


def test_nulls_are_one_group_whatever_lies_under_them(ctx, times):
    rows = 67 * times
    hidden = pa.array(np.arange(rows, dtype=np.int32), mask=np.ones(rows, bool))
    table = ctx.table({"a": pa.array([3] * rows, pa.uint8()), "b": hidden})
    assert table.group_by("a", "b").len().collect().to_dict() == {
        "a": [3],
        "b": [None],
        "len": [rows],
    }


def test_grouped_sums_are_wider_than_their_values(ctx):
    floats = pa.array([2.0**24] + [1] * 1000, pa.float32())
    table = ctx.table({"x": floats, "n": pa.array([1_500_000_000] * 1001, pa.int32())})
    sums = table.group_by(k=vc.lit(1)).sum().collect()
    assert sums.to_dict() == {"k": [1], "x": [16778216], "n": [1001 * 1_500_000_000]}


def test_joins_of_equal_keys_multiply(ctx):
    def nines(rows):
        return ctx.table({"k": pa.array([9] * rows)}).with_row_index()

    pairs = nines(300).join(nines(2000), "k").collect()
    assert (len(pairs), pairs["index"].sum()) == (600_000, 2000 * sum(range(300)))
    huge = nines(65_536).join(nines(65_536), "k")
    assert huge.select(vc.len()).collect().item() == 2**32
    last = huge.slice(2**32 - 1).collect()
    assert last.to_dict() == {"index": [65_535], "k": [9], "index_right": [65_535]}
