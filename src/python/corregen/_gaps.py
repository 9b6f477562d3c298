"""Finds a view's missing cells and its rows of zeros, of which the user is told."""

from typing import NamedTuple

import numpy as np
from scipy import sparse  # type: ignore

from corregen._numbers import Array, Numbers

BLOCK_CELLS = 1 << 18


class Gaps(NamedTuple):
    missing_cells: int  # NaNs, but for those of rows that are all NaN
    empty_rows: int  # rows that have zeros and no other number


def find_gaps(table: Numbers) -> Gaps:
    rows, columns = table.shape
    nans, has_values = np.zeros(rows, np.int32), np.zeros(rows, bool)
    if sparse.issparse(table):
        nans[:] = _count_by_row(table, np.isnan(table.data))
        has_values = np.diff(table.indptr) > nans + _count_by_row(table, table.data == 0)
    else:
        step = BLOCK_CELLS // max(columns, 1) + 1  # a memory map may exceed the memory
        for start in range(0, rows, step):
            block = slice(start, start + step)
            cells = table[block]
            filled = cells != 0
            if (missing := np.isnan(cells)).any():
                nans[block] = missing.sum(axis=1)
                filled &= ~missing
            has_values[block] = filled.any(axis=1)
    present = nans < columns
    return Gaps(int(nans[present].sum()), int(np.sum(present & ~has_values)))


def _count_by_row(table: Numbers, flags: Array) -> Array:
    """`flags` has one for each stored entry."""
    return np.diff(np.searchsorted(np.flatnonzero(flags), table.indptr))
