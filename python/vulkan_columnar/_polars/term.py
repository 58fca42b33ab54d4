"""A translated expression."""

import dataclasses
from typing import Any

import polars as pl

from .._expr import Expr
from .._handover.fallback import require


@dataclasses.dataclass(slots=True)
class Term:
    expr: Expr
    dtype: pl.DataType
    is_scalar: bool  # Whether it has one value for all rows, or for each group.
    # Of a literal. The planner can estimate a comparison with `bare`, which has no type yet.
    bare: Expr | None = None
    value: Any = None

    def constant(self, user: str, *, may_be_null: bool = False) -> Any:
        is_known = self.bare is not None and (may_be_null or self.value is not None)
        require(is_known, f"{user} with an argument that is computed or null")
        return self.value
