"""Partners in two piles that were never paired."""

from collections.abc import Iterable, Mapping
from ctypes import byref
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corregen._abi import Gaps, TakeEmbedding, c_pointers, library
from corregen._audit import audit_settings
from corregen._buffers import PairBuffers
from corregen._calls import Call
from corregen._errors import check, listener
from corregen._handles import FilePath, Handle
from corregen._join import Join
from corregen._numbers import Array
from corregen._page import Run, describe_run, write_page
from corregen._repair import find_rows
from corregen._report import Report
from corregen._samples import GivenView
from corregen._settings import RandomState
from corregen._take import take_rows
from corregen._views import Views, id_texts, name_views, unpack


class ChosenSettings(Handle):
    free = library.corregen_settings_free


@dataclass(eq=False, repr=False, kw_only=True)
class MatchReport(Report):
    """It has a row for each row of the first pile, and names rows of the second."""

    embedding: NDArray[np.float32]
    """The first pile's rows and then the second's, in one space; NaN without a link."""
    link_verified: NDArray[np.bool_]
    """For each pile: false where independent starts did not agree on the groups."""
    partner_index: Any
    """The second pile's ids as a pandas Index, or None."""

    def __repr__(self) -> str:
        found = np.count_nonzero(self.partner[:, 1] >= 0)
        doubt = "" if self.link_verified[1] or self.link[1] == "none" else ", unverified"
        return f"Match of {len(self.partner)} rows: {found} partners; link {self.link[1]}{doubt}"

    def _pile_sizes(self) -> tuple[int, int]:
        return len(self.partner), len(self.embedding) - len(self.partner)

    def _partner_ids(self, ids: Any) -> Any:
        import pandas

        index = self.partner_index
        return pandas.RangeIndex(self._pile_sizes()[1]) if index is None else index

    def to_html(
        self,
        path: FilePath,
        *,
        samples: Any = None,
        pictures: str | None = None,
        partner_samples: Any = None,
    ) -> None:
        """As a Report's. `partner_samples` is the table about the second pile."""
        tables = (self.index, self.partner_index), self._pile_sizes(), (samples, partner_samples)
        write_page(path, self, list(zip(*tables, strict=True)), pictures)

    def repair(self, views: Views, *, drop: bool = False, accepted: Any = None) -> Any:
        """The two piles as paired views, with the first's ids.

        A row without a partner gets an empty one, or with `drop` is left out.
        """
        piles = name_views(views)
        if len(piles) != 2:
            raise ValueError(f"the report is about 2 piles, not {len(piles)}")
        partner = np.where(True if accepted is None else accepted, self.partner, -1)[:, 1]
        kept = np.flatnonzero((partner >= 0) | (not drop))
        ids = None if self.index is None else self.index[kept]
        sides = (self.index, self.partner_index), self._pile_sizes(), (kept, partner[kept])
        paired = {}
        for (name, pile), index, size, rows in zip(piles.items(), *sides, strict=True):
            own = find_rows(name, unpack(pile), index, np.arange(size))
            paired[name] = take_rows(pile, np.where(rows < 0, -1, own[rows]), ids)
        return paired if isinstance(views, Mapping) else list(paired.values())


def match(
    first: Any,
    second: Any,
    *,
    known: Iterable[tuple[Any, Any]] = (),
    preset: str = "auto",
    random_state: RandomState = 0,
    n_jobs: int | None = None,
    verbose: bool = False,
    **settings: Any,
) -> MatchReport:
    """Finds which rows belong together. Neither their order nor their ids count as evidence.

    `known` has pairs that are known to be right, as ids, or as row numbers in a pile without ids.
    The other parameters are `audit`'s.
    """
    asked = audit_settings(preset, random_state, n_jobs, settings)
    piles = [GivenView.read(0, first), GivenView.read(1, second)]
    matrices = [pile.joined_matrix(None) for pile in piles]
    known_rows = _rows_of_pairs(known, piles)
    call, buffers = Call(), PairBuffers(Join(matrices[0].rows, piles[0].ids, [None] * 2), [0, 1])
    verified, blocks = np.zeros(2, np.bool_), []

    def take_block(_first_row: int, rows: int, columns: int, values: Any) -> None:
        blocks.append(np.ctypeslib.as_array(values, (rows, columns)).copy())

    take_embedding = call.callback(TakeEmbedding, take_block)
    results = buffers.results(call, link_verified=verified, take_embedding=take_embedding)

    def work() -> Handle:
        given = (*map(byref, matrices), known_rows.ctypes.data, len(known_rows))
        return ChosenSettings(library.corregen_match, *given, asked, None, byref(results))

    chosen = call.run_watched(asked, verbose, work)
    tables = [pile.table(matrix) for pile, matrix in zip(piles, matrices, strict=True)]
    warnings: list[str] = []
    gaps = [Gaps(), Gaps()]
    with listener(warnings) as heard:
        for view, table in enumerate(tables):
            check(library.corregen_count_gaps(byref(table), view, chosen, heard, byref(gaps[view])))
        check(library.corregen_review_match(c_pointers(tables), byref(results), heard))
    views = [(view, matrices[view].columns, gaps[view].absent_rows) for view in (0, 1)]
    return MatchReport(
        **buffers.fields(Run(describe_run("match", views, chosen, warnings), [None, None])),
        embedding=np.concatenate(blocks),
        link_verified=verified,
        partner_index=piles[1].ids,
    )


def _rows_of_pairs(known: Any, piles: list[GivenView]) -> Array:
    if hasattr(known, "to_numpy"):  # a frame iterates over its headings
        known = np.asarray(known, object)
    pairs = [tuple(pair) for pair in (known.items() if isinstance(known, Mapping) else known)]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError("known must hold pairs, each with one id of each pile")
    rows = np.empty((len(pairs), 2), np.int64)
    for side, pile in enumerate(piles if pairs else ()):
        names = np.arange(pile.numbers.shape[0]) if pile.ids is None else pile.ids
        places: dict[str, list[int]] = {}
        for row, text in enumerate(id_texts(names)):
            places.setdefault(text, []).append(row)
        for line, text in enumerate(id_texts(np.array([pair[side] for pair in pairs], object))):
            if len(found := places.get(text, [])) != 1:
                raise ValueError(f"view {side} has {len(found)} rows with the known id {text!r}")
            rows[line, side] = found[0]
    return rows
