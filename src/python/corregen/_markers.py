"""The features that set each cluster apart, as the rows of the tool's markers.csv."""

from ctypes import byref
from typing import Any

import numpy as np

from corregen._abi import Markers, library
from corregen._calls import Call
from corregen._errors import check
from corregen._handles import Model
from corregen._numbers import Array
from corregen._samples import Samples
from corregen._settings import Settings

MARKERS_PER_VIEW = 20


def find_markers(
    model: Model, samples: Samples, labels: Array, finding: Array, machine: dict[str, Any]
) -> dict[str, Array]:
    """The arrays of a corregen_markers."""
    info = model.describe()
    settings = Settings(machine, original=info.settings)  # they say what is missing
    shape = (info.clusters, samples.views, MARKERS_PER_VIEW)
    feature = np.empty(shape, np.int64)
    figures = {key: np.empty(shape) for key in ("effect", "mean_inside", "mean_outside")}
    markers = Markers(count=MARKERS_PER_VIEW, feature=feature, **figures)

    def find() -> None:
        clusters = (labels.ctypes.data, info.clusters, finding.ctypes.data)
        check(library.corregen_markers_find(samples.data(), *clusters, settings, byref(markers)))

    Call().run_watched(settings, False, find)
    return {"feature": feature} | figures


def marker_table(samples: Samples, markers: dict[str, Array]) -> Array:
    figures = dict(markers)
    feature = figures.pop("feature")
    filled = feature >= 0
    cluster, view, _ = np.nonzero(filled)
    features = [
        names[column] if (names := samples.features[v]) else int(column)
        for v, column in zip(view, feature[filled], strict=True)
    ]
    columns = {
        "cluster": cluster,
        "view": np.array(samples.view_names)[view],
        "feature": np.array(features),
    } | {key: array[filled] for key, array in figures.items()}
    table = np.empty(len(cluster), [(key, array.dtype) for key, array in columns.items()])
    for key, array in columns.items():
        table[key] = array
    return table
