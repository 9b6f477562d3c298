"""Reorders the rows of views, and gives each back as the kind of thing that it was."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse  # type: ignore

from corregen._numbers import REAL_KINDS, Array, float_type, is_a
from corregen._views import Join, View, Views, ids_of, is_pandas, name_views, row_count, unpack


def reorder(given: Views, names: Sequence[Any], audited: Join, rows: Array, kept: Array) -> Any:
    """For each sample i in `kept`, takes sample rows[i, v]'s row of view v, or none for -1."""
    named = name_views(given, names)
    if len(named) != rows.shape[1]:
        raise ValueError(f"the report is about {rows.shape[1]} views, not {len(named)}")
    views = {name: unpack(view) for name, view in named.items()}
    sources = [
        _find_rows(name, view, audited.index, np.arange(len(rows)) if own is None else own)
        for (name, view), own in zip(views.items(), audited.sources, strict=True)
    ]
    index = audited.index
    if index is None:
        index = next((ids_of(*item) for item in views.items() if item[1].index is not None), None)
    ids = None if index is None else index[kept]
    reordered = {
        name: _take(view, np.where(wanted < 0, -1, own[wanted])[kept], ids)
        for (name, view), own, wanted in zip(named.items(), sources, rows.T, strict=True)
    }
    if is_a(given, "mudata", "MuData"):
        return type(given)(reordered)
    return reordered if isinstance(given, Mapping) else list(reordered.values())


def _find_rows(name: Any, view: View, index: Any, audited: Array) -> Array:
    """Each sample's row in the view, given its row in the view that was audited."""
    if index is None or view.index is None:
        count = np.count_nonzero(audited >= 0)
        if row_count(view) != count:
            raise ValueError(f"the report is about {count} rows; view {name} has {row_count(view)}")
        return audited
    ids = ids_of(name, view)
    if ids.equals(index):
        return np.arange(len(ids))
    if ids.has_duplicates or index.has_duplicates:
        raise ValueError(f"ids repeat, so view {name} must have the audited ids in their order")
    found = np.asarray(ids.get_indexer(index))
    if lacking := index[(found < 0) & (audited >= 0)].tolist():
        raise ValueError(f"view {name} lacks {len(lacking)} audited ids, such as {lacking[0]!r}")
    return found


def _take(view: Any, rows: Array, ids: Any) -> Any:
    """Row -1 is the kind's own form of an absent row."""
    found = rows >= 0
    if isinstance(view, View):
        return View(_take(view.values, rows, ids), ids, view.features)
    if is_a(view, "anndata", "AnnData"):
        taken = view[rows[found]].to_memory() if view.isbacked else view[rows[found]].copy()
        taken.obs_names = ids[found]
        return taken
    if is_pandas(view):
        return view.reset_index(drop=True).reindex(rows).set_axis(ids)
    if isinstance(view, list | tuple):
        return [view[row] if row >= 0 else None for row in rows]
    if sparse.issparse(view):
        taken = view.tocsr()[rows]
        taken.data[np.repeat(~found, np.diff(taken.indptr))] = 0
        taken.eliminate_zeros()
        return taken
    return _take_tensor(view, rows) if is_a(view, "torch", "Tensor") else _take_array(view, rows)


def _take_tensor(tensor: Any, rows: Array) -> Any:
    taken = tensor[rows]
    if (rows < 0).any():
        taken = taken if taken.is_floating_point() else taken.double()
        taken[rows < 0] = np.nan
    return taken


def _take_array(values: Any, rows: Array) -> Array:
    taken: Array = np.asanyarray(values)[rows]
    if (rows < 0).any():
        is_real = taken.dtype.kind in REAL_KINDS
        taken = taken.astype(float_type(taken.dtype, "a view") if is_real else object, copy=False)
        taken[rows < 0] = np.nan if is_real else None
    return taken
