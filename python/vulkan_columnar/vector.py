"""SIMD kernels on the caller's own buffers, such as NumPy's arrays, with no context.

They run on the calling thread, write into the buffers that they are given, and know nothing of
nulls. Operands are contiguous arrays of one numeric type and length, or one is a number.
A bitmap is any writable buffer of `bitmap_words(count)` 64-bit words, in Arrow's bit order.
"""

import itertools

from . import _native
from ._native import (
    add,
    bitmap_words,
    div,
    eq,
    floor_div,
    ge,
    gt,
    guarded_div,
    guarded_floor_div,
    guarded_mod,
    guarded_rem,
    le,
    lt,
    mod,
    mul,
    ne,
    negate,
    rem,
    set_target,
    sub,
    target,
)

__all__ = [
    "add",
    "bitmap_words",
    "div",
    "eq",
    "floor_div",
    "ge",
    "gt",
    "guarded_div",
    "guarded_floor_div",
    "guarded_mod",
    "guarded_rem",
    "le",
    "lt",
    "mod",
    "mul",
    "ne",
    "negate",
    "rem",
    "set_target",
    "sub",
    "target",
    "targets",
]


def targets() -> list[str]:
    """The instruction sets that `set_target` takes on this processor, best first."""
    return list(
        filter(None, itertools.takewhile(bool, map(_native.target_name, itertools.count())))
    )
