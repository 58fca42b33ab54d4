"""Runs of cuda_baseline.cu."""

import ctypes as c
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from measure import Run


class Scratch(c.Structure):
    _fields_ = (("start", c.c_void_p), ("bytes", c.c_size_t))


class Memory:
    def __init__(self, cuda: "Cuda", size: int, *, pinned: bool = False) -> None:
        self.cuda, self.size, self.pinned = cuda, size, pinned
        self._as_parameter_ = c.c_void_p()
        cuda.call("allocate", c.c_size_t(size), pinned, c.byref(self._as_parameter_))

    def __del__(self) -> None:
        self.cuda.dll.release(self, self.pinned)

    def read(self, dtype: Any, rows: int) -> np.ndarray:
        values = np.empty(rows, dtype)
        self.cuda.call("copy", values.ctypes, self, c.c_size_t(values.nbytes))
        return values


class Cuda:
    def __init__(self, path: Path) -> None:
        self.dll = c.CDLL(str(path))

    def call(self, function: str, *arguments: Any) -> None:
        if code := getattr(self.dll, function)(*arguments):
            raise RuntimeError(f"CUDA error {code} in {function}")

    def upload(self, values: np.ndarray) -> Memory:
        memory = Memory(self, values.nbytes)
        self.call("copy", memory, values.ctypes, c.c_size_t(values.nbytes))
        return memory

    def _work(self, function: str, rows: int, *arguments: Any) -> Any:
        memory = Memory(self, 32 * rows + (1 << 24))
        scratch = Scratch(memory._as_parameter_, memory.size)
        return lambda: self.call(function, scratch, *arguments) or memory

    def copy(self, size: int, *, from_host: bool = False, to_host: bool = False) -> Run:
        target, source = Memory(self, size, pinned=to_host), Memory(self, size, pinned=from_host)
        moved = size if from_host or to_host else 2 * size
        return Run(
            lambda: self.call("copy", target, source, c.c_size_t(size)),
            stored_bytes=lambda _: moved,
        )

    def sum(self, values: np.ndarray) -> Run:
        rows, total = len(values), c.c_uint64()
        work = self._work("sum_uint32", rows, self.upload(values), rows, c.byref(total))
        return Run(work, lambda _: [total.value])

    def filter(self, values: np.ndarray, mask: np.ndarray) -> Run:
        rows, kept, out = len(values), c.c_int64(), Memory(self, values.nbytes)
        inputs = self.upload(values), self.upload(mask)
        work = self._work("filter_uint32", rows, *inputs, rows, out, c.byref(kept))
        return Run(work, lambda _: [out.read(values.dtype, kept.value)])

    def q6(self, columns: Sequence[np.ndarray], limits: Sequence[float], *, fused: bool) -> Run:
        rows, total = len(columns[0]), c.c_double()
        memories = [self.upload(column) for column in columns]
        pointers = (c.c_void_p * 4)(*(memory._as_parameter_ for memory in memories))
        arguments = pointers, (c.c_double * 5)(*limits), rows, fused, c.byref(total)
        work = self._work(f"q6_{columns[1].dtype}", rows, *arguments)
        return Run(lambda: (work(), memories), lambda _: [total.value])

    def chain(self, values: np.ndarray) -> Run:
        rows, kept, total = len(values), c.c_int64(), c.c_double()
        out = Memory(self, 8 * rows)
        arguments = self.upload(values), rows, out, c.byref(kept), c.byref(total)
        work = self._work("filter_cast_sort_sum", rows, *arguments)
        return Run(work, lambda _: [out.read(np.float64, kept.value), total.value])

    def sort(self, keys: np.ndarray, payload: np.ndarray | None) -> Run:
        rows, columns = len(keys), [keys] if payload is None else [keys, payload]
        inputs = [*map(self.upload, columns), None]
        outputs = [*(Memory(self, column.nbytes) for column in columns), None]
        work = self._work(f"sort_uint{8 * keys.itemsize}", rows, *inputs[:2], rows, *outputs[:2])
        return Run(work, lambda _: [outputs[i].read(x.dtype, rows) for i, x in enumerate(columns)])

    def sum_by_key(self, keys: np.ndarray, values: np.ndarray) -> Run:
        rows, groups = len(keys), c.c_int64()
        outputs = Memory(self, 8 * rows), Memory(self, 8 * rows)
        inputs = self.upload(keys), self.upload(values)
        work = self._work("sum_by_key", rows, *inputs, rows, *outputs, c.byref(groups))
        return Run(work, lambda _: [output.read(np.int64, groups.value) for output in outputs])
