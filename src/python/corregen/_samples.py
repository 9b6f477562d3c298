"""The users' views, matched, joined and converted, as the library's matrices and tables."""

from ctypes import POINTER, byref, pointer
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse  # type: ignore

from corregen._abi import (
    Gaps,
    Matrix,
    Results,
    Table,
    c_pointers,
    c_strings,
    decode,
    encode,
    library,
)
from corregen._columns import Classes, read_classes
from corregen._errors import check, listener
from corregen._frames import headings_of
from corregen._handles import Handle, Model, StoredHandle
from corregen._join import Join, join
from corregen._numbers import Array, Numbers, as_matrix, as_numbers, is_a, take_columns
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

    def take_fitted_columns(
        self, fitted: StoredHandle, view: int, log: list[str] | None = None
    ) -> None:
        places = np.empty(library.corregen_names_columns(fitted.names, view), np.int64)
        with listener(log) as heard:
            given = (view, byref(self.table()), heard, places.ctypes.data)
            check(library.corregen_names_find_columns(fitted.names, *given))
        if self.features and not np.array_equal(places, np.arange(self.numbers.shape[1])):
            self.numbers = take_columns(self.numbers, places)
            self.features = [self.features[place] if place >= 0 else "" for place in places]

    def joined_matrix(self, sources: Array | None) -> Matrix:
        if sources is None:
            return as_matrix(self.numbers, missing_cells=1)
        return as_matrix(self.numbers[sources], missing_cells=1, present=sources >= 0)


class Samples:
    """With a model or an audit, the views and columns are those of its fit, found by name."""

    def __init__(self, given: Views, fitted: StoredHandle | None = None, batch: Any = None) -> None:
        named, has_names = name_views(given), not isinstance(given, list | tuple)
        names = {key: encode(str(key)) if has_names else None for key in named}
        read = {key: GivenView.read(key, view) for key, view in named.items() if view is not None}
        if len(read) < (1 if fitted else len(named)):
            raise ValueError("a view may be None only beside others, and only after the fit")
        self.warnings: list[str] = []
        self.view_names = (
            _in_fitted_order(names, read, fitted, self.warnings) if fitted else list(named)
        )
        views = {place: read[key] for place, key in enumerate(self.view_names) if key in read}
        for place, view in views.items() if fitted else ():
            view.take_fitted_columns(fitted, place, self.warnings)  # type: ignore[arg-type]
        ids = [view.ids for view in views.values()]
        joined = join([view.table() for view in views.values()], ids, self.warnings)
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
            table.name = names.get(key)
        self.batches = None if batch is None else self.classes(batch, given, "batch")
        self.absent_rows: list[int] = []

    def classes(self, values: Any, given: Views, what: str) -> Classes:
        return read_classes(values, given, self.index, self.rows, what)

    def data(self) -> Data:
        """Valid as long as the samples."""
        data = Data(library.corregen_data_create, self.matrices, self.views, None)
        if self.batches:
            names = (c_strings(self.batches.names), len(self.batches.names))
            check(
                library.corregen_data_set_batches(data, self.batches.of_sample.ctypes.data, *names)
            )
        return data

    def review(self, settings: object, results: Results, model: Model | None = None) -> None:
        """Warns of the gaps, by the settings of a fit, and of doubtful results."""
        with listener(self.warnings) as heard:
            for view, table in enumerate(self.tables):
                gaps = Gaps()
                check(library.corregen_count_gaps(byref(table), view, settings, heard, byref(gaps)))
                self.absent_rows.append(gaps.absent_rows)
            tables = (c_pointers(self.tables), self.views)
            check(library.corregen_review_results(*tables, model, byref(results), heard))

    def review_batches(self, results: Results, model: Model | None) -> None:
        if self.batches or (model and model.describe().batches):
            with listener(self.warnings) as heard:
                check(library.corregen_review_batches(self.data(), model, byref(results), heard))


def _in_fitted_order(
    names: dict[Any, bytes | None], read: dict[Any, GivenView], fitted: StoredHandle, log: list[str]
) -> list[Any]:
    """The key of each view of the fit. One that is lacking gets a key that no view has."""
    keys, tables = list(names), (POINTER(Table) * len(names))()
    for place, key in enumerate(keys):
        if key in read:
            table = read[key].table()
            table.name, tables[place] = names[key], pointer(table)
    places = np.empty(fitted.views, np.int32)
    with listener(log) as heard:
        unasked = heard if len(keys) < len(places) else None  # who gives None knows what is lacking
        given = (tables, len(keys), unasked, places.ctypes.data)
        check(library.corregen_names_find_views(fitted.names, *given))

    def lacking_key(view: int) -> Any:
        name = library.corregen_names_view(fitted.names, view)
        key = decode(name) if name else view
        return f"{key} of the fit" if key in read else key

    return [keys[place] if place >= 0 else lacking_key(view) for view, place in enumerate(places)]


def _features(key: Any, view: View, numbers: Numbers) -> list[Any] | None:
    if view.features is None:
        return None
    if len(view.features) == numbers.shape[1]:
        return list(view.features)
    if headings_of(view.values) == list(view.features):  # it had vectors in its cells
        return None
    raise ValueError(f"view {key} has {numbers.shape[1]} columns but {len(view.features)} names")
