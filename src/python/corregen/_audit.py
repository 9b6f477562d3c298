"""The pair audit alone: no training and no cluster count."""

from ctypes import byref
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corregen._abi import Matrix, Results, encode, library
from corregen._buffers import PairBuffers
from corregen._calls import Call
from corregen._errors import check
from corregen._handles import Audit, FilePath
from corregen._numbers import as_matrix
from corregen._page import run_of
from corregen._report import Report
from corregen._samples import GivenView, Samples
from corregen._scorer import Scorer, attach_scorer
from corregen._settings import (
    KEYS,
    MACHINE_KEYS,
    RandomState,
    Settings,
    machine_settings,
    seed_of,
)
from corregen._views import Views

AUDIT_KEYS = (
    "seed",
    "preprocess",
    "missing_value",
    "empty_rows",
    "placeholders",
    "shared_space",
    "search",
    "reference_rows",
)


def audit_settings(
    preset: str, random_state: RandomState, n_jobs: int | None, settings: dict[str, Any]
) -> Settings:
    for key in settings:
        if key in (*KEYS, "n_clusters") and key not in (*AUDIT_KEYS, *MACHINE_KEYS):
            raise ValueError(f"the setting {key} plays no part in an audit; it is for CorreGen")
    machine = machine_settings(n_jobs, settings)
    return Settings({"seed": seed_of(random_state)} | machine | settings, preset)


def _reviewed(handle: Audit, samples: Samples, buffers: PairBuffers, results: Results) -> Report:
    settings = library.corregen_audit_settings(handle)
    samples.review(settings, results)
    samples.review_batches(results, None)
    return buffers.report(run_of("audit", samples, settings))


def audit(
    views: Views,
    *,
    batch: Any = None,
    scorer: Scorer | None = None,
    preset: str = "auto",
    random_state: RandomState = 0,
    n_jobs: int | None = None,
    verbose: bool = False,
    **settings: Any,
) -> Report:
    """Says which pairs are wrong, and which rows belong together. The parameters are CorreGen's."""
    chosen = audit_settings(preset, random_state, n_jobs, settings)
    samples = Samples(views, batch=batch)
    call, buffers = Call(), PairBuffers(samples.join, samples.view_names, samples.batches)
    attach_scorer(scorer, samples, chosen, call)
    results = buffers.results(call)

    def fit() -> Audit:
        return Audit(library.corregen_audit_fit, samples.data(), chosen, None, byref(results))

    handle = call.run_watched(chosen, verbose, fit)
    handle.store_names(samples.tables)
    report = _reviewed(handle, samples, buffers, results)
    report.auditor = Auditor(handle, n_jobs, settings)
    return report


class Auditor:
    """What an audit learned about how the views go together. It finds them by their names."""

    def __init__(self, handle: Audit, n_jobs: int | None, settings: dict[str, Any]) -> None:
        self._handle, self._n_jobs, self._machine = handle, n_jobs, settings

    def __setstate__(self, state: dict[str, Any]) -> None:
        if keys := state.pop("_view_names", None):
            state["_handle"].adopt_pickled_names(keys, state.pop("_features"))
        vars(self).update({"_n_jobs": None} | state)

    def audit(
        self,
        views: Views,
        *,
        batch: Any = None,
        scorer: Scorer | None = None,
        verbose: bool = False,
    ) -> Report:
        """Judges the pairs of other rows."""
        settings, samples = self._settings(), Samples(views, self._handle, batch)
        call, buffers = Call(), PairBuffers(samples.join, samples.view_names, samples.batches)
        attach_scorer(scorer, samples, settings, call)
        results = buffers.results(call)

        def judge() -> None:
            data = samples.data()
            check(library.corregen_audit_judge(self._handle, data, settings, byref(results)))

        call.run_watched(settings, verbose, judge)
        return _reviewed(self._handle, samples, buffers, results)

    def score(
        self, rows: Any, other_rows: Any, views: tuple[Any, Any] = (0, 1)
    ) -> NDArray[np.float32]:
        """How well each row of one view fits each row of another; higher is better."""
        settings = self._settings()
        view, other_view = map(self._place_of, views)
        first, second = self._matrix(view, rows), self._matrix(other_view, other_rows)
        scores = np.empty((first.rows, second.rows), np.float32)

        def fill() -> None:
            sides = (view, byref(first), other_view, byref(second))
            check(library.corregen_audit_score(self._handle, *sides, settings, scores.ctypes.data))

        Call().run_watched(settings, False, fill)
        return scores

    def save(self, path: FilePath) -> None:
        self._handle.to_file(path)

    @classmethod
    def load(cls, path: FilePath, *, n_jobs: int | None = None) -> "Auditor":
        return cls(Audit.from_file(path), n_jobs, {})

    def _settings(self) -> Settings:
        return Settings(machine_settings(self._n_jobs, self._machine))

    def _place_of(self, view: Any) -> int:
        names = self._handle.names
        places = range(self._handle.views)
        for place in places:
            if library.corregen_names_view(names, place) == encode(str(view)):
                return place
        if not isinstance(view, Integral) or view not in places:
            raise ValueError(f"the audit has no view {view!r}")
        return int(view)

    def _matrix(self, place: int, given: Any) -> Matrix:
        view = GivenView.read(place, given)
        view.take_fitted_columns(self._handle, place)
        return as_matrix(view.numbers, missing_cells=1)
