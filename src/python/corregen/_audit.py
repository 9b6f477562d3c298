"""The pair audit alone: no training and no cluster count."""

from ctypes import byref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corregen._abi import library
from corregen._calls import Call
from corregen._errors import check
from corregen._handles import Audit, FilePath
from corregen._numbers import as_matrix, as_numbers
from corregen._report import PairBuffers, Report
from corregen._samples import Samples
from corregen._settings import RandomState, Settings, machine_settings, read_settings, seed_of
from corregen._views import Views, unpack


def audit(
    views: Views,
    *,
    preset: str = "auto",
    random_state: RandomState = 0,
    n_jobs: int | None = None,
    verbose: bool = False,
    **settings: Any,
) -> Report:
    """Says which pairs are wrong, and which rows belong together. The parameters are CorreGen's."""
    machine = machine_settings(n_jobs, settings)
    chosen = Settings({"seed": seed_of(random_state)} | machine | settings, preset)
    samples = Samples(views)
    buffers = PairBuffers(samples)

    def fit() -> Audit:
        results = buffers.results()
        return Audit(library.corregen_audit_fit, samples.data(), chosen, None, byref(results))

    handle = Call().run_watched(chosen, verbose, fit)
    report = _report(handle, samples, buffers)
    report.auditor = Auditor(handle, machine, samples.view_names)
    return report


def _report(handle: Audit, samples: Samples, buffers: PairBuffers) -> Report:
    samples.warn_of_empty_rows(read_settings(library.corregen_audit_settings(handle)))
    return buffers.report()


class Auditor:
    """What an audit learned about how the views go together. Columns go by position."""

    def __init__(self, handle: Audit, machine: dict[str, Any], view_names: list[Any]) -> None:
        self._handle, self._machine, self._view_names = handle, machine, view_names

    def audit(self, views: Views, *, verbose: bool = False) -> Report:
        """Judges the pairs of other rows."""
        settings, samples = Settings(self._machine), Samples(views, self._view_names)
        buffers = PairBuffers(samples)

        def judge() -> None:
            data, results = samples.data(), buffers.results()
            check(library.corregen_audit_judge(self._handle, data, settings, byref(results)))

        Call().run_watched(settings, verbose, judge)
        return _report(self._handle, samples, buffers)

    def score(
        self, rows: Any, other_rows: Any, views: tuple[int, int] = (0, 1)
    ) -> NDArray[np.float32]:
        """How well each row of one view fits each row of another; higher is better."""
        settings = Settings(self._machine)
        first, second = (
            as_matrix(as_numbers(unpack(table).values, f"view {view}"), missing_cells=1)
            for view, table in zip(views, (rows, other_rows), strict=True)
        )
        scores = np.empty((first.rows, second.rows), np.float32)

        def fill() -> None:
            sides = (views[0], byref(first), views[1], byref(second))
            check(library.corregen_audit_score(self._handle, *sides, settings, scores.ctypes.data))

        Call().run_watched(settings, False, fill)
        return scores

    def save(self, path: FilePath) -> None:
        self._handle.to_file(path)

    @classmethod
    def load(cls, path: FilePath, *, n_jobs: int | None = None) -> "Auditor":
        return cls(Audit.from_file(path), machine_settings(n_jobs, {}), [])
