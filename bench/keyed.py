"""The cases that work on keys: sorts, group-bys and joins."""

import ctypes
import importlib
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from measure import Case, Run, chunked

from bench import Bench

type Shape = Literal["uniform", "nulls", "zipf", "dominant"]

DESCENDING = 1
NULL_SHARE = 0.05


def draw(bench: Bench, count: int, shape: Shape) -> np.ndarray:
    """A number below `count` for each row. Which are the frequent ones is random."""
    if count == bench.rows and shape in ("uniform", "nulls"):
        return bench.random.permutation(count)
    if shape == "zipf":
        # Number k has a share of about 1 / k.
        ranks = np.exp(bench.random.random(bench.rows) * np.log(count + 1)).astype(np.int64) - 1
        return bench.random.permutation(count)[ranks]
    numbers = bench.random.integers(0, count, bench.rows)
    if shape == "dominant":
        numbers[bench.random.random(bench.rows, np.float32) < 0.9] = numbers[0]
    return numbers


def scattered(numbers: np.ndarray, dtype: str) -> np.ndarray:
    """Spreads numbers over the type's whole range, one to one and with no pattern to exploit."""
    words = numbers.astype(f"u{np.dtype(dtype).itemsize}")
    for multiplier in (0xA24BAED4963EE407, 0x9FB21C651E98DF25):
        words *= words.dtype.type(multiplier % (1 << 8 * words.itemsize))
        words ^= words >> words.dtype.type(4 * words.itemsize - 1)
    return words.view(dtype)


def on_torch(arrays: list[np.ndarray], work: Callable, answer: Callable) -> Run:
    torch = importlib.import_module("torch")
    tensors = [torch.from_numpy(array).cuda() for array in arrays]

    def finished() -> Any:
        result = work(torch, *tensors)
        torch.cuda.synchronize()
        return result

    return Run(finished, lambda result: answer(result.cpu().numpy()))


def sort(bench: Bench, dtype: str, shape: Shape = "uniform", *, has_payload: bool) -> Case:
    if dtype == "int64":
        keys = draw(bench, 10**6, shape)
    elif shape in ("uniform", "nulls"):
        keys = bench.full_range(dtype)
    else:
        keys = scattered(draw(bench, bench.rows, shape), dtype)
    payload = bench.full_range("uint32") if has_payload else None
    columns = {"key": bench.with_nulls(keys, NULL_SHARE * (shape == "nulls"))}
    columns |= {"payload": payload} if has_payload else {}

    def is_sorted_stably(*results: pa.ChunkedArray) -> list:
        """The order of one in 64 keys is compared, which is far quicker to find than all."""
        valid = results[0].drop_null().to_numpy()
        is_ordered = (
            bool((valid[1:] >= valid[:-1]).all()) and results[0][: len(valid)].null_count == 0
        )
        return [
            int(is_ordered),
            fingerprint(*results),
            *sampled(pa.table(results, names=list(columns))).columns,
        ]

    def sampled(table: pa.Table) -> pa.Table:
        return table.filter(pc.fill_null(table["key"], 1).to_numpy() % 64 == 0)

    contenders = bench.dataframes(
        columns,
        lambda vc, table: (
            table.sort(
                "key",
                nulls_last=True,
                **({"maintain_order": has_payload} if vc.__name__ == "polars" else {}),
            ).collect
        ),
        f"create or replace table r as select * from t order by key{', rowid' * has_payload}",
    )
    if shape != "nulls":
        contenders["cub"] = lambda: bench.cuda.sort(keys, payload)
    whole = pa.table(columns)
    expected = [1, fingerprint(*whole.columns), *sampled(whole).sort_by("key").columns]
    return Case(expected, contenders, lambda answer: is_sorted_stably(*map(chunked, answer)))


def fingerprint(*columns: Any) -> int:
    """Of rows of integers, in any order."""
    words = np.uint64(0)
    for column in columns:
        numbers = pc.fill_null(chunked(column), 123).to_numpy().astype(np.uint64)
        words = scattered(words + numbers, "uint64")
    return int(words.sum())


def top_k(bench: Bench, shape: Shape = "uniform") -> Case:
    values = bench.random.normal(0, 1000, bench.rows)
    if shape in ("zipf", "dominant"):
        values = values[draw(bench, bench.rows, shape)]
    x = bench.with_nulls(values, NULL_SHARE * (shape == "nulls"))

    def through_c() -> Run:
        column = bench.c.column(x)
        return bench.c.run(
            bench.c.eager("vc_top_k", column, ctypes.c_uint64(100), DESCENDING), column
        )

    contenders = bench.dataframes(
        {"x": x},
        lambda _, table: table.sort("x", descending=True, nulls_last=True).head(100).collect,
        "select x from t order by x desc nulls last limit 100",
    )
    contenders["c"] = through_c
    if shape != "nulls":
        contenders["torch"] = lambda: on_torch(
            [values], lambda _, x: x.topk(100).values, lambda top: [top]
        )
    return Case([np.sort(np.partition(x.drop_null().to_numpy(), -100)[-100:])[::-1]], contenders)


def grouped_sum(
    bench: Bench,
    groups: int,
    shape: Shape = "uniform",
    *,
    is_sparse: bool = False,
    dtype: str = "int32",
) -> Case:
    """Integers are full-range int32. Nulls are in both the keys and the values."""
    numbers = draw(bench, min(groups, bench.rows), shape)
    keys = scattered(numbers, "int64") if is_sparse else numbers.astype(np.int32)
    values = bench.full_range(dtype) if dtype == "int32" else bench.random.random(bench.rows) * 100
    share = NULL_SHARE * (shape == "nulls")
    columns = {"key": bench.with_nulls(keys, share), "value": bench.with_nulls(values, share)}

    def query(vc: Any, table: Any) -> Any:
        # Polars would wrap at 32 bits.
        widens = vc.__name__ == "polars" and dtype == "int32"
        value = vc.col("value").cast(vc.Int64) if widens else vc.col("value")
        return table.group_by("key").agg(value.sum()).collect

    def summary(answer: list) -> list:
        """The count of groups, and the sum of their sums with a random weight for each key."""
        key, total = (pc.fill_null(chunked(column), 0).to_numpy() for column in answer)
        weights = scattered(key, "uint64") + np.uint64(1)
        if dtype == "int32":
            return [len(key), int((weights * total.astype(np.uint64)).sum())]
        return [len(key), float((weights * total).sum())]

    def dense(sums: np.ndarray) -> list:
        return [used := np.flatnonzero(np.bincount(numbers)), sums[used]]

    def add_by_index(torch: Any, key: Any, value: Any) -> Any:
        wide = value.long() if dtype == "int32" else value
        return torch.zeros(groups, dtype=wide.dtype, device="cuda").index_add_(0, key, wide)

    total = "sum(value)::bigint" if dtype == "int32" else "sum(value)"
    contenders = bench.dataframes(
        columns, query, f"create or replace table r as select key, {total} from t group by key"
    )
    if shape == "uniform" and is_sparse:
        contenders["cub"] = lambda: bench.cuda.sum_by_key(keys, values)
    elif shape == "uniform":
        contenders["torch"] = lambda: on_torch([keys, values], add_by_index, dense)
    present = np.count_nonzero(np.bincount(numbers[columns["key"].is_valid()])) + bool(share)
    return Case([int(present), summary(list(columns.values()))[1]], contenders, summary)


def join_and_sum(bench: Bench, count: int, shape: Shape = "uniform", *, is_sparse: bool) -> Case:
    """Every row that has a key finds one partner, whose full-range int32 is summed."""
    count = min(count, bench.rows)
    numbers = bench.random.permutation(count)
    keys = scattered(numbers, "int32") if is_sparse else numbers.astype(np.int32)
    values, partners = bench.full_range("int32", count), draw(bench, count, shape)
    probes = bench.with_nulls(keys[partners], NULL_SHARE * (shape == "nulls"))

    def query(vc: Any, table: Any, other: Any) -> Any:
        value = vc.col("value").cast(vc.Int64) if vc.__name__ == "polars" else vc.col("value")
        return table.join(other, on="key").select(value.sum()).collect

    contenders = bench.dataframes(
        ({"key": probes}, {"key": keys, "value": values}),
        query,
        "select sum(value) from t join u using (key)",
    )
    return Case([int(values[partners[probes.is_valid()]].sum())], contenders)
