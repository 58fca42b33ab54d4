"""The C ABI through ctypes, which adds about a microsecond to a call."""

import contextlib
import ctypes as c
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from measure import Run

TYPES = [
    "null",
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float32",
    "float64",
]


class Scalar(c.Structure):
    class Value(c.Union):
        _fields_ = (("i", c.c_int64), ("u", c.c_uint64), ("f", c.c_double), ("d", c.c_uint64 * 2))

    _fields_ = (("type", c.c_int32), ("is_valid", c.c_bool), ("value", Value))

    def number(self) -> int | float:
        return getattr(self.value, TYPES[self.type][0])


class Operand(c.Structure):
    _fields_ = (("column", c.c_void_p), ("scalar", Scalar))


class Strings(c.Structure):
    _fields_ = (("offsets", c.c_void_p), ("offset_size", c.c_size_t), ("bytes", c.c_void_p))

    @classmethod
    def of(cls, array: pa.StringArray) -> "Strings":
        _, offsets, data = array.buffers()
        return cls(offsets.address + 4 * array.offset, 4, data.address)


class ColumnInfo(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("type", c.c_int32),
        ("rows", c.c_uint64),
        ("stored_bytes", c.c_uint64),
        ("may_have_nulls", c.c_bool),
        ("bounds", Scalar * 2),
    )


class ContextInfo(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("strings", c.c_char_p * 4),
        ("is_gpu", c.c_bool),
        ("counters", c.c_uint64 * 4),
        ("device_seconds", c.c_double),
    )


class Handle(c.c_void_p):
    release: Callable[["Handle"], None] | None = None

    def __del__(self) -> None:
        if self.release:
            self.release(self)


class Library:
    def __init__(self, path: Path) -> None:
        self.dll = c.CDLL(str(path))
        self.dll.vc_last_error.restype = c.c_char_p
        for name in ("vc_int", "vc_float", "vc_date"):
            getattr(self.dll, name).restype = Scalar
        self.context = self.maker("context", "vc_create_context", None)()

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(self.dll.vc_last_error().decode())

    def maker(self, kind: str, function: str, *arguments: Any) -> Callable[[], Handle]:
        """A call, with its arguments bound, whose last parameter receives a handle."""
        call, release = getattr(self.dll, function), getattr(self.dll, f"vc_release_{kind}")

        def make() -> Handle:
            out = Handle()
            self.check(call(*arguments, c.byref(out)))
            out.release = release
            return out

        return make

    def eager(self, function: str, *arguments: Any) -> Callable[[], Handle]:
        return self.maker("column", function, self.context, *arguments)

    def reducer(self, column: Handle, aggregate: int) -> Callable[[], Scalar]:
        out = Scalar()
        call, arguments = self.dll.vc_reduce, (self.context, column, aggregate, c.byref(out))
        return lambda: self.check(call(*arguments)) or out

    def column(self, data: Any) -> Handle:
        schema, array = pa.array(data).__arrow_c_array__()
        pointer = c.PYFUNCTYPE(c.c_void_p, c.py_object, c.c_char_p)(
            ("PyCapsule_GetPointer", c.pythonapi)
        )
        return self.eager(
            "vc_import_arrow",
            c.c_void_p(pointer(schema, b"arrow_schema")),
            c.c_void_p(pointer(array, b"arrow_array")),
        )()

    def info(self, column: Handle) -> ColumnInfo:
        info = ColumnInfo(c.sizeof(ColumnInfo))
        self.check(self.dll.vc_column_info(column, c.byref(info)))
        return info

    def read_into(self, column: Handle, values: np.ndarray, validity: np.ndarray | None) -> None:
        self.check(
            self.dll.vc_read_column(
                self.context,
                column,
                c.c_uint64(len(values)),
                values.ctypes,
                None if validity is None else validity.ctypes,
            )
        )

    def read(self, column: Handle) -> pa.Array:
        info = self.info(column)
        buffers = np.empty(info.rows // 8 + 1, np.uint8), np.empty(info.rows, TYPES[info.type])
        self.read_into(column, buffers[1], buffers[0])
        dtype = pa.from_numpy_dtype(buffers[1].dtype)
        views = [pa.py_buffer(buffer.view(np.uint8)) for buffer in buffers]
        return pa.Array.from_buffers(dtype, info.rows, views)

    @contextlib.contextmanager
    def timer(self) -> Iterator[types.SimpleNamespace]:
        def device_seconds() -> float:
            info = ContextInfo(c.sizeof(ContextInfo))
            self.check(self.dll.vc_context_info(self.context, c.byref(info)))
            return info.device_seconds

        timer = types.SimpleNamespace(seconds=-device_seconds())
        self.dll.vc_set_timing(self.context, True)
        yield timer
        self.dll.vc_set_timing(self.context, False)
        timer.seconds += device_seconds()

    def run(self, work: Callable[[], Handle | Scalar], *inputs: Handle) -> Run:
        def answer(result: Handle | Scalar) -> list:
            return [result.number() if isinstance(result, Scalar) else self.read(result)]

        def stored_bytes(result: Handle | Scalar) -> int:
            columns = [*inputs] if isinstance(result, Scalar) else [*inputs, result]
            return sum(self.info(column).stored_bytes for column in columns)

        return Run(work, answer, self.timer, stored_bytes)
