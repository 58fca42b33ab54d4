"""The connection to one device."""

import contextlib
from collections.abc import Iterator, Mapping

from . import _native
from ._arrow import ArrowData, ArrowStream, import_column, import_table
from ._column import Column
from ._errors import TypeMismatchError
from ._expr import checked_name
from ._query import Query
from ._table import Table
from ._values import checked_int


class Timer:
    """`seconds` is set when its `with` block ends."""

    seconds = 0.0


class Context:
    """One device, with its memory and its compiled kernels. Threads may share it.

    `device` is "auto" for the best real GPU, else the CPU; "gpu" for that GPU or an error; "cpu";
    an index; or part of a device's name. A software driver such as "llvmpipe" is used only when
    named. The default is VC_DEVICE from the environment, else "auto". `memory_limit` is in bytes of
    device memory. `threads` is how many compute on the CPU, or copy data to a GPU.
    """

    __slots__ = ("_context",)

    def __init__(
        self,
        device: str | int | None = None,
        memory_limit: int | None = None,
        *,
        threads: int | None = None,
    ) -> None:
        self._context = _native.Context.create(
            "" if device is None else str(device),
            0 if memory_limit is None else checked_int(memory_limit, "memory_limit", lowest=1),
            0 if threads is None else checked_int(threads, "threads", lowest=1, bits=16),
        )

    def __repr__(self) -> str:
        return f"<Context on {self.device}>"

    @property
    def device(self) -> str:
        return self.info().device

    def info(self) -> _native.ContextInfo:
        """The device, its driver and features, and the use of its memory."""
        return self._context.info()

    def from_arrow(self, data: ArrowData) -> Table:
        """Imports a table, a batch or a stream from any Arrow producer.

        A GPU copies the data. The CPU borrows it, so it must not change while the table lives.
        """
        return Table(self._context, import_table(self._context, data))

    def scan_arrow(self, reader: ArrowStream) -> Query:
        """A query on an Arrow stream, which is read a part at a time when the query runs.

        It need not fit in memory, and can be read only once.
        """
        if not isinstance(reader, ArrowStream):
            raise TypeMismatchError(f"{type(reader).__name__} has no __arrow_c_stream__")
        return Query(self._context, _native.scan_stream(self._context, reader.__arrow_c_stream__()))

    def column(self, data: ArrowData) -> Column:
        """Imports one Arrow array, which may be chunked, as `from_arrow` does."""
        return Column(self._context, *import_column(self._context, data))

    def table(self, columns: Mapping[str, Column | ArrowData]) -> Table:
        """Puts columns together. Those that are on the device are not copied."""
        resident = [
            (data if isinstance(data, Column) else self.column(data))._column
            for data in columns.values()
        ]
        return Table(self._context, self._context.table(list(map(checked_name, columns)), resident))

    @contextlib.contextmanager
    def timer(self) -> Iterator[Timer]:
        """Measures, with the device's own clock, the queries that run in the `with` block."""
        timer = Timer()
        before = self.info().device_seconds
        self._context.set_timing(True)
        try:
            yield timer
        finally:
            self._context.set_timing(False)
            timer.seconds = self.info().device_seconds - before
