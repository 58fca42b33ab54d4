"""What happens to work that we cannot take."""

import functools
import sys
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NoReturn

from .._context import Context
from .._errors import FallbackWarning, UnsupportedError, ValueOverflowError
from .._values import option_code

type Fallback = Literal["warn", "raise", "silent"]


def decline(what: str) -> NoReturn:
    raise UnsupportedError(f"{what} is not supported")


def require(is_understood: object, what: str) -> None:
    if not is_understood:
        decline(what)


def checked_fallback(fallback: Fallback) -> Fallback:
    option_code(fallback, ("warn", "raise", "silent"), "fallback")
    return fallback


def reason_of(error: Exception) -> str:
    is_in_data = isinstance(error, ValueOverflowError)
    return f"the data has a value that only it handles ({error})" if is_in_data else str(error)


def report(fallback: Fallback, engine: str, reasons: Iterable[str]) -> None:
    """One warning or error for all the reasons, if there are any."""
    listed = "; ".join(dict.fromkeys(reasons))
    if listed and fallback == "raise":
        raise UnsupportedError(f"part of this query needs {engine}: {listed}")
    if listed and fallback == "warn":
        files = __file__, str(sys.modules[engine.lower()].__file__)
        warnings.warn(
            f"part of this query stays with {engine}: {listed}",
            FallbackWarning,
            skip_file_prefixes=(str(Path(files[0]).parents[1]), str(Path(files[1]).parent)),
        )


@functools.cache
def default_context() -> Context:
    return Context()
