"""The parts of a plan that DataFusion runs for us."""

import functools
import itertools

import datafusion
import pyarrow as pa

from .._errors import UnsupportedError


def _bits(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """As floats, two NaNs would differ and the two zeros would not."""
    if not pa.types.is_floating(column.type):
        return column
    integer = pa.type_for_alias(f"int{column.type.bit_width}")
    return pa.chunked_array([chunk.view(integer) for chunk in column.chunks], integer)


class Source:
    def __init__(self, frame: datafusion.DataFrame) -> None:
        self._frame = frame

    @functools.cached_property
    def table(self) -> pa.Table:
        """A scan's rows come in the same order each time, so that float sums repeat."""
        try:
            batches = list(itertools.chain(*self._frame.collect_partitioned()))
        except Exception as error:
            raise UnsupportedError(f"an input failed outside its session: {error}") from error
        return pa.Table.from_batches(batches, None if batches else self._frame.schema())

    def has_rows_of(self, other: "Source") -> bool:
        """Equal plans may still read different tables, which only share a name."""
        return self.table.shape == other.table.shape and all(
            _bits(ours).equals(_bits(theirs))
            for ours, theirs in zip(self.table.columns, other.table.columns, strict=True)
        )
