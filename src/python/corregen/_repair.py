"""Reorders the rows of views, which it finds by their names and ids."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from corregen._join import Join
from corregen._numbers import Array, is_a
from corregen._take import take_rows
from corregen._views import View, Views, id_texts, ids_of, name_views, row_count, unpack


def reorder(given: Views, names: Sequence[Any], audited: Join, rows: Array, kept: Array) -> Any:
    """For each sample i in `kept`, takes sample rows[i, v]'s row of view v, or none for -1."""
    named = _in_audited_order(name_views(given), names)
    views = {name: unpack(view) for name, view in named.items()}
    sources = [
        find_rows(name, view, audited.index, audited.source_rows(place))
        for place, (name, view) in enumerate(views.items())
    ]
    index = audited.index
    if index is None:
        index = next((ids_of(*item) for item in views.items() if item[1].index is not None), None)
    ids = None if index is None else index[kept]
    reordered = {
        name: take_rows(view, np.where(wanted < 0, -1, own[wanted])[kept], ids)
        for (name, view), own, wanted in zip(named.items(), sources, rows.T, strict=True)
    }
    if is_a(given, "mudata", "MuData"):
        return _with_annotations(type(given)({name: reordered[name] for name in given.mod}), given)
    return reordered if isinstance(given, Mapping) else list(reordered.values())


def _in_audited_order(views: dict[Any, Any], names: Sequence[Any]) -> dict[Any, Any]:
    if len(views) != len(names):
        raise ValueError(f"the report is about {len(names)} views, not {len(views)}")
    if set(names) == set(views):
        return {name: views[name] for name in names}
    if any(name != audited and name in names for name, audited in zip(views, names, strict=True)):
        raise ValueError(f"the views were {list(names)} at the audit, but are {list(views)} now")
    return views


def find_rows(name: Any, view: View, index: Any, audited: Array) -> Array:
    """Each sample's row in the view, given its row in the view that was audited."""
    if index is None or view.index is None:
        count = np.count_nonzero(audited >= 0)
        if row_count(view) != count:
            raise ValueError(f"the report is about {count} rows; view {name} has {row_count(view)}")
        return audited
    ids, wanted = id_texts(ids_of(name, view)), id_texts(index)
    if ids == wanted:
        return np.arange(len(ids))
    places = {text: row for row, text in enumerate(ids)}
    if len(places) < len(ids) or index.has_duplicates:
        raise ValueError(f"ids repeat, so view {name} must have the audited ids in their order")
    found = np.array([places.get(text, -1) for text in wanted])
    if lacking := index[(found < 0) & (audited >= 0)].tolist():
        raise ValueError(f"view {name} lacks {len(lacking)} audited ids, such as {lacking[0]!r}")
    return found


def _with_annotations(mended: Any, given: Any) -> Any:
    """Gives a new MuData all that the old one held beside its modalities."""
    for axis in ("obs", "var"):
        old, new = getattr(given, axis), getattr(mended, axis)
        same = old.index.equals(new.index)
        rows = np.arange(len(new)) if same else old.index.get_indexer(new.index)
        for column in old.columns.difference(new.columns, sort=False):
            modality, _, own = str(column).partition(":")
            moved = axis == "obs" and modality in mended.mod and own in mended[modality].obs
            new[column] = mended[modality].obs[own] if moved else old[column].values[rows]
        for key, matrix in getattr(given, f"{axis}m").items():
            if key not in given.mod:
                getattr(mended, f"{axis}m")[key] = take_rows(matrix, rows, new.index)
        for key, graph in getattr(given, f"{axis}p").items():
            getattr(mended, f"{axis}p")[key] = graph[rows][:, rows]
    mended.uns = copy.deepcopy(given.uns)
    return mended
