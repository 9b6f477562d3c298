"""Views from Parquet and Arrow files, and from folders of shards."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from corregen._abi import c_strings, library
from corregen._handles import FilePath
from corregen._numbers import Array, float_type
from corregen._views import View

TABLE_SUFFIXES = (".parquet", ".pq", ".arrow", ".arrows", ".feather", ".ipc")


def read(
    path: FilePath,
    views: Sequence[str] | Mapping[str, Sequence[str]] | None = None,
    *,
    index: str | None = None,
) -> dict[str, Any]:
    """The named columns of a Parquet or Arrow file, or of a folder of them, as views.

    A list column is a vector for each sample. A dict gives each view several columns, and without
    `views` each list column is one. `index` names the column of ids, if it is not "id" or the like.
    A folder of .npy shards is one view, under the folder's name.
    """
    path = Path(path)
    if shards := _files(path, ".npy") if path.is_dir() else None:
        return {
            Path(os.path.abspath(path)).name: np.concatenate(
                [np.load(shard, "r") for shard in shards]
            )
        }
    if not (files := _files(path, *TABLE_SUFFIXES) if path.is_dir() else [path]):
        raise ValueError(f"{path} holds no Parquet, Arrow or .npy files")
    schema = _open(files[0], []).schema
    index = index or _id_column(schema)
    columns = _columns_of_views(views, schema, index)
    wanted = list(
        dict.fromkeys([*filter(None, [index]), *(name for own in columns.values() for name in own)])
    )
    parts = [_select(file, wanted) for file in files]
    ids = np.concatenate([part[index].to_numpy() for part in parts]) if index else None
    return {key: _view(parts, names, ids) for key, names in columns.items()}


def _files(folder: Path, *suffixes: str) -> list[Path]:
    """In the natural order of their names, without what tools leave beside them."""

    def natural(file: Path) -> list[Any]:
        return [
            int(part) if place % 2 else part
            for place, part in enumerate(re.split(r"(\d+)", str(file)))
        ]

    found = (
        file for file in folder.rglob("*") if file.suffix.lower() in suffixes and file.is_file()
    )
    return sorted(
        (
            file
            for file in found
            if not any(part[0] in "._" for part in file.relative_to(folder).parts)
        ),
        key=natural,
    )


def _open(file: Path, columns: list[str]) -> Any:
    """A table with at least those of the columns that the file has, and without them its schema."""
    import pyarrow as arrow  # type: ignore
    from pyarrow import parquet

    source = arrow.memory_map(str(file))
    magic = source.read_at(6, 0)
    try:
        if magic.startswith(b"PAR1"):
            opened = parquet.ParquetFile(source)
            return opened.read(columns) if columns else opened.schema_arrow.empty_table()
        opened = (arrow.ipc.open_file if magic == b"ARROW1" else arrow.ipc.open_stream)(source)
        return opened.read_all() if columns else opened.schema.empty_table()
    except (arrow.ArrowException, OSError) as error:
        raise ValueError(f"{file} is no whole Parquet or Arrow file: {error}") from None


def _select(file: Path, columns: list[str]) -> Any:
    table = _open(file, columns)
    if lacking := [name for name in columns if name not in table.schema.names]:
        raise ValueError(
            f"{file} has no column {lacking[0]!r}, only {', '.join(_open(file, []).schema.names)}"
        )
    return table.select(columns)


def _id_column(schema: Any) -> str | None:
    stored = (schema.pandas_metadata or {}).get("index_columns", [])
    if len(stored) == 1 and isinstance(stored[0], str):
        return stored[0]
    place = library.corregen_find_id_column(c_strings(schema.names), len(schema.names), False)
    return schema.names[place] if place >= 0 else None


def _holds_vectors(kind: Any) -> bool:
    return hasattr(getattr(kind, "storage_type", kind), "value_field")


def _columns_of_views(views: Any, schema: Any, index: str | None) -> dict[str, list[str]]:
    if views is None:
        views = [
            field.name for field in schema if _holds_vectors(field.type) and field.name != index
        ]
        if not views:
            raise ValueError(
                "there is no list column; name each view's columns, as in views={'a': ['x', 'y']}"
            )
    if isinstance(views, Mapping):
        return {key: [own] if isinstance(own, str) else list(own) for key, own in views.items()}
    return {name: [name] for name in ([views] if isinstance(views, str) else views)}


def _numbers(chunks: list[Any], name: str) -> Array:
    """A null is NaN, and so is an empty list."""
    chunks = [getattr(chunk, "storage", chunk) for chunk in chunks if len(chunk)]
    if not chunks:
        raise ValueError(f"column {name!r} has no rows")
    if not _holds_vectors(chunks[0].type):
        values: Array = np.concatenate([chunk.to_numpy(zero_copy_only=False) for chunk in chunks])
        return values.astype(float_type(values.dtype, f"column {name!r}"))[:, np.newaxis]
    lengths = np.concatenate([chunk.value_lengths().fill_null(0).to_numpy() for chunk in chunks])
    if len(widths := np.unique(lengths[lengths > 0])) != 1:
        raise ValueError(
            f"the vectors of column {name!r} must have one length, not {widths[:5].tolist()}"
        )
    values = _numbers([chunk.flatten() for chunk in chunks], name).reshape(
        np.count_nonzero(lengths), -1
    )
    if len(values) == len(lengths):
        return values
    table = np.full((len(lengths), values.shape[1]), np.nan, values.dtype)
    table[lengths > 0] = values
    return table


def _view(parts: list[Any], names: list[str], ids: Array | None) -> Any:
    blocks = [
        _numbers([chunk for part in parts for chunk in part[name].chunks], name) for name in names
    ]
    values = np.hstack(blocks) if len(blocks) > 1 else blocks[0]
    features = names if values.shape[1] == len(names) else None
    return values if ids is None and features is None else View(values, ids, features)
