"""The tool's report, which libcorregen_page.so writes. page.c is the other side."""

import ctypes
import json
import os
from ctypes import POINTER, byref, c_char_p, c_void_p, pointer
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from corregen._abi import LIBRARY_PATH, Markers, Results, Struct, decode, library
from corregen._columns import Classes, texts_by_sample
from corregen._frames import column_at, find_id_column, has_own_index, headings_of
from corregen._handles import FilePath, Model
from corregen._numbers import Array, is_a
from corregen._samples import Samples
from corregen._settings import read_settings
from corregen._views import id_texts
from corregen._words import WORDS, codes_of

Pile = tuple[Any, int, Any]  # its ids or None, its row count, and a table about it or None


@dataclass
class Run:
    """What the page tells beside the results that a Report shows."""

    summary: dict[str, Any]
    features: list[list[Any] | None]
    arrays: dict[str, Array] = field(default_factory=dict)
    batches: Classes | None = None


@dataclass
class Clusters:
    model: Model
    labels: Array
    confidence: Array
    embedding: Array
    markers: dict[str, Array] | None


class Request(Struct):
    _fields_ = [
        ("description", c_char_p),
        ("path", c_char_p),
        ("results", POINTER(Results)),
        ("batch", c_void_p),
        ("model", c_void_p),
        ("markers", POINTER(Markers)),
        ("embedding", c_void_p),
    ]


def describe_run(
    command: str, views: list[tuple[Any, int, int]], settings: object, warnings: list[str]
) -> dict[str, Any]:
    """`views` has the name, the columns and the absent rows of each."""
    return {
        "version": decode(library.corregen_version()),
        "command": command,
        "views": [
            {"name": f"view {name}", "columns": columns, "absent_rows": absent}
            for name, columns, absent in views
        ],
        "settings": read_settings(settings),
        "warnings": warnings,
        "readings": [],
    }


def run_of(command: str, samples: Samples, settings: object) -> Run:
    columns = [table.matrix.contents.columns for table in samples.tables]
    views = list(zip(samples.view_names, columns, samples.absent_rows, strict=True))
    return Run(describe_run(command, views, settings, samples.warnings), samples.features)


@cache
def _writer() -> Any:
    path = LIBRARY_PATH.with_name("libcorregen_page.so")
    if not path.exists():
        raise RuntimeError(
            "this package was built without its report, which needs GLib, Jansson and D3"
        )
    write = ctypes.CDLL(str(path)).corregen_page_write
    write.restype, write.argtypes = c_char_p, [c_void_p]
    return write


def _columns_of(table: Any, index: Any) -> dict[Any, Any]:
    """The columns of a table with ids carry them, and so find their samples."""
    if (headings := headings_of(table)) is None:
        return dict(table)
    columns = {heading: column_at(table, place) for place, heading in enumerate(headings)}
    if index is None or has_own_index(table) or (place := find_id_column(table)) is None:
        return columns
    ids = np.asarray(column_at(table, place))
    if set(id_texts(ids)).isdisjoint(id_texts(index)):  # it was a column of captions
        return columns
    import pandas

    del columns[headings[place]]
    return {name: pandas.Series(np.asarray(cells), ids) for name, cells in columns.items()}


def _describe_pile(index: Any, rows: int, table: Any) -> dict[str, Any]:
    table = (
        table.obs if is_a(table, "anndata", "AnnData") or is_a(table, "mudata", "MuData") else table
    )
    columns = {} if table is None else _columns_of(table, index)
    notes = [
        {"name": str(name), "cells": texts_by_sample(cells, index, rows, f"column {name!r}")}
        for name, cells in columns.items()
    ]
    return {"rows": rows, "ids": None if index is None else id_texts(index), "notes": notes}


def _describe(report: Any, piles: list[Pile], pictures: str | None) -> bytes:
    run, described = report._run, [_describe_pile(*pile) for pile in piles]
    if pictures is not None and not any(
        note["name"] == pictures for pile in described for note in pile["notes"]
    ):
        raise ValueError(f"the table about the samples has no column {pictures!r}")
    slips = [slip._asdict() | {"view": report.view_names.index(slip.view)} for slip in report.slips]
    description = {
        "summary": run.summary | {"rows": len(report.finding), "slips": slips},
        "piles": described,
        "features": [names and list(map(str, names)) for names in run.features],
        "batches": run.batches and run.batches.names,
        "pictures": pictures,
    }
    return json.dumps(description, ensure_ascii=False).encode(errors="replace")


def write_page(
    path: FilePath,
    report: Any,
    piles: list[Pile],
    pictures: str | None,
    clusters: Clusters | None = None,
) -> None:
    if report._run is None:
        raise ValueError(
            "this result is from a release that kept too little for the page; run it again"
        )
    shown = {
        name: value
        for name, _ in Results._fields_
        if isinstance(value := getattr(report, name, None), np.ndarray)
    }
    shown.pop("embedding", None)
    arrays = (
        shown
        | report._run.arrays
        | {key: codes_of(shown[key], words) for key, words in WORDS.items()}
    )
    fields: dict[str, Any] = {
        "description": _describe(report, piles, pictures),
        "path": os.fsencode(path),
    }
    if report._run.batches:
        fields["batch"] = report._run.batches.of_sample
    if clusters:
        arrays |= {
            "cluster": clusters.labels,
            "confidence": clusters.confidence,
            "unfamiliar": np.zeros(len(clusters.labels), np.uint8),
        }
        fields |= {
            "model": clusters.model._as_parameter_,
            "embedding": np.ascontiguousarray(clusters.embedding, np.float32),
        }
        if clusters.markers:
            fields["markers"] = pointer(
                Markers(count=clusters.markers["feature"].shape[2], **clusters.markers)
            )
    results = Results(**{key: np.ascontiguousarray(array) for key, array in arrays.items()})
    if failure := _writer()(byref(Request(results=pointer(results), **fields))):
        raise OSError(decode(failure))
