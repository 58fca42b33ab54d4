"""However a producer lays its data out, the same data comes back."""

import datetime
import itertools

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import vulkan_columnar as vc

TYPES = [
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
    "date32",
]


def every_type(rows):
    random = np.random.default_rng(rows)
    columns = {"null": pa.nulls(rows)}
    for name in TYPES:
        values = pa.array(random.integers(0, 100, rows, np.int32), mask=random.random(rows) < 0.2)
        columns[name] = values.cast(name)
    return pa.table(columns)


def round_trip(ctx, data):
    result = pa.table(ctx.from_arrow(data))
    result.validate(full=True)
    return result


@pytest.mark.parametrize("rows", [0, 1, 57, 3000])
def test_round_trip(every_ctx, rows):
    table = every_type(rows)
    assert round_trip(every_ctx, table) == table


def test_every_bit_offset_and_ragged_chunks(every_ctx):
    table = every_type(2000)
    cuts = [0, 0, 1, 2, 9, 64, 121, 121, 186, 700, 1999, 2000]
    for offset in range(9):
        pieces = [table.slice(a + offset, b - a) for a, b in itertools.pairwise(cuts)]
        assert round_trip(every_ctx, pa.concat_tables(pieces)) == table.slice(offset)


def test_many_chunks_across_transfer_blocks(ctx):
    random = np.random.default_rng(0)
    values = pa.array(random.integers(0, 60_000, 3_000_000), mask=random.random(3_000_000) < 0.1)
    chunked = pa.chunked_array(values.slice(start, 301) for start in range(0, len(values), 301))
    assert pa.array(ctx.column(chunked)) == values


def test_sliced_struct_array(ctx):
    table = every_type(100)
    struct = table.slice(3).to_struct_array().chunk(0).slice(10, 50)
    assert round_trip(ctx, struct) == table.slice(13, 50)
    with pytest.raises(vc.UnsupportedError, match="null rows"):
        ctx.from_arrow(pa.array([{"a": 1}, None]))


def test_misaligned_buffer(ctx):
    data = pa.py_buffer(b"\0" + np.arange(1000, 1100).tobytes()).slice(1)
    array = pa.Array.from_buffers(pa.int64(), 100, [None, data])
    assert ctx.column(array).to_list() == list(range(1000, 1100))


def test_names_flags_and_metadata_survive(ctx):
    fields = [
        pa.field("größe ☃", pa.int8(), nullable=False, metadata={"unit": "m\0m"}),
        pa.field("", pa.float32()),
    ]
    table = pa.table([[1, 2], [None, 2]], pa.schema(fields, metadata={"origin": "test"}))
    resident = ctx.from_arrow(table)
    assert pa.schema(resident).equals(table.schema, check_metadata=True)
    assert pa.table(resident.sort("größe ☃").collect()).equals(table, check_metadata=True)
    assert pa.table(resident.gather([None]).collect()).schema.field(0).nullable


def test_table_without_columns_keeps_its_rows(ctx):
    table = ctx.from_arrow(every_type(7).select([]))
    assert table.shape == (7, 0)
    assert table.select(vc.len()).collect().item() == 7


def test_record_batch_reader_and_pandas(ctx):
    table = every_type(100)
    assert round_trip(ctx, table.to_batches()[0]) == table
    assert round_trip(ctx, table.to_reader(max_chunksize=7)) == table
    frame = pd.DataFrame({"a": pd.array([1, None], "Int16"), "b": [0.5, 1.5]})
    assert round_trip(ctx, frame).to_pandas().equals(frame)


@pytest.mark.parametrize(
    ("array", "name"),
    [
        (pa.array([b"a"], pa.binary(1)), "fixed_size_binary"),
        (pa.array([[1]]), "list"),
        (pa.array([{"a": 1}]), "struct"),
        (pa.DictionaryArray.from_arrays([0], pa.array([[1]])), "list"),
        (pa.array([datetime.time()]), "time"),
        (pa.array([1], pa.decimal256(5, 2)), "decimal"),
    ],
)
def test_other_types_are_refused_before_the_stream_is_read(ctx, array, name):
    batch = pa.record_batch({"fine": [1], "odd": array})
    batches = iter([batch])
    with pytest.raises(vc.UnsupportedError, match=f"column 'odd' has the unsupported type {name}"):
        ctx.from_arrow(pa.RecordBatchReader.from_batches(batch.schema, batches))
    assert next(batches) == batch


def test_a_failing_stream_names_its_cause(ctx):
    def batches():
        yield pa.record_batch({"a": [1]})
        raise OSError("the disk is gone")

    reader = pa.RecordBatchReader.from_batches(pa.schema({"a": pa.int64()}), batches())
    with pytest.raises(vc.InvalidArrowError, match="the disk is gone"):
        ctx.from_arrow(reader)


def test_only_the_cpu_keeps_the_producers_memory(ctx):
    before = pa.total_allocated_bytes()
    table = ctx.from_arrow(pa.table({"a": pa.array(range(10_000))}))
    assert (pa.total_allocated_bytes() > before) == (ctx.device == "CPU")
    assert table["a"].sum() == 49_995_000
    del table
    assert pa.total_allocated_bytes() == before


def test_the_cpu_copies_nothing_on_the_way_in_or_out():
    ctx = vc.Context("cpu")
    array = pa.array([1, None, 3, 4]).slice(1)
    column = ctx.column(array)
    assert ctx.info().memory_in_use == 0
    assert pa.array(column).buffers()[1].address == array.buffers()[1].address
    doubled = column * 2
    exported = pa.array(doubled)
    assert exported.buffers()[1].address == pa.array(doubled).buffers()[1].address
    del ctx, column, doubled
    assert exported.to_pylist() == [None, 6, 8]


def test_queries_read_every_layout(every_ctx):
    table = every_type(2000).append_column("row", pa.array(range(2000)))
    shifted = pa.py_buffer(b"\0" + np.arange(2000.0).tobytes()).slice(1)
    table = table.append_column("odd", pa.Array.from_buffers(pa.float64(), 2000, [None, shifted]))
    cuts = [3, 4, 4, 130, 700, 1999, 2000]
    pieces = [table.slice(a, b - a) for a, b in itertools.pairwise(cuts)]
    # Some chunks have no validity buffer.
    valid = pieces[3].drop_columns("null").drop_null()
    pieces[3] = valid.add_column(0, "null", pa.nulls(len(valid)))
    ragged = pa.concat_tables(pieces)
    resident, whole = every_ctx.from_arrow(ragged), ragged.combine_chunks()
    for limit in (10, 90):
        kept = resident.filter(vc.col("int16") < limit).collect()
        assert pa.table(kept) == whole.filter(pc.less(whole["int16"], limit))
    rows = [len(whole) - 1, 0, None, 1, 127, 128]
    assert pa.table(resident.gather(rows).collect()) == whole.take(rows)
    for key in ("odd", "int8"):
        ordered = resident.sort(key, descending=True).collect()
        assert pa.table(ordered) == whole.sort_by([(key, "descending")])
