"""The library's join of the views' rows into samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from corregen._abi import Table, c_pointers, c_strings, library
from corregen._errors import listener
from corregen._handles import Handle
from corregen._numbers import Array
from corregen._views import id_texts

ADVICE = "give each frame its ids as its index, or pass arrays to pair the rows in order"


class JoinHandle(Handle):
    free = library.corregen_join_free


@dataclass(frozen=True)
class Join:
    """Which row of each view belongs to each sample."""

    rows: int
    index: Any  # the samples' ids as a pandas Index, or None
    sources: list[Array | None]  # -1 where the view lacks the sample; None for the rows as they are

    def source_rows(self, view: int) -> Array:
        sources = self.sources[view]
        return np.arange(self.rows) if sources is None else sources

    def in_order_of(self, ids: Any) -> "Join":
        """With these ids first."""
        if self.index.equals(ids) or not self.index.is_unique:
            return self
        index = ids.append(self.index).unique()
        samples = self.index.get_indexer(index)
        views = range(len(self.sources))
        return Join(len(index), index, [np.r_[self.source_rows(v), -1][samples] for v in views])


def join(tables: Sequence[Table], ids: Sequence[Any], log: list[str]) -> Join:
    """`ids` has a pandas Index or None for each table."""
    for table, own in zip(tables, ids, strict=True):
        table.ids = None if own is None else c_strings(id_texts(own))
    with listener(log) as heard:
        try:
            counts = (len(tables), len(tables))
            handle = JoinHandle(
                library.corregen_join_create, c_pointers(tables), *counts, heard, None
            )
        except ValueError as error:
            has_ids = any(table.ids or table.may_hold_ids for table in tables)
            raise ValueError(f"{error}; {ADVICE}" if has_ids else str(error)) from None
    rows = library.corregen_join_rows(handle)
    pointers = (library.corregen_join_sources(handle, view) for view in range(len(tables)))
    sources = [np.ctypeslib.as_array(own, (rows,)).copy() if own else None for own in pointers]
    return Join(rows, _first_seen(ids, Join(rows, None, sources)), sources)


def _first_seen(ids: Sequence[Any], joined: Join) -> Any:
    index = None
    for view, own in enumerate(ids):
        if index is None:
            index = own
        elif own is not None and len(index) < joined.rows:
            further = joined.source_rows(view)[len(index) :]
            index = index.append(own[further[further >= 0]])
    return index
