"""Tables as text. Only the rows and columns that are shown leave the device."""

import decimal

from . import _native
from ._errors import InvalidArgumentError, ValueOverflowError
from ._reading import read_values
from ._values import Value

_EDGE_ROWS = 5
_EDGE_COLUMNS = 4
_MOST_CHARACTERS = 30
_GAP = "..."


def _format_value(value: Value, dtype: str) -> str:
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, float):
        return repr(float(f"{value:.{7 if dtype == 'float32' else 12}g}"))
    if isinstance(value, str | bytes):
        return repr(value[:_MOST_CHARACTERS]) + (_GAP if len(value) > _MOST_CHARACTERS else "")
    return format(value, "f") if isinstance(value, decimal.Decimal) else str(value)


def _format_column(context: _native.Context, column: _native.Column) -> list[str]:
    try:
        values = read_values(context, column)
    except (InvalidArgumentError, ValueOverflowError):
        values = read_values(context, column, times_as_units=True)
    return [_format_value(value, column.type_name()) for value in values]


def format_table(context: _native.Context, table: _native.Table) -> str:
    plan = table.scan()
    fields = plan.fields()
    is_wide = len(fields) > 2 * _EDGE_COLUMNS
    if is_wide:
        fields = fields[:_EDGE_COLUMNS] + fields[-_EDGE_COLUMNS:]
        plan = plan.select([_native.Expr.column(name) for name, _ in fields])
    is_long = table.rows() > 2 * _EDGE_ROWS
    parts = [plan.slice(0, _EDGE_ROWS), plan.slice(-_EDGE_ROWS, _EDGE_ROWS)] if is_long else [plan]
    top, *bottom = map(context.collect, parts)

    columns = []
    for name, dtype in fields:
        cells = [name if name.isprintable() else repr(name), dtype, ""]
        cells += _format_column(context, top.column(name))
        for part in bottom:
            cells += [_GAP, *_format_column(context, part.column(name))]
        columns.append(cells)
    if is_wide:
        columns.insert(_EDGE_COLUMNS, [_GAP] * len(columns[0]))
    for cells in columns:
        width = max(map(len, cells))
        cells[2] = "-" * width
        cells[:] = (cell.rjust(width) for cell in cells)
    return "\n".join("  ".join(row) for row in zip(*columns, strict=True))
