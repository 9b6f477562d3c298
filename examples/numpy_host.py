"""Clusters NumPy arrays through ctypes, without copying them."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int32, c_int64, c_size_t, c_void_p, sizeof

import numpy as np
from numpy.typing import NDArray

FLOAT_TYPES = {np.dtype("float32"): 0, np.dtype("float64"): 1}


# A struct may end early: the library reads no further than `size`.
class Matrix(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t),
        ("kind", c_int32),
        ("type", c_int32),
        ("rows", c_int64),
        ("columns", c_int64),
        ("values", c_void_p),
        ("row_stride", c_int64),
        ("column_stride", c_int64),
    ]


class Results(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t),
        ("cluster", c_void_p),
        ("confidence", c_void_p),
        ("match_probability", c_void_p),
    ]


library = ctypes.CDLL("libcorregen.so.1")
library.corregen_last_error.restype = c_char_p
library.corregen_fit.argtypes = [c_void_p, c_int32, c_int32, c_void_p, c_void_p, c_void_p, c_void_p]


def borrow(array: NDArray[np.float32 | np.float64]) -> Matrix:
    if array.ndim != 2 or array.dtype not in FLOAT_TYPES or not array.flags.aligned:
        raise TypeError("a view must be an aligned 2-D array of float32 or float64")
    kind, strides = 0, (stride // array.itemsize for stride in array.strides)
    element = FLOAT_TYPES[array.dtype]
    return Matrix(sizeof(Matrix), kind, element, *array.shape, array.ctypes.data, *strides)


def fit(
    views: list[NDArray[np.float32 | np.float64]], clusters: int
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Each row's cluster, and for each view the chance that it is rightly paired with view 0."""
    matrices = (POINTER(Matrix) * len(views))(*(ctypes.pointer(borrow(view)) for view in views))
    cluster = np.empty(len(views[0]), np.int32)
    match = np.empty((len(views[0]), len(views)), np.float32)
    results = Results(sizeof(Results), cluster.ctypes.data, None, match.ctypes.data)
    if library.corregen_fit(matrices, len(views), clusters, None, None, byref(results), None):
        raise RuntimeError(library.corregen_last_error().decode())
    return cluster, match


if __name__ == "__main__":
    random = np.random.default_rng(0)
    traits = np.repeat(4 * np.eye(3), 200, axis=0) + random.normal(0, 0.6, (600, 3))
    images, captions = (traits @ random.normal(size=(3, columns)) for columns in (20, 12))
    wrong = np.arange(600) % 5 == 0
    captions[wrong] = random.permutation(captions[wrong])

    cluster, match = fit([images, captions], clusters=3)
    print("cluster sizes:", *np.bincount(cluster))
    print(f"mean match probability of right pairs: {match[~wrong, 1].mean():.2f}")
    print(f"mean match probability of wrong pairs: {match[wrong, 1].mean():.2f}")
