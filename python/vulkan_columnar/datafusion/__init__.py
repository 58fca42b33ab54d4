"""Runs DataFusion's queries: `vc.datafusion.collect(session.sql(...))`."""

import datafusion
import pyarrow as pa

from .._context import Context
from .._errors import Error, TypeMismatchError
from .._handover.fallback import Fallback, checked_fallback, default_context, reason_of, report
from .._handover.relation import Run
from ._plan import Translator

__all__ = ["collect"]


def collect(
    data_frame: datafusion.DataFrame, context: Context | None = None, *, fallback: Fallback = "warn"
) -> list[pa.RecordBatch]:
    """What `data_frame.collect()` gives. DataFusion reads the tables, and we do the rest.

    `fallback` says whether work that stays with DataFusion gives a warning, an error or no sign.
    """
    checked_fallback(fallback)
    if not isinstance(data_frame, datafusion.DataFrame):
        raise TypeMismatchError(f"collect takes DataFusion's DataFrame, not {type(data_frame)}")
    translator, plan, result = Translator(), data_frame.optimized_logical_plan(), None
    try:
        rows = translator.translate(plan)
        if rows and not (translator.reasons and fallback == "raise"):
            result = rows.collect(Run(context or default_context()), translator.schema(plan))
    except (Error, RecursionError) as error:
        translator.reasons.append(reason_of(error))
        # If the data is at fault, the error to show is DataFusion's own.
        result = data_frame.collect()
    report(fallback, "DataFusion", translator.reasons)
    return data_frame.collect() if result is None else result
