"""The library's opaque handles, freed by the garbage collector."""

import ctypes
import io
import os
import weakref
from collections.abc import Callable, Sequence
from ctypes import byref, c_void_p
from itertools import count
from pathlib import Path
from typing import Any, ClassVar, Self

from corregen._abi import (
    Matrix,
    ModelInfo,
    Read,
    Reader,
    Table,
    Write,
    Writer,
    c_pointers,
    c_strings,
    encode,
    library,
)
from corregen._calls import Call
from corregen._errors import check

FilePath = str | os.PathLike[str]


class Handle:
    """Made by a call whose last parameter receives the handle. ctypes takes it as a pointer."""

    free: ClassVar[Any]

    def __init__(self, create: Callable[..., int], *arguments: object) -> None:
        self._as_parameter_ = c_void_p()
        # Not at exit, when a daemon thread may still be inside the library.
        weakref.finalize(self, self.free, self._as_parameter_).atexit = False
        check(create(*arguments, byref(self._as_parameter_)))


class StoredHandle(Handle):
    """A handle with a file format, which is also its pickle."""

    save: ClassVar[Any]
    save_file: ClassVar[Any]
    load: ClassVar[Any]
    get_names: ClassVar[Any]
    set_names: ClassVar[Any]

    @property
    def names(self) -> Any:
        """A corregen_names, valid as long as the handle."""
        return self.get_names(self)

    @property
    def views(self) -> int:
        return next(
            view for view in count() if not library.corregen_names_columns(self.names, view)
        )

    def store_names(self, tables: Sequence[Table]) -> None:
        check(self.set_names(self, c_pointers(tables), len(tables)))

    def adopt_pickled_names(self, keys: Sequence[Any], features: Sequence[Any]) -> None:
        """A pickle of format version 2 has its names beside the handle."""
        columns = (library.corregen_names_columns(self.names, view) for view in range(len(keys)))
        tables = [
            Table(
                matrix=ctypes.pointer(Matrix(columns=width)),
                name=encode(str(key)),
                features=c_strings(None if names is None else list(names)),
            )
            for key, width, names in zip(keys, columns, features, strict=True)
        ]
        self.store_names(tables)

    def to_file(self, path: FilePath) -> None:
        check(self.save_file(self, os.fsencode(path)))

    def to_bytes(self) -> bytes:
        stream, call = io.BytesIO(), Call()
        write = call.callback(Write, lambda data, size: stream.write(ctypes.string_at(data, size)))
        call.run(lambda: check(self.save(self, byref(Writer(write=write)))))
        return stream.getvalue()

    @classmethod
    def from_file(cls, path: FilePath) -> Self:
        try:
            return cls.from_bytes(Path(path).read_bytes())
        except ValueError as error:
            raise ValueError(f"{os.fspath(path)}: {error}") from None

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        stream, call = io.BytesIO(content), Call()

        def read(buffer: int, capacity: int, filled: Any) -> None:
            filled[0] = stream.readinto((ctypes.c_char * capacity).from_address(buffer))

        reader = Reader(read=call.callback(Read, read))
        return call.run(lambda: cls(cls.load, byref(reader), None))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self.to_bytes(),)


class Model(StoredHandle):
    free = library.corregen_model_free
    save = library.corregen_model_save
    save_file = library.corregen_model_save_file
    get_names = library.corregen_model_names
    set_names = library.corregen_model_set_names

    @staticmethod
    def load(reader: object, allocator: None, model: object) -> Any:
        return library.corregen_model_load(reader, None, allocator, model)

    def describe(self) -> ModelInfo:
        """Its pointers are valid as long as the model."""
        info = ModelInfo()
        check(library.corregen_model_describe(self, byref(info)))
        return info


class Audit(StoredHandle):
    free = library.corregen_audit_free
    save = library.corregen_audit_save
    save_file = library.corregen_audit_save_file
    load = library.corregen_audit_load
    get_names = library.corregen_audit_names
    set_names = library.corregen_audit_set_names


class Objective(Handle):
    free = library.corregen_objective_free
