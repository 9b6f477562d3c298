"""What the tables of pandas, polars and Arrow have in common."""

from typing import Any

import numpy as np

from corregen._abi import c_strings, library
from corregen._numbers import is_a, is_arrow


def headings_of(table: Any) -> list[Any] | None:
    """None for anything but a table."""
    if is_arrow(table):
        return list(table.schema.names)
    is_frame = is_a(table, "pandas", "DataFrame") or is_a(table, "polars", "DataFrame")
    return list(table.columns) if is_frame else None


def column_at(table: Any, place: int) -> Any:
    if is_arrow(table):
        return table.column(place)
    return table.iloc[:, place] if is_a(table, "pandas", "DataFrame") else table[:, place]


def without_column(table: Any, place: int) -> Any:
    others = [other for other in range(table.shape[1]) if other != place]
    if is_arrow(table):
        return table.select(others)
    return table.iloc[:, others] if is_a(table, "pandas", "DataFrame") else table[:, others]


def has_own_index(table: Any) -> bool:
    """Whether it has more than the row numbers that pandas gave it."""
    index = table.index if is_a(table, "pandas", "DataFrame") else None
    return index is not None and (index.name is not None or index.dtype.kind not in "iu")


def find_id_column(table: Any) -> int | None:
    headings = headings_of(table)
    if not headings or len(headings) == 1 or len(table) == 0 or has_own_index(table):
        return None
    first_holds_text = isinstance(np.asarray(column_at(table, 0)[:1])[0], str)
    texts = c_strings([str(heading) for heading in headings])
    place = library.corregen_find_id_column(texts, len(headings), first_holds_text)
    return int(place) if place >= 0 else None
