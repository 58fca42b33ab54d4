"""File scans, handed back to Polars' readers."""

import json
import operator
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from .._handover.fallback import decline, require
from .operators import COMPARISON_NAMES

# Options that change no result, or that are dealt with by name.
_HANDLED = {
    *("cache", "rechunk", "low_memory", "parallel", "use_statistics", "n_threads", "chunk_size"),
    *("n_rows", "row_index", "with_columns", "row_count", "parse_options", "schema_overwrite"),
    *("retry_config", "rate_limit_config", "file_cache_ttl"),
}
_DEFAULTS = {
    "extra_columns_policy": "raise",
    "missing_columns_policy": "raise",
    "missing_struct_fields": "raise",
    "extra_struct_fields": "raise",
    "null_upcast": True,
}
_CSV_OPTIONS = (
    *("has_header", "skip_rows", "skip_lines", "skip_rows_after_header", "infer_schema_length"),
    *("infer_schema_files", "raise_if_empty", "ignore_errors", "truncate_ragged_lines"),
    *("try_parse_dates", "decimal_comma"),
)


def _csv_arguments(options: dict[str, Any]) -> dict[str, Any]:
    """Takes them out of `options`."""
    arguments = {name: options.pop(name) for name in _CSV_OPTIONS}
    for name in ("separator", "quote_char", "eol_char"):
        code = options.pop(name)
        arguments[name] = None if code is None else chr(code)
    ((form, nulls),) = (options.pop("null_values") or {"": None}).items()
    (comment,) = (options.pop("comment_prefix") or {"": None}).values()
    return arguments | {
        "null_values": dict(nulls) if form == "Named" else nulls,
        "comment_prefix": chr(comment) if isinstance(comment, int) else comment,
        "empty_string_is_null": options.pop("missing_is_null"),
        "encoding": {"Utf8": "utf8", "LossyUtf8": "utf8-lossy"}[options.pop("encoding")],
    }


def rescan(node: Any, schema: Mapping[str, pl.DataType]) -> pl.LazyFrame:
    """The scan, without its predicate."""
    kind, *texts = node.scan_type
    shared = node.file_options
    options = {name: getattr(shared, name) for name in dir(shared) if not name.startswith("_")}
    options |= options.pop("cast_columns_policy")
    for text in texts:
        options |= json.loads(text) or {}
    options |= options.get("parse_options", {})
    index, offset = shared.row_index or (None, 0)
    arguments: dict[str, Any] = {"glob": False, "row_index_name": index, "row_index_offset": offset}
    if kind == "csv":
        types = {name: dtype for name, dtype in schema.items() if name != index}
        arguments |= _csv_arguments(options) | {"schema_overrides": types}
    elif kind != "parquet":
        decline(f"a scan of {kind}")
    for name, value in options.items():
        is_default = value == _DEFAULTS[name] if name in _DEFAULTS else not value
        require(is_default or name in _HANDLED, f"a scan with the option {name}")
    require(node.hive_parts is None, "a scan of Hive partitions")
    require(node.paths and all(Path(path).is_file() for path in node.paths), "a remote scan")
    scan: pl.LazyFrame = getattr(pl, f"scan_{kind}")(node.paths, **arguments)
    return scan if shared.n_rows is None else scan.slice(*shared.n_rows)


def simple_tests(traverser: Any, number: int) -> Iterator[pl.Expr]:
    """Parts of a predicate by which a reader can skip row groups."""
    node = traverser.view_expression(number)
    name = str(getattr(node, "op", "")).partition(".")[2]
    if name in ("And", "LogicalAnd"):
        yield from simple_tests(traverser, node.left)
        yield from simple_tests(traverser, node.right)
    elif name in COMPARISON_NAMES:
        a, b = map(traverser.view_expression, (node.left, node.right))
        is_simple = (type(a).__name__, type(b).__name__) == ("Column", "Literal")
        # A literal in nanoseconds has lost its last digits.
        if is_simple and a.name.isidentifier() and getattr(b.dtype, "time_unit", "") != "ns":
            yield getattr(operator, COMPARISON_NAMES[name])(
                pl.col(a.name), pl.lit(b.value, b.dtype)
            )
