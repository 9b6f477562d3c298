"""Results into an AnnData or a MuData, where scanpy's tools would put them."""

from typing import Any

import numpy as np

from corregen._estimator import CorreGen
from corregen._graph import NEIGHBORS, among, connectivities
from corregen._numbers import is_a
from corregen._report import Report

PAIR_COLUMNS = ("match_probability", "finding", "partner", "partner_probability")


def annotate(
    data: Any, result: CorreGen | Report, *, key_added: str = "corregen", copy: bool = False
) -> Any:
    """Writes a fit or an audit into `obs`, `obsm`, `obsp` and `uns`, matching the rows by id.

    `data` is a MuData, an AnnData or a list of them. With `copy` it is left as it is, and a copy
    is returned.
    """
    if isinstance(data, list | tuple):
        copies = [annotate(part, result, key_added=key_added, copy=copy) for part in data]
        return copies if copy else None
    if not (is_a(data, "anndata", "AnnData") or is_a(data, "mudata", "MuData")):
        raise TypeError(f"annotate writes into an AnnData or a MuData, not a {type(data).__name__}")
    report = report_of(result)
    rows = _rows_of(data.obs_names, report)
    obs, uns = _pair_columns(report), _pair_summary(report)
    data = data.copy() if copy else data

    if isinstance(result, CorreGen):
        obs = _cluster_columns(result) | obs
        uns |= _cluster_summary(result)
        data.obsm[f"X_{key_added}"] = np.where(rows[:, None] < 0, np.nan, result.embedding_[rows])
        if getattr(result, "distances_", None) is not None:
            uns = _with_graph(data, among(result.distances_, rows), key_added, uns)
    for suffix, column in obs.items():
        data.obs[key_added + suffix] = column.reindex(rows).values
    data.uns[key_added] = uns
    return data if copy else None


def _with_graph(data: Any, distances: Any, key: str, uns: dict[str, Any]) -> dict[str, Any]:
    """scanpy finds the graph through `uns`, by `neighbors_key`."""
    graphs = {"distances": distances, "connectivities": connectivities(distances)}
    for kind, graph in graphs.items():
        data.obsp[f"{key}_{kind}"] = graph
    params = {"n_neighbors": NEIGHBORS, "method": "umap", "use_rep": f"X_{key}"}
    keys = {f"{kind}_key": f"{key}_{kind}" for kind in graphs}
    return uns | keys | {"params": uns["params"] | params}


def report_of(result: CorreGen | Report) -> Report:
    if isinstance(result, Report):
        return result
    if not hasattr(result, "report_"):
        raise ValueError("this needs a Report, or a CorreGen on which fit has been called")
    return result.report_


def _rows_of(ids: Any, report: Report) -> Any:
    """The result's row for each id, or -1."""
    count = len(report.finding)
    if report.index is None and len(ids) != count:
        raise ValueError(f"the result has {count} rows without ids, and the data has {len(ids)}")
    if report.index is None or ids.equals(report.index):
        return np.arange(count)
    if report.index.has_duplicates:
        raise ValueError("the result's ids are not unique, so the data must have exactly its rows")
    rows = report.index.astype(str).get_indexer(ids)
    if (rows < 0).all():
        raise ValueError(f"the data shares no id with the result, which has {report.index[0]!r}")
    return rows


def _categories(values: Any) -> Any:
    """Text, in the form that every version of anndata can store with values missing."""
    import pandas

    texts = [None if pandas.isna(value) else str(value) for value in values]
    return pandas.Series(texts, dtype=object).astype("category")


def _pair_columns(report: Report) -> dict[str, Any]:
    frame, later = report.to_frame(), report.view_names[1:]
    columns: dict[str, Any] = {}
    for start, name in enumerate(later):
        pairs = frame.iloc[start :: len(later)].reset_index(drop=True)
        pairs["partner"] = _categories(pairs["partner"])
        columns |= {f"_{name}_{column}": pairs[column] for column in PAIR_COLUMNS}
    if len(later) > 1:
        columns["_at_fault"] = _categories(pairs["at_fault"])
    return columns


def _pair_summary(report: Report) -> dict[str, Any]:
    return {
        "views": [str(name) for name in report.view_names],
        "mismatch_rate": report.mismatch_rate,
        "mismatch_interval": report.mismatch_interval,
        "mismatch_rate_reliable": report.mismatch_rate_reliable,
        "link": report.link.tolist(),
        "similar_swap_recall": report.similar_swap_recall,
    }


def _cluster_columns(model: CorreGen) -> dict[str, Any]:
    import pandas

    names = [str(cluster) for cluster in range(model.n_clusters_)]
    return {
        "": pandas.Series(pandas.Categorical.from_codes(model.labels_, names)),
        "_confidence": pandas.Series(model.confidence_),
    }


def _cluster_summary(model: CorreGen) -> dict[str, Any]:
    import pandas

    summary = {
        "params": dict(model.settings_),
        "view_weights": model.view_weights_,
        "cluster_stability": model.cluster_stability_,
    }
    if hasattr(model, "markers_"):  # a cut has none
        summary["markers"] = pandas.DataFrame(model.markers_)
    return summary
