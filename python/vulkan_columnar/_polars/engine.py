"""The engine that Polars calls."""

import copy
from collections.abc import Callable, Iterable
from typing import Any

import polars as pl
from polars.lazyframe.engine import _AutoEngine

from .._context import Context
from .._errors import Error, TypeMismatchError
from .._handover.fallback import Fallback, checked_fallback, default_context, reason_of, report
from .._handover.relation import Run
from .._query import Query
from .frames import Pinned, download, plan_of
from .placement import Placement
from .plan import Step, Translator

_POLARS = _AutoEngine()


def _after_collecting(method: str) -> Callable[..., Any]:
    """Polars does this with our result. If we take no part, it may stream as it always does."""

    def call(self: "Engine", lf: pl.LazyFrame, *arguments: Any, **options: Any) -> Any:
        def finish(rest: pl.LazyFrame) -> Any:
            return getattr(_POLARS, method)(rest, *arguments, **options)

        return self._run(lf, options["optimizations"], lambda frame: finish(frame.lazy()), finish)

    return call


def _left_to_polars(method: str) -> Callable[..., Any]:
    def call(self: "Engine", *arguments: Any, **options: Any) -> Any:
        report(self.fallback, "Polars", [f"{method} is not supported"])
        return getattr(_POLARS, method)(*arguments, **options)

    return call


class Engine(pl.Engine):
    """Runs Polars' queries: `lazy_frame.collect(engine=vc.Engine())`.

    Without a context it takes the default device, and leaves work to Polars that is too small to
    gain. `fallback` says whether work that it cannot take gives a warning, an error or no sign.
    """

    def __init__(self, context: Context | None = None, *, fallback: Fallback = "warn") -> None:
        if not isinstance(context, Context | None):
            raise TypeMismatchError(f"an engine takes a Context or None, not {context!r}")
        self._context = context
        self.fallback = checked_fallback(fallback)

    @property
    def name(self) -> str:
        return "vulkan-columnar"

    @property
    def plan_engine(self) -> str:
        return "in-memory"

    @property
    def context(self) -> Context:
        return self._context or default_context()

    def pin(self, frame: pl.DataFrame | pl.LazyFrame) -> pl.LazyFrame:
        """Uploads the frame once, for all queries on the result."""
        if isinstance(frame, pl.LazyFrame):
            frame = frame.collect(engine=_POLARS)
        if not isinstance(frame, pl.DataFrame):
            raise TypeMismatchError(f"pin takes a Polars frame, not {type(frame).__name__}")
        return Pinned(self.context, frame).lazy()

    def explain(self, lazy_frame: pl.LazyFrame) -> str:
        """Where each step would run, and why if that is Polars."""
        lazy = self._optimised(lazy_frame, pl.QueryOptFlags())
        placement = self._place(lazy.visit(), lazy)
        try:
            for part in placement.parts:
                self._plan(part, Run(self.context, is_dry=True))
        except Error as error:
            placement = Placement(placement.root, [], [], str(error))
        return "\n".join(placement.describe(self.context.device if placement.parts else ""))

    def collect(self, lf: pl.LazyFrame, *, optimizations: pl.QueryOptFlags, **options: Any) -> Any:
        def with_polars(whole: pl.LazyFrame) -> Any:
            return _POLARS.collect(whole, optimizations=optimizations, **options)

        if any(options.values()):
            report(self.fallback, "Polars", ["a background query or a callback is not supported"])
            return with_polars(lf)
        return self._run(lf, optimizations, lambda frame: frame, with_polars)

    def collect_all(
        self, lfs: Iterable[pl.LazyFrame], *, optimizations: pl.QueryOptFlags
    ) -> list[pl.DataFrame]:
        return [self.collect(lf, optimizations=optimizations) for lf in lfs]

    execute = _after_collecting("execute")
    collect_batches = _after_collecting("collect_batches")
    sink_parquet = _after_collecting("sink_parquet")
    sink_ipc = _after_collecting("sink_ipc")
    sink_csv = _after_collecting("sink_csv")
    sink_ndjson = _after_collecting("sink_ndjson")
    sink_batches = _after_collecting("sink_batches")
    collect_async = _left_to_polars("collect_async")
    collect_all_async = _left_to_polars("collect_all_async")

    @staticmethod
    def _optimised(lf: pl.LazyFrame, optimizations: pl.QueryOptFlags) -> Any:
        # Kernels share equal expressions anyway, and Polars' way leaves frames of ragged columns.
        flags = copy.copy(optimizations).update(comm_subexpr_elim=False)
        return lf._ldf.with_optimizations(flags._pyoptflags)

    def _place(self, traverser: Any, lazy: Any) -> Placement:
        root = Translator(traverser, lazy, lambda: self.context).translate()
        return Placement.of(root, must_gain=self._context is None)

    @staticmethod
    def _plan(part: Step, run: Run) -> Query:
        assert part.relation is not None
        return plan_of(part.relation, run, part.schema)

    def _run[Result](
        self,
        lf: pl.LazyFrame,
        optimizations: pl.QueryOptFlags,
        with_frame: Callable[[pl.DataFrame], Result],
        with_polars: Callable[[pl.LazyFrame], Result],
    ) -> Result:
        if optimizations._pyoptflags.eager:
            return with_polars(lf)
        lazy = self._optimised(lf, optimizations)
        placement = self._place(lazy.visit(), lazy)
        reasons, frame = placement.reasons, None
        if placement.parts and not (reasons and self.fallback == "raise"):
            try:
                frame = self._collect(lazy, placement)
            except (Error, RecursionError) as error:
                reasons.append(reason_of(error))
            if frame is None:
                # If the data is at fault, the error to show is Polars' own.
                frame = lf.collect(engine=_POLARS, optimizations=optimizations)
        report(self.fallback, "Polars", reasons)
        return with_polars(lf) if frame is None else with_frame(frame)

    def _collect(self, lazy: Any, placement: Placement) -> pl.DataFrame:
        run = Run(self.context)
        if placement.root.relation:
            return download(self._plan(placement.root, run), placement.root.schema)
        failures: list[BaseException] = []

        def replace_parts(traverser: Any, _elapsed: int | None = None) -> None:
            try:
                for part in self._place(traverser, lazy).parts:
                    frame = download(self._plan(part, run), part.schema)
                    traverser.set_node(part.number)
                    traverser.set_udf(lambda *_, frame=frame: frame)
            except BaseException as error:
                failures.append(error)
                raise

        try:
            return pl.DataFrame._from_pydf(lazy.collect("in-memory", replace_parts))
        except pl.exceptions.ComputeError:
            if not failures:
                raise
        # Polars reports any exception in a callback as a failure of CUDA.
        raise failures[0]
