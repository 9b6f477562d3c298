"""What an audit says about each pair."""

from collections.abc import Sequence
from ctypes import byref
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from corregen._abi import Results, library
from corregen._errors import check
from corregen._handles import FilePath
from corregen._join import Join
from corregen._numbers import Array
from corregen._page import Run, write_page
from corregen._repair import reorder
from corregen._views import Views
from corregen._words import CAUSES, FINDINGS, codes_of

if TYPE_CHECKING:
    from corregen._audit import Auditor


class Slip(NamedTuple):
    """Each row i of view 0 from `first_row` to `last_row` belongs with row i + `offset`."""

    first_row: int
    last_row: int
    offset: int
    view: Any


class Batch(NamedTuple):
    name: str
    rows: int
    state: str
    """corrected, mapped, small, alone_corrected or alone_kept."""
    mismatch_rate: NDArray[np.float64]
    mismatch_interval: NDArray[np.float64]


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
    cause: NDArray[np.str_]
    """Where it is known: swap, cycle, slip, copy, mixture or placeholder."""
    related: NDArray[np.int64]
    """The other sample of a swap, a copy or a mixture."""
    change_group: NDArray[np.int64]
    """Changes that hold only together share a number."""
    runner_up: NDArray[np.int64]
    """The likeliest partner after `best_partner`."""
    runner_up_probability: NDArray[np.float32]
    at_fault: NDArray[np.int32]
    """For each row with a wrong pair: of three or more views, the one that disagrees."""
    mismatch_rate: NDArray[np.float64]
    """For each view: the estimated share of wrong pairs."""
    mismatch_interval: NDArray[np.float64]
    """Views x 2: the ends of a 90% interval around each rate."""
    mismatch_rate_reliable: NDArray[np.bool_]
    """For each view: false where the views say too little about each other."""
    link: NDArray[np.str_]
    """For each view: whether it tells view 0's "rows" apart, only their "groups", or "none"."""
    similar_swap_recall: NDArray[np.float64]
    """For each view: the share of swaps between similar samples that would be found."""
    slips: list[Slip]
    index: Any
    """The rows' ids as a pandas Index, or None if no view had any."""
    view_names: list[Any]
    _sources: list[Array | None]
    """For each view: each sample's row in it, as it was given."""
    auditor: "Auditor | None" = None
    """From `corregen.audit`: what it learned, to judge other rows with."""
    batches: Sequence[Batch] = ()
    _run: Run | None = None

    def __repr__(self) -> str:
        lines = [f"Report on {len(self.finding)} samples"]
        for view, name in list(enumerate(self.view_names))[1:]:
            counts = {word: np.sum(self.finding[:, view] == word) for word in FINDINGS}
            found = ", ".join(f"{number} {word}" for word, number in counts.items() if number)
            lines.append(f"  view {name}: {self._rate_in_words(view)}; {found}")
        return "\n".join(lines)

    def _rate_in_words(self, view: int) -> str:
        linked = self.link[view] != "none"
        return f"mismatch rate {self.mismatch_rate[view]:.1%}" if linked else "no link found"

    def _partner_ids(self, ids: Any) -> Any:
        return ids

    def to_frame(self) -> Any:
        """The tool's pairs.csv as a pandas frame: a line for each sample and each later view.

        Partners are given by their ids.
        """
        import pandas

        rows, views = self.finding.shape
        ids = pandas.RangeIndex(rows) if self.index is None else self.index
        names, others = pandas.Index(self.view_names), self._partner_ids(ids)

        def look_up(labels: Any, places: Array) -> Any:
            values = pandas.Series(labels.to_flat_index()).convert_dtypes().array
            return values.take(places.ravel(), allow_fill=True)

        groups = self.change_group[:, 1:].flatten()
        columns = {
            "view": np.tile(names[1:], rows),
            "match_probability": self.match_probability[:, 1:].ravel(),
            "best_partner": look_up(others, self.best_partner[:, 1:]),
            "unalignable": self.unalignable[:, 1:].ravel(),
            "partner": look_up(others, self.partner[:, 1:]),
            "partner_probability": self.partner_probability[:, 1:].ravel(),
            "finding": pandas.Categorical(self.finding[:, 1:].ravel(), FINDINGS),
            "at_fault": look_up(names, self.at_fault.repeat(views - 1)),
            "cause": pandas.Series(self.cause[:, 1:].ravel())
            .astype(pandas.CategoricalDtype(CAUSES))
            .cat.remove_categories("")
            .array,
            "related": look_up(ids, self.related[:, 1:]),
            "change_group": pandas.arrays.IntegerArray(groups, groups < 0),
            "runner_up": look_up(others, self.runner_up[:, 1:]),
            "runner_up_probability": self.runner_up_probability[:, 1:].ravel(),
        }
        return pandas.DataFrame(columns, index=ids.repeat(views - 1))

    def to_html(self, path: FilePath, *, samples: Any = None, pictures: str | None = None) -> None:
        """Writes the tool's report.

        `samples` is a frame or a dict of columns about the samples, and `pictures` names its column
        of paths or URLs.
        """
        write_page(path, self, [(self.index, len(self.finding), samples)], pictures)

    def repair(self, views: Views, *, drop: bool = False, accepted: Any = None) -> Any:
        """Copies of the views, in which the rows of each sample belong together.

        `views` may be anything with the audited rows, such as the captions themselves: by id where
        it and the audit have ids, and else in the order of the view that was audited. Where no
        partner can be named the row is left empty, or with `drop` the sample is left out.
        `accepted` is rows x views, and false for a pair that is to stay as it is.
        """
        own, rows = np.arange(len(self.partner)), np.empty(self.partner.shape, np.int64)
        mask = np.ascontiguousarray(
            np.broadcast_to(True if accepted is None else accepted, rows.shape), np.bool_
        )
        found = Results(
            partner=np.ascontiguousarray(self.partner, np.int64),
            finding=codes_of(self.finding, FINDINGS),
            at_fault=np.ascontiguousarray(self.at_fault, np.int32),
        )
        check(
            library.corregen_plan_repair(
                byref(found), *rows.shape, mask.ctypes.data, None, rows.ctypes.data
            )
        )
        unpaired = (rows < 0) | ((self.finding == "absent") & (rows == own[:, None]))
        kept = own[~unpaired.any(axis=1)] if drop else own
        joined = Join(len(own), self.index, self._sources)
        return reorder(views, self.view_names, joined, rows, kept)
