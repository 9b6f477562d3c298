"""Takes rows of anything, as the kind of thing that it was, and changes no value."""

import sys
from typing import Any

import numpy as np
from scipy import sparse  # type: ignore

from corregen._frames import find_id_column
from corregen._numbers import Array, float_type, is_a, is_arrow
from corregen._views import View, is_pandas

LARGEST_EXACT = 2**53  # integer in a float64


def take_rows(view: Any, rows: Array, ids: Any) -> Any:
    """Row -1 is the kind's own form of an absent row. `ids` are those of the result, or None."""
    if isinstance(view, View):
        return View(take_rows(view.values, rows, ids), ids, view.features)
    if is_a(view, "anndata", "AnnData"):
        return _take_anndata(view, rows, ids)
    if is_pandas(view):
        return _take_pandas(view, rows, ids)
    if is_a(view, "polars", "DataFrame") or is_a(view, "polars", "Series"):
        return _take_polars(view, rows, ids)
    if is_arrow(view) or is_a(view, "pyarrow", "Array") or is_a(view, "pyarrow", "ChunkedArray"):
        return _take_arrow(view, rows, ids)
    if isinstance(view, list | tuple):
        return [view[row] if row >= 0 else None for row in rows]
    if sparse.issparse(view):
        return _take_sparse(view, rows)
    return _take_tensor(view, rows) if is_a(view, "torch", "Tensor") else _take_array(view, rows)


def _fits_float(values: Any) -> bool:
    """Of integers."""
    return bool(((values <= LARGEST_EXACT) & (values >= -LARGEST_EXACT)).all())


def _take_anndata(data: Any, rows: Array, ids: Any) -> Any:
    taken = data[rows[rows >= 0]]
    taken = taken.to_memory() if data.isbacked else taken.copy()
    taken.obs_names = ids[rows >= 0]
    return taken


def _nullable_if_needed(column: Any) -> Any:
    is_integer = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu"
    return column.convert_dtypes() if is_integer and not _fits_float(column) else column


def _take_pandas(table: Any, rows: Array, ids: Any) -> Any:
    taken, id_column = table.reset_index(drop=True), find_id_column(table)
    if (rows < 0).any() and table.ndim == 1:
        taken = _nullable_if_needed(taken)
    elif (rows < 0).any():
        for place in np.flatnonzero([dtype in (np.int64, np.uint64) for dtype in table.dtypes]):
            taken.isetitem(int(place), _nullable_if_needed(taken.iloc[:, place]))
    if id_column is None:
        return taken.reindex(rows).set_axis(ids)
    taken = taken.reindex(rows).reset_index(drop=True)
    taken.isetitem(id_column, ids.values)
    return taken


def _take_polars(table: Any, rows: Array, ids: Any) -> Any:
    polars = sys.modules["polars"]
    places = polars.Series(rows).replace(-1, None)
    if is_a(table, "polars", "Series"):
        return table.gather(places)
    taken = table.select(polars.all().gather(places))
    if (place := find_id_column(table)) is None:
        return taken
    column = polars.Series(table.columns[place], ids.tolist(), strict=False)
    return taken.with_columns(column.cast(table.dtypes[place]))


def _take_arrow(table: Any, rows: Array, ids: Any) -> Any:
    arrow = sys.modules["pyarrow"]
    taken = table.take(arrow.array(rows, mask=rows < 0))
    if (place := find_id_column(table)) is None:
        return taken
    field = table.schema.field(place)
    return taken.set_column(place, field, arrow.array(ids).cast(field.type))


def _take_sparse(matrix: Any, rows: Array) -> Any:
    taken = matrix.tocsr()[rows]
    taken.data[np.repeat(rows < 0, np.diff(taken.indptr))] = 0
    taken.eliminate_zeros()
    return taken.asformat(matrix.format)


def _take_sparse_tensor(tensor: Any, rows: Array) -> Any:
    torch = sys.modules["torch"]
    entries = (tensor if tensor.is_sparse else tensor.to_sparse_coo()).coalesce()
    places, values = entries.indices().clone(), entries.values()
    new_rows = torch.full((len(tensor),), -1)
    new_rows[rows[rows >= 0]] = torch.as_tensor(np.flatnonzero(rows >= 0))
    places[0] = new_rows.to(places.device)[places[0]]
    kept, shape = places[0] >= 0, (len(rows), *tensor.shape[1:])
    taken = torch.sparse_coo_tensor(places[:, kept], values[kept], shape).coalesce()
    if tensor.layout == torch.sparse_csr:
        return taken.to_sparse_csr()
    return taken.to_sparse_csc() if tensor.layout == torch.sparse_csc else taken


def _take_tensor(tensor: Any, rows: Array) -> Any:
    if tensor.layout != sys.modules["torch"].strided:
        return _take_sparse_tensor(tensor, rows)
    taken = tensor[rows]
    if not (rows < 0).any():
        return taken
    if not (taken.is_floating_point() or taken.is_complex()):
        if not _fits_float(taken.long()):
            raise ValueError("a tensor of such large integers cannot have a gap; give drop=True")
        taken = taken.double()
    taken[rows < 0] = np.nan
    return taken


def _take_array(values: Any, rows: Array) -> Any:
    taken = np.asanyarray(values)[rows]
    kind = taken.dtype.kind
    if not (rows < 0).any():
        return taken
    if (
        isinstance(taken, np.ma.MaskedArray)
        or kind == "V"
        or (kind in "iu" and not _fits_float(taken))
    ):
        taken = taken.view(np.ma.MaskedArray)
        taken[rows < 0] = np.ma.masked
        return taken
    if kind in "biu":
        taken = taken.astype(float_type(taken.dtype, "a view"))
    elif kind not in "fcmM":
        taken = taken.astype(object)
    taken[rows < 0] = np.nan if kind in "biufc" else "NaT" if kind in "mM" else None
    return taken
