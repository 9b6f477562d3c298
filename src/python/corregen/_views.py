"""The views as users give them, with their ids and their features' names."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from corregen._frames import column_at, find_id_column, headings_of, without_column
from corregen._numbers import is_a

Views = Any  # a list or a dict of views, or a MuData


@dataclass(frozen=True)
class View:
    """Gives ids and feature names to a matrix that has none, such as a layer of an AnnData.

    View(rna.layers["counts"], rna.obs_names, rna.var_names)
    """

    values: Any
    index: Any = None
    features: Any = None


def name_views(views: Views) -> dict[Any, Any]:
    """Each view under its key, its modality or its number."""
    if is_a(views, "mudata", "MuData"):
        if getattr(views, "axis", 0) == 1:
            raise ValueError(
                "the MuData has axis=1, so its modalities share their features and not their "
                "cells, and are no views of the same samples"
            )
        views = views.mod
    if isinstance(views, list | tuple):
        views = dict(enumerate(views))
    if not isinstance(views, Mapping):
        raise TypeError(
            "give a list of views, such as [images, captions], a dict of them or a MuData, "
            f"not a single {type(views).__name__}"
        )
    if not views:
        raise ValueError("there are no views")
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
    if (place := find_id_column(view)) is not None:
        index, view = column_at(view, place), without_column(view, place)
    return View(view, index, headings_of(view))


def row_count(view: View) -> int:
    shape = getattr(view.values, "shape", None)
    return int(shape[0]) if shape else len(view.values)


def ids_of(name: Any, view: View) -> Any:
    """A pandas Index, or None."""
    if view.index is None:
        return None
    import pandas

    ids = view.index
    if not isinstance(ids, pandas.Index):
        ids = pandas.Index(ids if isinstance(ids, list) or is_pandas(ids) else np.asarray(ids))
    if len(ids) != row_count(view):
        raise ValueError(f"view {name} has {row_count(view)} rows but {len(ids)} ids")
    return ids


def id_texts(ids: Any) -> list[str]:
    """Ids are compared as text, in which 7.0 is 7, and a moment is the same in every time zone."""
    values = (ids if getattr(ids, "tz", None) is None else ids.tz_convert("UTC")).tolist()
    return [str(int(i) if isinstance(i, float) and i.is_integer() else i) for i in values]
