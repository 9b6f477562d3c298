"""The users' views, matched, joined and converted, as the library's matrices and tables."""

from ctypes import byref, pointer
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse  # type: ignore

from corregen._abi import Matrix, Results, Table, c_pointers, c_strings, encode, library
from corregen._errors import check, listener
from corregen._frames import headings_of
from corregen._handles import Handle, Model, StoredHandle
from corregen._join import Join, join
from corregen._numbers import Array, Numbers, as_matrix, as_numbers, is_a
from corregen._views import View, Views, ids_of, name_views, unpack


class Data(Handle):
    free = library.corregen_data_free


@dataclass
class GivenView:
    """One view, before its rows are joined with the others'."""

    key: Any
    numbers: Numbers
    features: list[Any] | None = None
    ids: Any = None
    may_hold_ids: bool = False

    @classmethod
    def read(cls, key: Any, given: Any) -> "GivenView":
        view = unpack(given)
        numbers = as_numbers(view.values, f"view {key}")
        is_table = headings_of(given) is not None and view.values is given
        return cls(key, numbers, _features(key, view, numbers), ids_of(key, view), is_table)

    def table(self, matrix: Matrix | None = None) -> Table:
        return Table(
            matrix=pointer(matrix or as_matrix(self.numbers)),
            label=encode(f"view {self.key}"),
            features=c_strings(self.features and [str(name) for name in self.features]),
            may_hold_ids=self.may_hold_ids,
        )

    def take_fitted_columns(self, fitted: StoredHandle, view: int) -> None:
        places = np.empty(library.corregen_names_columns(fitted.names, view), np.int64)
        with listener() as heard:
            given = (view, byref(self.table()), heard, places.ctypes.data)
            check(library.corregen_names_match_columns(fitted.names, *given))
        if self.features and not np.array_equal(places, np.arange(self.numbers.shape[1])):
            self.numbers = self.numbers[:, places]
            self.features = [self.features[place] for place in places]

    def joined_matrix(self, sources: Array | None) -> Matrix:
        if sources is None:
            return as_matrix(self.numbers, missing_cells=1)
        return as_matrix(self.numbers[sources], missing_cells=1, present=sources >= 0)


class Samples:
    """With a model or an audit, the views and columns are those of its fit, found by name."""

    def __init__(self, given: Views, fitted: StoredHandle | None = None) -> None:
        named, has_names = name_views(given), not isinstance(given, list | tuple)
        names = {key: encode(str(key)) if has_names else None for key in named}
        self.view_names = _in_fitted_order(names, fitted) if fitted else list(named)
        views = {
            place: GivenView.read(key, named[key])
            for place, key in enumerate(self.view_names)
            if named[key] is not None
        }
        if len(views) < (1 if fitted else len(named)):
            raise ValueError("a view may be None only beside others, and only after the fit")
        for place, view in views.items() if fitted else ():
            view.take_fitted_columns(fitted, place)  # type: ignore[arg-type]
        joined = join([view.table() for view in views.values()], [v.ids for v in views.values()])
        if is_a(given, "mudata", "MuData"):
            joined = joined.in_order_of(given.obs_names)

        sources = dict(zip(views, joined.sources, strict=True))
        for place, key in enumerate(self.view_names):
            if fitted and place not in views:
                columns = library.corregen_names_columns(fitted.names, place)
                views[place] = GivenView(key, sparse.csr_matrix((1, columns), dtype=np.float32))
                sources[place] = np.full(joined.rows, -1)
        self.rows, self.views, self.index = joined.rows, len(views), joined.index
        places = range(self.views)
        self.join = Join(self.rows, self.index, [sources[place] for place in places])
        self.features = [views[place].features for place in places]
        matrices = [views[place].joined_matrix(sources[place]) for place in places]
        self.matrices = c_pointers(matrices)
        self.tables = [views[place].table(matrices[place]) for place in places]
        for table, key in zip(self.tables, self.view_names, strict=True):
            table.name = names[key]

    def data(self) -> Data:
        """Valid as long as the samples."""
        return Data(library.corregen_data_create, self.matrices, self.views, None)

    def review(self, settings: object, results: Results, model: Model | None = None) -> None:
        """Warns of the gaps, by the settings of a fit, and of doubtful results."""
        with listener() as heard:
            for view, table in enumerate(self.tables):
                check(library.corregen_count_gaps(byref(table), view, settings, heard, None))
            tables = (c_pointers(self.tables), self.views)
            check(library.corregen_review_results(*tables, model, byref(results), heard))


def _in_fitted_order(names: dict[Any, bytes | None], fitted: StoredHandle) -> list[Any]:
    tables, places = [Table(name=name) for name in names.values()], np.empty(len(names), np.int32)
    given = (c_pointers(tables), len(tables), places.ctypes.data)
    check(library.corregen_names_match_views(fitted.names, *given))
    return [list(names)[place] for place in places]


def _features(key: Any, view: View, numbers: Numbers) -> list[Any] | None:
    if view.features is None:
        return None
    if len(view.features) == numbers.shape[1]:
        return list(view.features)
    if headings_of(view.values) == list(view.features):  # it had vectors in its cells
        return None
    raise ValueError(f"view {key} has {numbers.shape[1]} columns but {len(view.features)} names")
