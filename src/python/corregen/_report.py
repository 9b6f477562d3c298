"""What an audit says about each pair."""

from dataclasses import dataclass
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from corregen._abi import Results, library
from corregen._errors import warn
from corregen._numbers import Array
from corregen._repair import reorder
from corregen._samples import Samples
from corregen._views import Join, Views

if TYPE_CHECKING:
    from corregen._audit import Auditor

FINDINGS = [name.decode() for name in takewhile(bool, map(library.corregen_finding_name, count()))]


@dataclass(eq=False, repr=False)
class Report:
    """The arrays about pairs are rows x views: entry (i, v) is about row i of views 0 and v.

    They hold NaN, -1 or "" for view 0 and wherever they are undefined.
    """

    match_probability: NDArray[np.float32]
    """That the two rows are rightly paired."""
    finding: NDArray[np.str_]
    """right, moved, duplicate, wrong, unfamiliar, unsure or absent."""
    partner: NDArray[np.int64]
    """The row of view v that belongs with view 0's row i. No row is named twice."""
    partner_probability: NDArray[np.float32]
    """That `partner` is right."""
    best_partner: NDArray[np.int64]
    """The row that fits best, however badly. Not safe to apply."""
    unalignable: NDArray[np.float32]
    """0 to 1: how sure that view 0's row has no counterpart."""
    at_fault: NDArray[np.int32]
    """For each row: with three or more views, the one that disagrees with the rest."""
    mismatch_rate: NDArray[np.float64]
    """For each view: the estimated share of wrong pairs."""
    mismatch_interval: NDArray[np.float64]
    """Views x 2: the ends of a 90% interval around each rate."""
    mismatch_rate_reliable: NDArray[np.bool_]
    """For each view: false where the views say too little about each other."""
    index: Any
    """The rows' ids as a pandas Index, or None if no view had any."""
    view_names: list[Any]
    _sources: list[Array | None]
    """For each view: each sample's row in it, as it was given."""
    auditor: "Auditor | None" = None
    """From `corregen.audit`: what it learned, to judge other rows with."""

    def __repr__(self) -> str:
        lines = [f"Report on {len(self.finding)} samples"]
        for view, name in list(enumerate(self.view_names))[1:]:
            counts = {word: np.sum(self.finding[:, view] == word) for word in FINDINGS}
            found = ", ".join(f"{number} {word}" for word, number in counts.items() if number)
            lines.append(f"  view {name}: mismatch rate {self.mismatch_rate[view]:.1%}; {found}")
        return "\n".join(lines)

    def to_frame(self) -> Any:
        """The tool's pairs.csv as a pandas frame: a line for each sample and each later view.

        Partners are given by their ids.
        """
        import pandas

        rows, views = self.finding.shape
        ids = pandas.RangeIndex(rows) if self.index is None else self.index
        names = pandas.Index(self.view_names)

        def look_up(labels: Any, places: Array) -> Any:
            values = pandas.Series(labels.to_flat_index()).convert_dtypes().array
            return values.take(places.ravel(), allow_fill=True)

        columns = {
            "view": np.tile(names[1:], rows),
            "match_probability": self.match_probability[:, 1:].ravel(),
            "best_partner": look_up(ids, self.best_partner[:, 1:]),
            "unalignable": self.unalignable[:, 1:].ravel(),
            "partner": look_up(ids, self.partner[:, 1:]),
            "partner_probability": self.partner_probability[:, 1:].ravel(),
            "finding": pandas.Categorical(self.finding[:, 1:].ravel(), FINDINGS),
            "at_fault": look_up(names, self.at_fault.repeat(views - 1)),
        }
        return pandas.DataFrame(columns, index=ids.repeat(views - 1))

    def repair(self, views: Views, *, drop: bool = False) -> Any:
        """Copies of the views, in which row i of each belongs with row i of view 0.

        `views` may be anything with the audited rows, such as the captions themselves: by id where
        it and the audit have ids, and else in the order of the view that was audited. Where no
        partner can be named the row is left empty, or with `drop` the sample is left out.
        """
        own = np.arange(len(self.partner))
        rows = self.partner.copy()
        rows[:, 0] = own
        for column, finding in zip(rows.T, self.finding.T, strict=True):
            # Nothing speaks against a row whose counterpart is absent, unless it has been claimed.
            stays = (finding == "absent") & (column < 0) & ~np.isin(own, column) & (not drop)
            column[stays] = own[stays]
        kept = own[(rows >= 0).all(axis=1)] if drop else own
        return reorder(views, self.view_names, Join(self.index, self._sources), rows, kept)


class PairBuffers:
    """Where a call puts its results about pairs."""

    def __init__(self, samples: Samples) -> None:
        self._samples = samples
        pairs = (samples.rows, samples.views)
        self.arrays: dict[str, Array] = {
            "match_probability": np.empty(pairs, np.float32),
            "finding": np.empty(pairs, np.int32),
            "partner": np.empty(pairs, np.int64),
            "partner_probability": np.empty(pairs, np.float32),
            "best_partner": np.empty(pairs, np.int64),
            "unalignable": np.empty(pairs, np.float32),
            "at_fault": np.empty(samples.rows, np.int32),
            "mismatch_rate": np.zeros(samples.views),
            "mismatch_interval": np.zeros((samples.views, 2)),
            "mismatch_rate_reliable": np.zeros(samples.views, np.bool_),
        }

    def results(self, **further: Any) -> Results:
        return Results(**self.arrays, **further)

    def report(self) -> Report:
        words = np.array([*FINDINGS, ""])[self.arrays["finding"]]
        fields: dict[str, Any] = self.arrays | {"finding": words}
        samples = self._samples
        report = Report(
            **fields, index=samples.index, view_names=samples.view_names, _sources=samples.sources
        )
        _warn_of_doubts(report)
        return report


def _warn_of_doubts(report: Report) -> None:
    for view, name in list(enumerate(report.view_names))[1:]:
        views = f"views {report.view_names[0]} and {name}"
        if np.isnan(report.match_probability[:, view]).all():
            warn(
                f"the pairs between {views} were not checked: too few samples have both, "
                "or the setting audit is off"
            )
        elif not report.mismatch_rate_reliable[view]:
            warn(
                f"{views} say too little about each other: their mismatch rate and match "
                "probabilities are unreliable"
            )
