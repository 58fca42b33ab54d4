"""How Polars' types are held. An enum is its codes, which keep its order."""

import functools

import polars as pl

from .._handover.fallback import decline

_PLAIN: dict[type, str] = {
    pl.Null: "null",
    pl.Boolean: "bool",
    pl.Date: "date32",
    pl.String: "string",
    pl.Categorical: "string",
    pl.Binary: "binary",
    **{
        dtype: dtype.__name__.lower()
        for family in (
            (pl.Int8, pl.Int16, pl.Int32, pl.Int64),
            (pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64),
            (pl.Float32, pl.Float64),
        )
        for dtype in family
    },
}


def is_held(dtype: pl.DataType) -> bool:
    return type(dtype) in _PLAIN or type(dtype) in (pl.Decimal, pl.Datetime, pl.Duration, pl.Enum)


def our_type(dtype: pl.DataType) -> str:
    if plain := _PLAIN.get(type(dtype)):
        return plain
    match dtype:
        case pl.Decimal():
            return f"decimal({dtype.precision}, {dtype.scale})"
        case pl.Datetime():
            zone = f", tz={dtype.time_zone}" if dtype.time_zone else ""
            return f"timestamp[{dtype.time_unit}{zone}]"
        case pl.Duration():
            return f"duration[{dtype.time_unit}]"
        case pl.Enum():
            return _PLAIN[type(pl.Series(dtype=dtype).to_physical().dtype)]
    return decline(f"the type {dtype}")


def to_held(series: pl.Series) -> pl.Series:
    return (series.to_physical() if isinstance(series.dtype, pl.Enum) else series).alias("")


def from_held(series: pl.Series, dtype: pl.DataType) -> pl.Series:
    if isinstance(dtype, pl.Enum):
        return dtype.categories.cast(dtype).gather(series)
    if isinstance(dtype, pl.Categorical):
        series = series.cast(pl.String)
    return series if series.dtype == dtype else series.cast(dtype)


@functools.cache
def is_subrange(source: pl.DataType, target: pl.DataType) -> bool:
    """Whether one integer type has all the values of another."""
    limits = pl.Series([None], dtype=source)
    return all(
        limit.cast(target, strict=False).null_count() == 0
        for limit in (limits.lower_bound(), limits.upper_bound())
    )
