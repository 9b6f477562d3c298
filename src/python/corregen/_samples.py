"""The users' views, joined and converted, as the library's matrices and its data handle."""

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, byref, c_char_p
from itertools import cycle
from typing import Any

import numpy as np

from corregen._abi import FeatureMatch, Matrix, library
from corregen._errors import check, warn
from corregen._gaps import find_gaps
from corregen._handles import Handle, Model
from corregen._numbers import Array, Numbers, as_matrix, as_numbers
from corregen._views import View, Views, join, name_views, unpack


class Data(Handle):
    free = library.corregen_data_free


class Samples:
    """With a `model`, or an audit's `features`, the columns are those of the fit, found by name."""

    def __init__(
        self,
        given: Views,
        order: Sequence[Any] = (),
        model: Model | None = None,
        features: Sequence[list[str] | None] = (),
    ) -> None:
        views = {name: unpack(view) for name, view in name_views(given, order).items()}
        self.view_names = list(views)
        tables = [as_numbers(view.values, f"view {name}") for name, view in views.items()]
        self.features = [
            feature_names(name, view, table)
            for (name, view), table in zip(views.items(), tables, strict=True)
        ]
        if model:
            tables = self._match_features(model, tables)
        elif len(features) == len(tables):
            tables = list(map(columns_by_name, views, tables, self.features, features))
        joined = join(views, given)
        self.index, self.sources = joined.index, joined.sources
        self._empty_rows: list[int] = []
        matrices = list(map(self._joined_matrix, self.view_names, tables, joined.sources))
        self.rows: int = matrices[0].rows
        self.views = len(matrices)
        pointers = [ctypes.pointer(matrix) for matrix in matrices]
        self.matrices = (POINTER(Matrix) * self.views)(*pointers)

    def data(self) -> Data:
        """Valid as long as the samples."""
        return Data(library.corregen_data_create, self.matrices, self.views, None)

    def warn_of_empty_rows(self, settings: dict[str, str]) -> None:
        """A fit's settings say where rows of zeros are absent: for each view, or once for all."""
        rules = cycle(settings["empty_rows"].split(","))
        for name, count, rule in zip(self.view_names, self._empty_rows, rules, strict=False):
            if count and rule == "absent":
                warn(f"view {name}: rows of zeros, which count as not measured: {count}")

    def _joined_matrix(self, name: Any, table: Numbers, sources: Array | None) -> Matrix:
        missing_cells, empty_rows = find_gaps(table)
        self._empty_rows.append(empty_rows)
        if missing_cells:
            warn(f"view {name}: missing cells, which the model fills in: {missing_cells}")
        if sources is None:
            return as_matrix(table, missing_cells=1)
        return as_matrix(table[sources], missing_cells=1, present=sources >= 0)

    def _match_features(self, model: Model, tables: list[Numbers]) -> list[Numbers]:
        info = model.describe()
        if len(tables) != info.views:
            raise ValueError(
                f"the model was trained on {info.views} views, but {len(tables)} were given"
            )
        matched = []
        for view, (name, table) in enumerate(zip(self.view_names, tables, strict=True)):
            places, match = np.empty(info.columns[view], np.int64), FeatureMatch()
            names, count = c_strings(self.features[view]), table.shape[1]
            check(
                library.corregen_model_match_features(
                    model, view, names, count, places.ctypes.data, byref(match)
                )
            )
            if match.renamed:
                warn(f"view {name}: columns with new names, taken by position: {match.renamed}")
            if match.unused:
                warn(f"view {name}: columns left out, as the model lacks them: {match.unused}")
            matched.append(table if np.array_equal(places, np.arange(count)) else table[:, places])
        return matched


def c_strings(texts: list[str] | None) -> Any:
    if texts is None:
        return None
    return (c_char_p * len(texts))(*(text.encode(errors="surrogateescape") for text in texts))


def columns_by_name(
    name: Any, table: Numbers, names: list[str] | None, fitted: list[str] | None
) -> Numbers:
    """For an audit, whose handle has no names. Without a common one, the columns go by position."""
    if names is None or fitted is None or names == fitted or set(names).isdisjoint(fitted):
        return table
    places = {feature: place for place, feature in enumerate(names)}
    if missing := [feature for feature in fitted if feature not in places]:
        raise ValueError(f"view {name} lacks the column {missing[0]!r}")
    if len(places) < len(names) or len(set(fitted)) < len(fitted):
        raise ValueError(f"view {name} repeats a column's name, so its columns must be the fit's")
    if unused := len(names) - len(fitted):
        warn(f"view {name}: columns left out, as the audit lacks them: {unused}")
    return table[:, [places[feature] for feature in fitted]]


def feature_names(name: Any, view: View, table: Numbers) -> list[str] | None:
    if view.features is None:
        return None
    if len(view.features) == table.shape[1]:
        return [str(feature) for feature in view.features]
    if view.features is getattr(view.values, "columns", None):  # it had vectors in its cells
        return None
    raise ValueError(f"view {name} has {table.shape[1]} columns but {len(view.features)} names")
