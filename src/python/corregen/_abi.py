"""The part of corregen.h that the package uses. ctypes releases the GIL during each call."""

import ctypes
import os
from collections.abc import Sequence
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int32, c_int64, c_size_t, c_void_p
from enum import IntEnum
from pathlib import Path
from typing import Any

from numpy import ndarray

DENSE, CSR = 0, 1
FLOAT32, FLOAT64 = 0, 1
ACROSS_VIEWS, WITHIN_VIEW = 0, 1
SETTING_CAPACITY = 512


class Status(IntEnum):
    OK = 0
    ERROR_ARGUMENT = 1
    ERROR_SETTING = 2
    ERROR_DATA = 3
    ERROR_LIMIT = 4
    ERROR_MEMORY = 5
    ERROR_STATE = 6
    ERROR_NUMERIC = 7
    ERROR_IO = 8
    ERROR_FORMAT = 9
    ERROR_CALLBACK = 10
    STOPPED = 11


Progress = CFUNCTYPE(c_int32, c_void_p, c_char_p, c_double)
TakeEmbedding = CFUNCTYPE(c_int32, c_void_p, c_int64, c_int64, c_int64, POINTER(ctypes.c_float))
Warn = CFUNCTYPE(c_int32, c_void_p, c_void_p)
TakeSlip = CFUNCTYPE(c_int32, c_void_p, c_void_p)
Score = CFUNCTYPE(
    c_int32, c_void_p, c_int32, POINTER(c_int64), POINTER(c_int64), c_int64, POINTER(ctypes.c_float)
)
Write = CFUNCTYPE(c_int32, c_void_p, c_void_p, c_size_t)
Read = CFUNCTYPE(c_int32, c_void_p, c_void_p, c_size_t, POINTER(c_size_t))


class Struct(ctypes.Structure):
    """Every struct starts with its size; the fields of a subclass follow it.

    A pointer may be given as an array, which then lives as long as the struct.
    """

    _fields_: Any = [("size", c_size_t)]

    def __init__(self, **fields: Any) -> None:
        self._arrays = {key: value for key, value in fields.items() if isinstance(value, ndarray)}
        addresses = {key: array.ctypes.data for key, array in self._arrays.items()}
        super().__init__(size=ctypes.sizeof(self), **(fields | addresses))


class System(Struct):
    _fields_ = [
        ("kernels", c_char_p),
        ("blas_config", c_char_p),
        ("blas_core", c_char_p),
        ("better_blas_core", c_char_p),
        ("threads", c_int32),
    ]


class Writer(Struct):
    _fields_ = [("user", c_void_p), ("write", Write)]


class Reader(Struct):
    _fields_ = [("user", c_void_p), ("read", Read)]


class Watcher(Struct):
    _fields_ = [("user", c_void_p), ("progress", Progress)]


class Scorer(Struct):
    _fields_ = [("user", c_void_p), ("score", Score)]


class Slip(Struct):
    _fields_ = [
        ("first_row", c_int64),
        ("last_row", c_int64),
        ("offset", c_int64),
        ("view", c_int32),
    ]


class Matrix(Struct):
    _fields_ = [
        ("kind", c_int32),
        ("type", c_int32),
        ("rows", c_int64),
        ("columns", c_int64),
        ("values", c_void_p),
        ("row_stride", c_int64),
        ("column_stride", c_int64),
        ("row_starts", c_void_p),
        ("column_indices", c_void_p),
        ("present", c_void_p),
        ("missing_cells", c_int64),
    ]


class Setting(Struct):
    _fields_ = [("key", c_char_p)]


class Results(Struct):
    _fields_ = [
        ("cluster", c_void_p),
        ("confidence", c_void_p),
        ("match_probability", c_void_p),
        ("best_partner", c_void_p),
        ("unalignable", c_void_p),
        ("mismatch_rate", c_void_p),
        ("mismatch_rate_reliable", c_void_p),
        ("embedding", c_void_p),
        ("embedding_capacity", c_int64),
        ("user", c_void_p),
        ("take_embedding", TakeEmbedding),
        ("partner", c_void_p),
        ("partner_probability", c_void_p),
        ("finding", c_void_p),
        ("at_fault", c_void_p),
        ("mismatch_interval", c_void_p),
        ("cause", c_void_p),
        ("related", c_void_p),
        ("change_group", c_void_p),
        ("runner_up", c_void_p),
        ("runner_up_probability", c_void_p),
        ("link", c_void_p),
        ("similar_swap_recall", c_void_p),
        ("take_slip", TakeSlip),
        ("link_verified", c_void_p),
        ("levels", c_void_p),
        ("neighbors", c_void_p),
        ("neighbor_distances", c_void_p),
        ("neighbor_count", c_int64),
        ("batch_state", c_void_p),
        ("batch_mismatch_rate", c_void_p),
        ("batch_mismatch_interval", c_void_p),
        ("unfamiliar", c_void_p),
        ("label", c_void_p),
        ("label_probability", c_void_p),
        ("present", c_void_p),
    ]


class ModelInfo(Struct):
    _fields_ = [
        ("views", c_int32),
        ("clusters", c_int32),
        ("clusters_found", c_int32),
        ("candidate_count", c_int32),
        ("candidates", POINTER(c_int32)),
        ("candidate_scores", POINTER(c_double)),
        ("columns", POINTER(c_int64)),
        ("embedding_columns", c_int64),
        ("centers", POINTER(ctypes.c_float)),
        ("reference_rows", c_int64),
        ("settings", c_void_p),
        ("view_weights", POINTER(c_double)),
        ("stability", POINTER(c_double)),
        ("unsupported", c_int32),
        ("levels", POINTER(c_int32)),
        ("level_count", c_int32),
        ("finest_cut", c_int32),
        ("batches", c_int32),
        ("label_count", c_int32),
        ("label_names", POINTER(c_char_p)),
    ]


class Table(Struct):
    _fields_ = [
        ("matrix", POINTER(Matrix)),
        ("label", c_char_p),
        ("name", c_char_p),
        ("features", POINTER(c_char_p)),
        ("ids", POINTER(c_char_p)),
        ("keys", POINTER(c_char_p)),
        ("may_hold_ids", c_int32),
    ]


class Warning(Struct):
    _fields_ = [("text", c_char_p), ("code", c_int32)]


class Listener(Struct):
    _fields_ = [("user", c_void_p), ("warn", Warn)]


class Gaps(Struct):
    _fields_ = [("absent_rows", c_int64)]


class Markers(Struct):
    _fields_ = [
        ("count", c_int64),
        ("feature", c_void_p),
        ("effect", c_void_p),
        ("mean_inside", c_void_p),
        ("mean_outside", c_void_p),
    ]


def encode(text: str) -> bytes:
    """A NUL would end the text, and make different names the same."""
    return text.replace("\0", "\\0").encode(errors="surrogateescape")


def decode(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def c_strings(texts: list[str] | None) -> Any:
    return None if texts is None else (c_char_p * len(texts))(*map(encode, texts))


def c_pointers(structs: Sequence[Struct]) -> Any:
    return (POINTER(type(structs[0])) * len(structs))(*[ctypes.pointer(s) for s in structs])


_ptr, _text, _int, _long = c_void_p, c_char_p, c_int32, c_int64

# The calls that return a status, with their parameters.
FALLIBLE: dict[str, list[Any]] = {
    "system_describe": [_ptr],
    "data_create": [_ptr, _int, _ptr, _ptr],
    "settings_copy": [_ptr, _ptr, _ptr],
    "settings_set": [_ptr, _text, _text],
    "settings_get": [_ptr, _text, _text, c_size_t],
    "settings_preset": [_ptr, _text],
    "settings_watch": [_ptr, _ptr],
    "settings_score_with": [_ptr, _ptr],
    "setting_describe": [_int, _ptr],
    "data_set_batches": [_ptr, _ptr, _ptr, _int],
    "fit_data": [_ptr, _int, _ptr, _ptr, _ptr, _ptr],
    "plan_repair": [_ptr, _long, _int, _ptr, _ptr, _ptr],
    "audit_fit": [_ptr, _ptr, _ptr, _ptr, _ptr],
    "audit_judge": [_ptr, _ptr, _ptr, _ptr],
    "audit_score": [_ptr, _int, _ptr, _int, _ptr, _ptr, _ptr],
    "audit_save": [_ptr, _ptr],
    "audit_save_file": [_ptr, _text],
    "audit_load": [_ptr, _ptr, _ptr],
    "match": [_ptr, _ptr, _ptr, _long, _ptr, _ptr, _ptr, _ptr],
    "model_describe": [_ptr, _ptr],
    "model_predict": [_ptr, _ptr, _ptr, _ptr],
    "model_assign": [_ptr, _ptr, _long, _ptr],
    "model_cut": [_ptr, _int],
    "model_keep_labels": [_ptr, _ptr, _ptr, _ptr, _int, _ptr],
    "model_renumber": [_ptr, _ptr, _ptr, _long],
    "model_set_names": [_ptr, _ptr, _int],
    "audit_set_names": [_ptr, _ptr, _int],
    "names_find_views": [_ptr, _ptr, _int, _ptr, _ptr],
    "names_find_columns": [_ptr, _int, _ptr, _ptr, _ptr],
    "join_create": [_ptr, _int, _int, _ptr, _ptr, _ptr],
    "count_gaps": [_ptr, _int, _ptr, _ptr, _ptr],
    "review_results": [_ptr, _int, _ptr, _ptr, _ptr],
    "review_batches": [_ptr, _ptr, _ptr, _ptr],
    "review_match": [_ptr, _ptr, _ptr],
    "review_numbers": [_ptr, _ptr, _long, _ptr, _ptr],
    "review_system": [_ptr],
    "model_save": [_ptr, _ptr],
    "model_save_file": [_ptr, _text],
    "model_load": [_ptr, _ptr, _ptr, _ptr],
    "markers_find": [_ptr, _ptr, _int, _ptr, _ptr, _ptr],
    "objective_create": [_ptr, _long, _long, _ptr, _ptr],
    "objective_posterior": [_ptr, _int, _ptr, _ptr, _ptr, _ptr, _ptr],
}

# The others, with their result and their parameters.
INFALLIBLE: dict[str, tuple[Any, list[Any]]] = {
    "version": (_text, []),
    "last_error": (_text, []),
    "finding_name": (_text, [_int]),
    "cause_name": (_text, [_int]),
    "link_name": (_text, [_int]),
    "batch_state_name": (_text, [_int]),
    "warning_name": (_text, [_int]),
    "find_id_column": (_long, [_ptr, _long, _int]),
    "join_rows": (_long, [_ptr]),
    "join_sources": (POINTER(_long), [_ptr, _int]),
    "join_free": (None, [_ptr]),
    "model_names": (_ptr, [_ptr]),
    "audit_names": (_ptr, [_ptr]),
    "names_view": (_text, [_ptr, _int]),
    "names_columns": (_long, [_ptr, _int]),
    "setting_count": (_int, []),
    "audit_settings": (_ptr, [_ptr]),
    "model_feature_names": (POINTER(_text), [_ptr, _int]),
    "data_free": (None, [_ptr]),
    "settings_free": (None, [_ptr]),
    "audit_free": (None, [_ptr]),
    "model_free": (None, [_ptr]),
    "objective_free": (None, [_ptr]),
}


LIBRARY_PATH = Path(
    os.environ.get("CORREGEN_LIBRARY") or Path(__file__).parent / "lib/libcorregen.so.1"
)


def _load() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(LIBRARY_PATH))
    signatures = {name: (_int, parameters) for name, parameters in FALLIBLE.items()} | INFALLIBLE
    for name, (result, parameters) in signatures.items():
        function = getattr(loaded, f"corregen_{name}")
        function.restype, function.argtypes = result, parameters
    return loaded


library = _load()
