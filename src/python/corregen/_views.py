"""The views as users give them, with their ids, and the join of their rows into samples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from corregen._errors import warn
from corregen._numbers import Array, is_a

Views = Any  # a list or a dict of views, or a MuData


@dataclass(frozen=True)
class View:
    """Gives ids and feature names to a matrix that has none, such as a layer of an AnnData.

    View(rna.layers["counts"], rna.obs_names, rna.var_names)
    """

    values: Any
    index: Any = None
    features: Any = None


def name_views(views: Views, order: Sequence[Any] = ()) -> dict[Any, Any]:
    """Each view under its key, its modality or its number; in `order` if that has these names."""
    if is_a(views, "mudata", "MuData"):
        views = views.mod
    if isinstance(views, list | tuple):
        views = dict(enumerate(views))
    if not isinstance(views, Mapping):
        raise TypeError(
            "give a list of views, such as [images, captions], a dict of them or a MuData, "
            f"not a single {type(views).__name__}"
        )
    if len(views) < 2:
        raise ValueError(f"two or more views are needed, not {len(views)}")
    if set(order) == set(views):
        return {name: views[name] for name in order}
    for name, expected in zip(views, order, strict=False):
        if name != expected and name in order:
            raise ValueError(f"the views were {list(order)} at the fit, but are {list(views)} now")
    return dict(views)


def is_pandas(view: Any) -> bool:
    return is_a(view, "pandas", "DataFrame") or is_a(view, "pandas", "Series")


def unpack(view: Any) -> View:
    if isinstance(view, View):
        return view
    if is_a(view, "anndata", "AnnData"):
        if view.X is None:
            raise ValueError("an AnnData has no X; give one of its matrices as a corregen.View")
        return View(view.X, view.obs_names, view.var_names)
    index = view.index if is_pandas(view) else None
    columns = getattr(view, "columns", None)
    named = columns is not None and all(isinstance(column, str) for column in columns)
    return View(view, index, columns if named else None)


def row_count(view: View) -> int:
    shape = getattr(view.values, "shape", None)
    return int(shape[0]) if shape else len(view.values)


@dataclass(frozen=True)
class Join:
    """Which row of each view belongs to each sample."""

    index: Any  # the samples' ids as a pandas Index, or None
    sources: list[Array | None]  # -1 where the view lacks the sample; None for the rows as they are


def join(views: Mapping[Any, View], container: Views) -> Join:
    """Joins by id, as the tool does. The ids come as first seen, or in a MuData's order."""
    ids = {name: ids_of(name, view) for name, view in views.items() if view.index is not None}
    if not ids:
        return Join(None, [None] * len(views))
    anchor, index = next(iter(ids.items()))
    for name, view in views.items():
        if name not in ids:
            ids[name] = _follow(name, view, anchor, ids[anchor])
    if is_a(container, "mudata", "MuData"):
        index = container.obs_names
    if all(own.equals(index) for own in ids.values()):
        return Join(index, [None] * len(views))

    _check_joinable(ids)
    index = index.append(list(ids.values())).unique()
    return Join(index, [_sources(name, ids[name], index) for name in views])


def ids_of(name: Any, view: View) -> Any:
    import pandas

    ids = view.index if isinstance(view.index, pandas.Index) else pandas.Index(view.index)
    if len(ids) != row_count(view):
        raise ValueError(f"view {name} has {row_count(view)} rows but {len(ids)} ids")
    return ids


def _counts_from(ids: Any, start: int) -> bool:
    return ids.dtype.kind in "iu" and np.array_equal(np.sort(ids), np.arange(len(ids)) + start)


def _follow(name: Any, view: View, anchor: Any, ids: Any) -> Any:
    if row_count(view) != len(ids):
        raise ValueError(
            f"the row counts differ: view {anchor} has {len(ids)} rows and view {name}, "
            f"which has no ids, has {row_count(view)}"
        )
    if not (_counts_from(ids, 0) and ids.is_monotonic_increasing):
        warn(f"view {name} has no ids, so its rows were taken in the order of view {anchor}")
    return ids


def _first(ids: Any) -> str:
    return repr(ids[:1].tolist()[0]) if len(ids) else "no rows"


def _check_joinable(ids: Mapping[Any, Any]) -> None:
    advice = "give them the same ids, or pass arrays to pair the rows in order"
    for name, own in ids.items():
        if own.has_duplicates:
            raise ValueError(f"view {name} has the id {_first(own[own.duplicated()])} twice")
    for name, own in ids.items():
        others = {other: theirs for other, theirs in ids.items() if other != name}
        for other, theirs in others.items():
            # pandas counts rows from 0 and R from 1, and joining the two would shift every pair.
            if len(own) == len(theirs) and _counts_from(own, 0) and _counts_from(theirs, 1):
                raise ValueError(
                    f"view {name} numbers its rows from 0 and view {other} from 1; {advice}"
                )
        if not any(own.isin(theirs).any() for theirs in others.values()):
            raise ValueError(
                f"view {name} shares no id with view {other}: "
                f"one starts with {_first(own)} and the other with {_first(theirs)}; {advice}"
            )


def _sources(name: Any, own: Any, index: Any) -> Array | None:
    if own.equals(index):
        return None
    sources = np.asarray(own.get_indexer(index))
    if len(lacking := index[sources < 0]):
        warn(f"view {name} lacks {len(lacking)} of the {len(index)} ids, such as {_first(lacking)}")
    return sources
