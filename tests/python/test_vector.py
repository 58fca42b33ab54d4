"""The binding of the vector kernels. The C++ tests cover their values."""

import array

import numpy as np
import pyarrow as pa
import pytest
import vulkan_columnar as vc
from vulkan_columnar import vector

TYPES = ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"]


def bits(bitmap, count):
    return np.unpackbits(bitmap.view(np.uint8), count=count, bitorder="little").tolist()


@pytest.mark.parametrize("dtype", TYPES)
def test_every_function_on_the_cpu(dtype):
    # Long enough to release the interpreter's lock.
    a, b = np.random.default_rng(1).integers(-9, 9, (2, 20_001)).astype(dtype)
    out, bitmap = np.empty_like(a), np.empty(vector.bitmap_words(len(a)), np.uint64)
    for left, right in ((a, b), (a, 3), (a[0], b)):
        for name in ("eq", "ne", "lt", "le", "gt", "ge"):
            getattr(vector, name)(left, right, bitmap)
            assert bits(bitmap, len(a)) == getattr(left, f"__{name}__")(right).tolist()
        for name, peer in (("add", np.add), ("sub", np.subtract), ("mul", np.multiply)):
            getattr(vector, name)(left, right, out=out)
            np.testing.assert_array_equal(out, peer(left, right))
        divisions = {"div": np.divide, "rem": np.fmod, "mod": np.mod, "floor_div": np.floor_divide}
        for name, peer in divisions.items():
            with np.errstate(all="ignore"):
                expected = peer(left, right)
            result = np.empty_like(expected)
            if a.dtype.kind == "f":
                getattr(vector, name)(left, right, result)
            else:
                getattr(vector, f"guarded_{name}")(left, right, result, bitmap)
                expected = np.where(right != 0, expected, 0)
                assert bits(bitmap, len(a)) == np.broadcast_to(right != 0, len(a)).tolist()
            np.testing.assert_array_equal(result, expected)
    vector.negate(a, out)
    np.testing.assert_array_equal(out, -a)


def test_other_buffers_on_the_cpu():
    values = memoryview(pa.array([5, -1, 7], pa.int16()).buffers()[1]).cast("B")[:6].cast("h")
    out, bitmap = array.array("h", [0] * 3), bytearray(8)
    vector.sub(-32768, values, out)
    vector.gt(values, 0, bitmap)
    assert (out.tolist(), bitmap[0]) == ([32763, -32767, 32761], 0b101)


BYTES, REALS, WORD = np.ones(4, np.int8), np.ones(4, np.float32), np.ones(1, np.uint64)


@pytest.mark.parametrize(
    ("error", "cause", "action"),
    [
        (vc.TypeMismatchError, "`right` must be int8", lambda: vector.add(BYTES, REALS, BYTES)),
        (vc.TypeMismatchError, "`out` must be int8", lambda: vector.negate(BYTES, REALS)),
        (vc.TypeMismatchError, "1.5, which is no int8", lambda: vector.add(BYTES, 1.5, BYTES)),
        (vc.TypeMismatchError, "needs guards", lambda: vector.rem(BYTES, 2, BYTES)),
        (vc.TypeMismatchError, "contiguous", lambda: vector.eq(BYTES[::2], 1, WORD)),
        (vc.TypeMismatchError, "`left` is not a usable", lambda: vector.eq([1], 1, WORD)),
        (vc.TypeMismatchError, "`bitmap` is not a usable", lambda: vector.eq(BYTES, 1, bytes(8))),
        (vc.TypeMismatchError, "format '>h'", lambda: vector.eq(BYTES.view(">i2"), 1, WORD)),
        (vc.TypeMismatchError, "one dimension", lambda: vector.eq(BYTES.reshape(2, 2), 1, WORD)),
        (vc.ValueOverflowError, "128, which is no", lambda: vector.add(BYTES, 128, BYTES)),
        (vc.ValueOverflowError, "-129, which is no", lambda: vector.add(-129, BYTES, BYTES)),
        (vc.ValueOverflowError, "no uint64", lambda: vector.add(WORD, -1, WORD)),
        (vc.ValueOverflowError, "no float32", lambda: vector.add(REALS, 1e300, REALS)),
        (vc.LengthMismatchError, "3 elements, not 4", lambda: vector.add(BYTES, 1, BYTES[1:])),
        (vc.LengthMismatchError, "needs 8", lambda: vector.eq(BYTES, 1, bytearray(7))),
        (vc.InvalidArgumentError, "must be an array", lambda: vector.add(1, 1, BYTES)),
        (vc.InvalidArgumentError, "overlaps", lambda: vector.negate(BYTES[1:], BYTES[:3])),
        (vc.UnsupportedError, "portable", lambda: vector.set_target("MMX")),
    ],
)
def test_bad_input_on_the_cpu(error, cause, action):
    with pytest.raises(error, match=cause):
        action()


def test_targets_on_the_cpu():
    assert (vector.targets()[0], vector.targets()[-1]) == (vector.target(), "portable")
