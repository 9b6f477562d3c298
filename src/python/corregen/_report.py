"""What an audit says about each pair."""

from dataclasses import dataclass
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from corregen import _abi
from corregen._abi import Results, library
from corregen._calls import Call
from corregen._join import Join
from corregen._numbers import Array
from corregen._repair import reorder
from corregen._views import Views

if TYPE_CHECKING:
    from corregen._audit import Auditor


def _names(name_of: Any) -> list[str]:
    names = takewhile(lambda name: name is not None, map(name_of, count()))
    return [name.decode() for name in names]


FINDINGS = _names(library.corregen_finding_name)
CAUSES = _names(library.corregen_cause_name)
LINKS = _names(library.corregen_link_name)


class Slip(NamedTuple):
    """Each row i of view 0 from `first_row` to `last_row` belongs with row i + `offset`."""

    first_row: int
    last_row: int
    offset: int
    view: Any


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
        joined = Join(len(own), self.index, self._sources)
        return reorder(views, self.view_names, joined, rows, kept)


class PairBuffers:
    """Where a call puts its results about pairs."""

    def __init__(self, joined: Join, view_names: list[Any]) -> None:
        self._joined, self._view_names = joined, view_names
        rows, views = pairs = joined.rows, len(view_names)
        self.arrays: dict[str, Array] = {
            "match_probability": np.empty(pairs, np.float32),
            "finding": np.empty(pairs, np.int32),
            "partner": np.empty(pairs, np.int64),
            "partner_probability": np.empty(pairs, np.float32),
            "best_partner": np.empty(pairs, np.int64),
            "unalignable": np.empty(pairs, np.float32),
            "cause": np.zeros(pairs, np.int32),
            "related": np.empty(pairs, np.int64),
            "change_group": np.empty(pairs, np.int64),
            "runner_up": np.empty(pairs, np.int64),
            "runner_up_probability": np.empty(pairs, np.float32),
            "at_fault": np.empty(rows, np.int32),
            "mismatch_rate": np.zeros(views),
            "mismatch_interval": np.zeros((views, 2)),
            "mismatch_rate_reliable": np.zeros(views, np.bool_),
            "link": np.zeros(views, np.int32),
            "similar_swap_recall": np.zeros(views),
        }
        self._slips: list[Slip] = []

    def results(self, call: Call, **further: Any) -> Results:
        take_slip = call.callback(_abi.TakeSlip, self._take_slip)
        return Results(**self.arrays, take_slip=take_slip, **further)

    def _take_slip(self, address: int) -> None:
        slip = _abi.Slip.from_address(address)
        view = self._view_names[slip.view]
        self._slips.append(Slip(slip.first_row, slip.last_row, slip.offset, view))

    def fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = self.arrays | {"slips": self._slips}
        for key, words in (("finding", [*FINDINGS, ""]), ("cause", CAUSES), ("link", LINKS)):
            fields[key] = np.array(words)[fields[key]]
        index, sources = self._joined.index, self._joined.sources
        return fields | {"index": index, "view_names": self._view_names, "_sources": sources}

    def report(self) -> Report:
        return Report(**self.fields())
