"""A translated expression."""

import dataclasses
from typing import Any

import pyarrow as pa

from .._expr import Expr, lit
from .._handover.fallback import require
from ._types import logical


@dataclasses.dataclass(slots=True)
class Term:
    expr: Expr
    dtype: pa.DataType
    # Of a literal. The planner can estimate a comparison with `bare`, which has no type yet.
    bare: Expr | None = None
    value: Any = None

    @classmethod
    def of_scalar(cls, scalar: pa.Scalar) -> "Term":
        dtype = logical(scalar.type)
        # Python's times would lose nanoseconds.
        is_time = pa.types.is_timestamp(dtype) or pa.types.is_duration(dtype)
        value = scalar.value if is_time else scalar.as_py()
        bare = lit(value)
        typed = bare if isinstance(value, str) else bare.cast(dtype, strict=False)
        return cls(typed, dtype, typed if is_time or value is None else bare, value)

    @property
    def is_float(self) -> bool:
        return bool(pa.types.is_floating(self.dtype))

    @property
    def is_integer(self) -> bool:
        return bool(pa.types.is_integer(self.dtype))

    @property
    def is_decimal(self) -> bool:
        return bool(pa.types.is_decimal(self.dtype))

    @property
    def is_number(self) -> bool:
        return self.is_float or self.is_integer or self.is_decimal

    def constant(self, user: str) -> Any:
        require(self.value is not None, f"{user} with an argument that is computed or null")
        return self.value
