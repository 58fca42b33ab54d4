"""The shapes of TPC-H's Q6 and Q1, on one table with its distributions."""

import datetime
import decimal
import functools
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from measure import Case, Run

from bench import Bench


def as_decimals(hundredths: pa.Array) -> pa.Array:
    return hundredths.cast(pa.decimal128(19, 0)).view(pa.decimal128(15, 2))


def q6(bench: Bench, money: str, nulls: float) -> Case:
    """Integers are hundredths, as a decimal(15, 2) holds them."""
    draw = functools.partial(bench.random.integers, size=bench.rows)
    first, end = datetime.date(1994, 1, 1), datetime.date(1995, 1, 1)
    days = [(day - datetime.date(1970, 1, 1)).days for day in (first, end)]
    arrays = [draw(0, 11), draw(1, 51) * 100, draw(90_000, 10_500_000)]
    low, high, limit = 5, 7, 2400
    if money == "float64":
        arrays, (low, high, limit) = [array / 100 for array in arrays], (0.05, 0.07, 24.0)
    arrays.insert(0, draw(8036, 10562, dtype=np.int32))
    names = ("shipped", "discount", "quantity", "price")
    columns = {name: bench.with_nulls(x, nulls) for name, x in zip(names, arrays, strict=True)}
    columns["shipped"] = columns["shipped"].view(pa.date32())

    if money == "decimal":
        low, high, limit = (decimal.Decimal(each).scaleb(-2) for each in (low, high, limit))
        columns |= {name: as_decimals(columns[name]) for name in names[1:]}

    def query(vc: Any, table: Any) -> Any:
        shipped, discount, quantity, price = map(vc.col, names)
        kept = table.filter(
            shipped >= first, shipped < end, discount.is_between(low, high), quantity < limit
        )
        return kept.select((price * discount).sum()).collect

    def with_arrow() -> float:
        shipped, discount, quantity, _ = map(pc.field, names)
        keep = (shipped >= first) & (shipped < end) & (discount >= low) & (discount <= high)
        kept = pa.table(columns).filter(keep & (quantity < limit))
        return pc.sum(pc.multiply(kept["price"], kept["discount"])).as_py()

    def with_numpy() -> float:
        shipped, discount, quantity, price = arrays
        keep = (shipped >= days[0]) & (shipped < days[1]) & (quantity < limit)
        keep = np.flatnonzero(keep & (discount >= low) & (discount <= high))
        return (price[keep] * discount[keep]).sum().item()

    sql = f"""select sum(price * discount) from t where shipped >= '{first}' and shipped < '{end}'
              and discount between {low} and {high} and quantity < {limit}"""
    case = Case([with_arrow()], bench.dataframes(columns, query, sql))
    case.contenders["arrow"] = lambda: Run(with_arrow)
    if money == "decimal":
        # Polars rounds each product to the larger scale.
        case.contenders = {name: case.contenders[name] for name in ("python", "duckdb", "arrow")}
    elif not nulls:
        case.contenders["numpy"] = lambda: Run(with_numpy)
        on_cuda = functools.partial(bench.cuda.q6, arrays, [*days, low, high, limit])
        case.contenders["cub"] = lambda: on_cuda(fused=False)
        case.contenders["cub fused by hand"] = lambda: on_cuda(fused=True)
    return case


def q1(bench: Bench, money: str) -> Case:
    """Two keys of strings, four sums, three means and a count. 98% of the rows are kept."""
    draw = functools.partial(bench.random.integers, size=bench.rows)
    limit = datetime.date(1998, 10, 15)
    days, flags, statuses = draw(8036, 10562, dtype=np.int32), draw(0, 3), draw(0, 2)
    amounts = [draw(1, 51) * 100, draw(90_000, 10_500_000), draw(0, 11), draw(0, 9)]
    names = ("quantity", "price", "discount", "tax")
    columns = {
        name: as_decimals(pa.array(each)) if money == "decimal" else pa.array(each / 100)
        for name, each in zip(names, amounts, strict=True)
    }
    columns["shipped"] = pa.array(days).view(pa.date32())
    columns["flag"] = pa.array(["A", "N", "R"]).take(flags)
    columns["status"] = pa.array(["F", "O"]).take(statuses)

    def query(vc: Any, table: Any) -> Any:
        quantity, price, discount, tax = map(vc.col, names)
        net = price * (1 - discount)
        sums = [each.sum() for each in (quantity, price, net, net * (1 + tax))]
        results = [*sums, quantity.mean(), price.mean(), discount.mean(), vc.len()]
        groups = table.filter(vc.col("shipped") <= limit).group_by("flag", "status")
        return (
            groups.agg(each.alias(str(i)) for i, each in enumerate(results))
            .sort("flag", "status")
            .collect
        )

    def with_numpy() -> list[float]:
        is_kept = days <= (limit - datetime.date(1970, 1, 1)).days
        groups = np.where(is_kept, 2 * flags + statuses, 6)
        quantity, price, discount, tax = (each / 100 for each in amounts)
        net, counts = price * (1 - discount), np.bincount(groups)[:6]
        sums = [
            np.bincount(groups, each)[:6]
            for each in (quantity, price, net, net * (1 + tax), discount)
        ]
        results = [*sums[:4], sums[0] / counts, sums[1] / counts, sums[4] / counts, counts]
        return np.concatenate(results).astype(float).tolist()

    sql = f"""select flag, status, sum(quantity), sum(price), sum(price * (1 - discount)),
              sum(price * (1 - discount) * (1 + tax)), avg(quantity), avg(price), avg(discount),
              count(*) from t where shipped <= '{limit}' group by all order by 1, 2"""
    return Case(
        with_numpy(),
        bench.dataframes(columns, query, sql),
        lambda answer: [float(value) for column in answer[2:] for value in column.to_pylist()],
    )
