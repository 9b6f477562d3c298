"""The pair audit alone: no training and no cluster count."""

from collections.abc import Sequence
from ctypes import byref
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corregen._abi import Matrix, library
from corregen._calls import Call
from corregen._errors import check
from corregen._handles import Audit, FilePath
from corregen._numbers import as_matrix, as_numbers
from corregen._report import PairBuffers, Report
from corregen._samples import Samples, columns_by_name, feature_names
from corregen._scorer import Scorer, attach_scorer
from corregen._settings import (
    KEYS,
    MACHINE_KEYS,
    RandomState,
    Settings,
    machine_settings,
    read_settings,
    seed_of,
)
from corregen._views import Views, unpack

AUDIT_KEYS = ("seed", "preprocess", "empty_rows", "placeholders", "shared_space", "reference_rows")


def audit(
    views: Views,
    *,
    scorer: Scorer | None = None,
    preset: str = "auto",
    random_state: RandomState = 0,
    n_jobs: int | None = None,
    verbose: bool = False,
    **settings: Any,
) -> Report:
    """Says which pairs are wrong, and which rows belong together. The parameters are CorreGen's."""
    for key in settings:
        if key in (*KEYS, "n_clusters") and key not in (*AUDIT_KEYS, *MACHINE_KEYS):
            raise ValueError(f"the setting {key} plays no part in an audit; it is for CorreGen")
    machine = machine_settings(n_jobs, settings)
    chosen = Settings({"seed": seed_of(random_state)} | machine | settings, preset)
    samples = Samples(views)
    call, buffers = Call(), PairBuffers(samples)
    attach_scorer(scorer, samples, chosen, call)

    def fit() -> Audit:
        results = buffers.results(call)
        return Audit(library.corregen_audit_fit, samples.data(), chosen, None, byref(results))

    handle = call.run_watched(chosen, verbose, fit)
    report = _report(handle, samples, buffers)
    report.auditor = Auditor(handle, machine, samples.view_names, samples.features)
    return report


def _report(handle: Audit, samples: Samples, buffers: PairBuffers) -> Report:
    samples.warn_of_empty_rows(read_settings(library.corregen_audit_settings(handle)))
    return buffers.report()


class Auditor:
    """What an audit learned about how the views go together.

    Views and columns go by their names. A pickle keeps those, and the file of `save` does not.
    """

    def __init__(
        self,
        handle: Audit,
        machine: dict[str, Any],
        view_names: Sequence[Any] = (),
        features: Sequence[list[str] | None] = (),
    ) -> None:
        self._handle, self._machine = handle, machine
        self._view_names, self._features = view_names, features

    def audit(self, views: Views, *, scorer: Scorer | None = None, verbose: bool = False) -> Report:
        """Judges the pairs of other rows."""
        settings = Settings(self._machine)
        samples = Samples(views, self._view_names, features=self._features)
        call, buffers = Call(), PairBuffers(samples)
        attach_scorer(scorer, samples, settings, call)

        def judge() -> None:
            data, results = samples.data(), buffers.results(call)
            check(library.corregen_audit_judge(self._handle, data, settings, byref(results)))

        call.run_watched(settings, verbose, judge)
        return _report(self._handle, samples, buffers)

    def score(
        self, rows: Any, other_rows: Any, views: tuple[Any, Any] = (0, 1)
    ) -> NDArray[np.float32]:
        """How well each row of one view fits each row of another; higher is better."""
        settings = Settings(self._machine)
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
        return cls(Audit.from_file(path), machine_settings(n_jobs, {}))

    def _place_of(self, view: Any) -> int:
        if view in self._view_names:
            return self._view_names.index(view)
        if not isinstance(view, Integral):
            raise ValueError(f"the audit has no view {view!r}")
        return int(view)

    def _matrix(self, place: int, given: Any) -> Matrix:
        view = unpack(given)
        table = as_numbers(view.values, f"view {place}")
        if 0 <= place < len(self._features):
            names = feature_names(place, view, table)
            table = columns_by_name(place, table, names, self._features[place])
        return as_matrix(table, missing_cells=1)
