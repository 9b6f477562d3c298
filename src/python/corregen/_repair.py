"""Reorders the rows of views, and gives each back as the kind of thing that it was."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse  # type: ignore

from corregen._errors import CorreGenWarning
from corregen._numbers import REAL_KINDS, Array, float_type, is_a
from corregen._views import View, Views, is_pandas, join, name_views, row_count, unpack


def reorder(given: Views, names: Sequence[Any], index: Any, rows: Array, kept: Array) -> Any:
    """For each sample i in `kept`, takes sample rows[i, v]'s row of view v, or none for -1."""
    named = name_views(given, names)
    views = {name: unpack(view) for name, view in named.items()}
    with warnings.catch_warnings(action="ignore", category=CorreGenWarning):  # the audit gave them
        joined = join(views, given)
    if len(views) != rows.shape[1]:
        raise ValueError(f"the report is about {rows.shape[1]} views, not {len(views)}")
    if index is not None and joined.index is not None and not index.equals(joined.index):
        raise ValueError("these views do not have the audited ids in the audited order")

    ids = None if joined.index is None else joined.index[kept]
    reordered = {}
    for (name, view), sources, wanted in zip(views.items(), joined.sources, rows.T, strict=True):
        sources = np.arange(row_count(view)) if sources is None else sources
        if len(sources) != len(rows):
            raise ValueError(
                f"the report is about {len(rows)} rows; view {name} has {len(sources)}"
            )
        reordered[name] = _take(named[name], np.where(wanted < 0, -1, sources[wanted])[kept], ids)

    if is_a(given, "mudata", "MuData"):
        return type(given)(reordered)
    return reordered if isinstance(given, Mapping) else list(reordered.values())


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
