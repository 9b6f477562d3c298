"""Whatever holds a table of numbers, as the dense or CSR floats that the library reads."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse  # type: ignore

from corregen._abi import CSR, DENSE, FLOAT32, FLOAT64, Matrix

Array = NDArray[Any]
Numbers = Any  # an aligned 2-D array, or a canonical CSR matrix, of float32 or float64
REAL_KINDS = "biuf"


def is_a(value: object, module: str, name: str) -> bool:
    """isinstance for an optional package's class. Whoever has an instance has imported it."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_arrow(table: object) -> bool:
    return is_a(table, "pyarrow", "Table") or is_a(table, "pyarrow", "RecordBatch")


def as_numbers(values: Any, name: str) -> Numbers:
    """Copies only what the library cannot read in place."""
    if is_a(values, "torch", "Tensor"):
        values = _from_tensor(values, name)
    elif is_a(values, "pandas", "DataFrame"):
        values = _from_frame(values, name)
    elif is_arrow(values) or is_a(values, "polars", "DataFrame"):
        columns = values.columns if is_arrow(values) else values.get_columns()
        values = np.hstack([_as_dense(column, name) for column in columns])
    elif hasattr(values, "to_memory"):  # the sparse X of an AnnData that is backed by its file
        values = values.to_memory()
    return _as_csr(values, name) if sparse.issparse(values) else _as_dense(values, name)


def float_type(dtype: Any, name: str) -> np.dtype[Any]:
    """The narrower float where it holds every value exactly, as the tool reads a .npy."""
    if dtype.kind not in REAL_KINDS:
        raise TypeError(f"{name} holds {dtype}, not real numbers")
    return np.dtype(np.float32 if np.can_cast(dtype, np.float32) else np.float64)


def _from_tensor(tensor: Any, name: str) -> Any:
    if tensor.device.type != "cpu":
        raise TypeError(f"{name} is on {tensor.device}; move it with .cpu()")
    tensor = tensor.detach()
    if tensor.is_floating_point() and tensor.element_size() < 4:  # NumPy has no bfloat16
        tensor = tensor.float()
    if tensor.layout == sys.modules["torch"].strided:
        return tensor.numpy()
    entries = (tensor if tensor.is_sparse else tensor.to_sparse_coo()).coalesce()
    places = tuple(entries.indices().numpy())
    return sparse.coo_matrix((entries.values().numpy(), places), tuple(entries.shape))


def _from_frame(frame: Any, name: str) -> Any:
    types = set(frame.dtypes)
    if {getattr(dtype, "fill_value", None) for dtype in types} == {0}:
        return frame.sparse.to_coo()
    if all(isinstance(dtype, np.dtype) and dtype.kind in REAL_KINDS for dtype in types):
        return frame.to_numpy(np.result_type(np.float32, *types))
    columns = [_from_column(column, f"column {key!r} of {name}") for key, column in frame.items()]
    return np.hstack(columns)


def _from_column(column: Any, name: str) -> Array:
    if column.dtype.kind in REAL_KINDS:  # pandas' own types, whose missing value is no NaN
        return _as_dense(column.to_numpy(np.float64, na_value=np.nan), name)
    return _as_dense(column.to_numpy(), name)


def _from_objects(cells: Array, name: str) -> Array:
    """Python's numbers, or a vector in each cell. None is missing."""
    try:
        if cells.ndim == 1 or cells.shape[1:] == (1,):
            cells = cells.ravel()
            shape = next((np.shape(cell) for cell in cells if np.ndim(cell)), ())
            cells = np.array([np.broadcast_to(cell, shape) for cell in cells])
        return cells.astype(np.float64) if cells.dtype == object else cells
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} is no table of numbers: {error}") from None


def _as_dense(values: Any, name: str) -> Array:
    if is_a(values, "pandas", "Series"):
        return _from_column(values, name)
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(values.mask, np.nan, values.data)
    array = np.asarray(values)
    if array.dtype == object and array.ndim > 0:
        array = _from_objects(array, name)
    array = np.require(array, float_type(array.dtype, name), ["ALIGNED"])
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} has the shape {array.shape}, but a view is samples x features")
    return array if array.ndim == 2 else array[:, np.newaxis]


def _as_csr(values: Any, name: str) -> Any:
    matrix = sparse.csr_matrix(values if values.ndim == 2 else values.reshape(-1, 1))
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix.astype(float_type(matrix.dtype, name), copy=False)


def take_columns(numbers: Numbers, places: Array) -> Numbers:
    """Column -1 is not measured."""
    if (places >= 0).all():
        return numbers[:, places]
    gap = np.full((numbers.shape[0], 1), np.nan, numbers.dtype)
    if sparse.issparse(numbers):
        return sparse.hstack([numbers, sparse.csr_matrix(gap)], "csr")[:, places]
    return np.hstack([numbers, gap])[:, places]


def as_matrix(numbers: Numbers, **fields: Any) -> Matrix:
    fields["rows"], fields["columns"] = numbers.shape
    fields["type"] = FLOAT32 if numbers.dtype == np.float32 else FLOAT64
    if not sparse.issparse(numbers):
        down, across = (stride // numbers.itemsize for stride in numbers.strides)
        return Matrix(kind=DENSE, values=numbers, row_stride=down, column_stride=across, **fields)
    numbers = numbers if numbers.has_sorted_indices else numbers.sorted_indices()
    return Matrix(
        kind=CSR,
        values=np.ascontiguousarray(numbers.data),
        row_starts=np.ascontiguousarray(numbers.indptr, np.int64),
        column_indices=np.ascontiguousarray(numbers.indices, np.int32),
        **fields,
    )
