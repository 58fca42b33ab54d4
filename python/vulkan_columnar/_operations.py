"""The row-wise operations that expressions and columns share."""

import builtins
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import NoReturn, Self

from . import _native
from ._errors import TypeMismatchError
from ._literals import to_scalar
from ._namespaces import CalendarOperations, StringOperations
from ._types import DataType, type_code
from ._values import (
    CLOSED,
    QUOTIENT_MODES,
    ROUND_MODES,
    Closed,
    QuotientMode,
    RoundMode,
    Value,
    checked_int,
    option_code,
)


class RowOperations(ABC):
    """An expression records each operation, and a column runs it at once."""

    __slots__ = ()
    # Makes a NumPy scalar on the left defer to the reflected operators.
    __array_ufunc__ = None

    @abstractmethod
    def _apply(self, build: Callable[..., _native.Expr], *operands: object) -> Self:
        """The result of `build` over an expression for each operand."""

    def _call(self, function: builtins.str, *operands: object) -> Self:
        return self._apply(lambda *arguments: _native.Expr.call(function, arguments), *operands)

    def __bool__(self) -> NoReturn:
        raise TypeMismatchError(
            "a column or an expression has no single truth value; combine conditions with "
            "&, | and ~, each in parentheses, or use is_between and is_in"
        )

    def __add__(self, other: Self | Value) -> Self:
        return self._call("add", self, other)

    def __radd__(self, other: Value) -> Self:
        return self._call("add", other, self)

    def __sub__(self, other: Self | Value) -> Self:
        return self._call("sub", self, other)

    def __rsub__(self, other: Value) -> Self:
        return self._call("sub", other, self)

    def __mul__(self, other: Self | Value) -> Self:
        return self._call("mul", self, other)

    def __rmul__(self, other: Value) -> Self:
        return self._call("mul", other, self)

    def __truediv__(self, other: Self | Value) -> Self:
        return self._call("div", self, other)

    def __rtruediv__(self, other: Value) -> Self:
        return self._call("div", other, self)

    def __floordiv__(self, other: Self | Value) -> Self:
        return self._call("floor_div", self, other)

    def __rfloordiv__(self, other: Value) -> Self:
        return self._call("floor_div", other, self)

    def __mod__(self, other: Self | Value) -> Self:
        return self._call("mod", self, other)

    def __rmod__(self, other: Value) -> Self:
        return self._call("mod", other, self)

    def __neg__(self) -> Self:
        return self._call("negate", self)

    def __abs__(self) -> Self:
        return self._call("abs", self)

    def __eq__(self, other: object) -> Self:  # type: ignore[override]
        return self._call("eq", self, other)

    def __ne__(self, other: object) -> Self:  # type: ignore[override]
        return self._call("ne", self, other)

    def __lt__(self, other: Self | Value) -> Self:
        return self._call("lt", self, other)

    def __le__(self, other: Self | Value) -> Self:
        return self._call("le", self, other)

    def __gt__(self, other: Self | Value) -> Self:
        return self._call("gt", self, other)

    def __ge__(self, other: Self | Value) -> Self:
        return self._call("ge", self, other)

    def __and__(self, other: Self | Value) -> Self:
        return self._call("and", self, other)

    def __or__(self, other: Self | Value) -> Self:
        return self._call("or", self, other)

    def __xor__(self, other: Self | Value) -> Self:
        return self._call("xor", self, other)

    def __invert__(self) -> Self:
        return self._call("not", self)

    __hash__ = None  # type: ignore[assignment]
    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    # Polars' names for the operators.
    add, sub, mul, truediv = __add__, __sub__, __mul__, __truediv__
    floordiv, mod, neg, abs = __floordiv__, __mod__, __neg__, __abs__
    eq, ne, lt, le, gt, ge = __eq__, __ne__, __lt__, __le__, __gt__, __ge__
    and_, or_, xor, not_ = __and__, __or__, __xor__, __invert__

    def rem(self, other: Self | Value) -> Self:
        """The remainder with the dividend's sign, as in C. `%` has the divisor's."""
        return self._call("rem", self, other)

    def quotient(
        self, other: Self | Value, scale: int, mode: QuotientMode = "half_to_even"
    ) -> Self:
        """Decimals or integers divided exactly, to `scale` digits. Null where `other` is 0."""
        digits = checked_int(scale, "scale", bits=31)
        code = option_code(mode, QUOTIENT_MODES, "mode")
        return self._apply(lambda left, right: left.quotient(right, digits, code), self, other)

    def sqrt(self) -> Self:
        return self._call("sqrt", self)

    def round(self, decimals: int = 0, mode: RoundMode = "half_to_even") -> Self:
        digits = checked_int(decimals, "decimals", bits=31)
        code = option_code(mode, ROUND_MODES, "mode")
        return self._apply(lambda value: value.round(digits, code), self)

    def is_null(self) -> Self:
        return self._call("is_null", self)

    def is_not_null(self) -> Self:
        return self._call("is_not_null", self)

    def is_nan(self) -> Self:
        return self._call("is_nan", self)

    def fill_null(self, value: Self | Value) -> Self:
        return self._call("fill_null", self, value)

    def is_between(
        self, lower_bound: Self | Value, upper_bound: Self | Value, closed: Closed = "both"
    ) -> Self:
        code = option_code(closed, CLOSED, "closed")
        return self._apply(
            lambda value, lower, upper: value.is_between(lower, upper, code),
            self,
            lower_bound,
            upper_bound,
        )

    def is_in(self, other: Iterable[Value]) -> Self:
        """Whether the value is among `other`. All NaNs are equal here, and so are both zeros."""
        if isinstance(other, builtins.str | bytes):
            raise TypeMismatchError(f"is_in takes a list of members, not the one value {other!r}")
        members = [to_scalar(member) for member in other]
        return self._apply(lambda value: value.is_in(members), self)

    def cum_sum(self) -> Self:
        """Each row plus all before it. Nulls stay null, and add nothing."""
        return self._apply(lambda value: value.cum_sum(), self)

    def cast(self, dtype: DataType, *, strict: bool = True, wrap_numerical: bool = False) -> Self:
        """Converts to an Arrow type or its name. What does not fit raises, is null, or wraps."""
        code = type_code(dtype)
        if wrap_numerical:
            return self._apply(lambda value: value.wrap(code), self)
        return self._apply(lambda value: value.cast(code, bool(strict)), self)

    @property
    def str(self) -> StringOperations[Self]:
        return StringOperations(lambda function, *literals: self._call(function, self, *literals))

    @property
    def dt(self) -> CalendarOperations[Self]:
        return CalendarOperations(lambda function, *literals: self._call(function, self, *literals))
