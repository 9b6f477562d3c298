"""A value for each sample, such as its batch or its label, matched to the samples and numbered."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corregen._numbers import is_a
from corregen._views import Views, id_texts, name_views


@dataclass(frozen=True)
class Classes:
    of_sample: NDArray[np.int32]  # an index into `names`, or -1
    names: list[str]


def _is_missing(value: Any) -> bool:
    is_pandas_gap = type(value).__name__ in ("NAType", "NaTType")
    return value is None or is_pandas_gap or bool(value != value) or value == ""


def texts_by_sample(values: Any, index: Any, rows: int, what: str) -> list[str]:
    """A pandas Series goes by its ids, and anything else in order. A missing value is ""."""
    if np.ndim(values) != 1:
        raise ValueError(f"{what} must have one value for each sample")
    cells = np.fromiter(values.to_pylist() if hasattr(values, "to_pylist") else values, object)
    texts = [
        "" if _is_missing(cell) else text for cell, text in zip(cells, id_texts(cells), strict=True)
    ]
    if index is not None and is_a(values, "pandas", "Series") and not values.index.equals(index):
        by_id, wanted = dict(zip(id_texts(values.index), texts, strict=True)), id_texts(index)
        if len(by_id) < len(texts):
            raise ValueError(
                f"the ids of {what} repeat, so they must be the samples' in their order"
            )
        if not by_id.keys().isdisjoint(wanted):
            return [by_id.get(text, "") for text in wanted]
        if not is_a(values.index, "pandas", "RangeIndex"):
            raise ValueError(f"{what} shares no id with the samples, which have {wanted[0]!r}")
    if len(texts) != rows:
        raise ValueError(f"{what} has {len(texts)} values, but there are {rows} samples")
    return texts


def _from_obs(column: str, views: Views, index: Any, rows: int) -> list[str]:
    """Each sample's value is from the first table that has one for it."""
    tables = [table.obs for table in (views, *name_views(views).values()) if hasattr(table, "obs")]
    found = [texts_by_sample(obs[column], index, rows, column) for obs in tables if column in obs]
    if not found:
        raise ValueError(f"no view has a column {column!r} in its obs")
    return [next(filter(None, texts), "") for texts in zip(*found, strict=True)]


def read_classes(values: Any, views: Views, index: Any, rows: int, what: str) -> Classes:
    """`values` may be the name of a column of `obs`."""
    if isinstance(values, str):
        texts = _from_obs(values, views, index, rows)
    else:
        texts = texts_by_sample(values, index, rows, what)
    names = list(dict.fromkeys(filter(None, texts)))
    if not names:
        raise ValueError(f"{what} has no value for any sample")
    numbers = {name: number for number, name in enumerate(names)}
    return Classes(np.array([numbers.get(text, -1) for text in texts], np.int32), names)
