"""Two matplotlib plots. Each draws on `ax`, or on a new figure, and returns the axes."""

from typing import Any

import numpy as np

from corregen._annotate import report_of
from corregen._estimator import CorreGen
from corregen._report import Report

SUSPECT_BELOW = 0.5


def plot_clusters(
    model: CorreGen, *, coordinates: Any = None, max_points: int = 3000, ax: Any = None
) -> Any:
    """A map of the fitted samples, coloured by cluster, with a cross where a pair looks wrong.

    The map is a t-SNE of at most `max_points` of them, unless `coordinates` gives each a place.
    """
    from matplotlib import colormaps

    suspect = (report_of(model).match_probability < SUSPECT_BELOW).any(axis=1)
    rows = np.flatnonzero(model.labels_ >= 0)
    if coordinates is None:
        rows = np.random.default_rng(0).permutation(rows)[:max_points]
        places = np.asarray(_lay_out(model.embedding_[rows]))
    elif len(coordinates) == len(suspect):
        places = np.asarray(coordinates)[rows, :2]
    else:
        raise ValueError(f"{len(coordinates)} coordinates were given for {len(suspect)} samples")
    labels, suspect = model.labels_[rows], suspect[rows]

    ax = _axes(ax)
    palette = colormaps["tab10" if model.n_clusters_ <= 10 else "tab20"]
    colors = palette(labels % palette.N)
    size = float(np.clip(15000 / len(rows), 2, 24))
    ax.scatter(*places[~suspect].T, s=size, c=colors[~suspect], linewidths=0)
    if suspect.any():
        cross = {"marker": "x", "linewidths": 0.8, "label": "pair looks wrong"}
        ax.scatter(*places[suspect].T, s=1.5 * size, c=colors[suspect], **cross)
        ax.legend(loc="upper right", bbox_to_anchor=(1, 0), frameon=False)
    box = {"boxstyle": "round", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
    for cluster in np.unique(labels):
        middle = np.median(places[labels == cluster], axis=0)
        ax.text(*middle, str(cluster), ha="center", va="center", weight="bold", bbox=box)
    ax.set(xticks=[], yticks=[], title=f"{model.n_clusters_} clusters")
    return ax


def plot_matches(result: CorreGen | Report, *, bins: int = 20, ax: Any = None) -> Any:
    """A histogram of the match probabilities of each later view."""
    report, ax = report_of(result), _axes(ax)
    columns = [column[~np.isnan(column)] for column in report.match_probability.T[1:]]
    labels = [
        f"view {name}: {report._rate_in_words(view)}"
        for view, name in list(enumerate(report.view_names))[1:]
    ]
    ax.hist(columns, bins=bins, range=(0, 1), label=labels)
    ax.axvline(SUSPECT_BELOW, color="gray", linestyle=":")
    ax.set(xlabel=f"Probability of a match with view {report.view_names[0]}", ylabel="Pairs")
    ax.legend()
    return ax


def _axes(ax: Any) -> Any:
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1] if ax is None else ax


def _lay_out(embedding: Any) -> Any:
    from sklearn.manifold import TSNE  # type: ignore

    perplexity = min(30, (len(embedding) - 1) / 3)
    return TSNE(perplexity=perplexity, init="pca", random_state=0).fit_transform(embedding)
