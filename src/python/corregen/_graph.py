"""The joint neighbour graph, in the form that scanpy reads."""

from typing import Any

import numpy as np
from scipy import sparse  # type: ignore

from corregen._samples import Samples

NEIGHBORS = 20
MOST_UNNAMED_ROWS = 100_000  # larger plain arrays are corpora, where a graph only costs time


class GraphBuffers:
    def __init__(self, samples: Samples) -> None:
        wanted = samples.index is not None or samples.rows <= MOST_UNNAMED_ROWS
        self._ends = np.empty((samples.rows if wanted else 0, NEIGHBORS), np.int64)
        self._lengths = np.empty(self._ends.shape, np.float32)

    def fields(self) -> dict[str, Any]:
        arrays = {"neighbors": self._ends, "neighbor_distances": self._lengths}
        return arrays | {"neighbor_count": NEIGHBORS} if len(self._ends) else {}

    def distances(self) -> Any:
        if not (rows := len(self._ends)):
            return None
        found = self._ends >= 0
        starts = np.r_[0, np.cumsum(found.sum(axis=1))]
        # A sparse matrix would lose the edge between two copies.
        lengths = np.maximum(self._lengths[found], np.finfo(np.float32).tiny)
        return sparse.csr_matrix((lengths, self._ends[found], starts), (rows, rows))


def connectivities(distances: Any) -> Any:
    """An edge weighs 1 where both rows name each other, and a half where one does."""
    edges = (distances > 0).astype(np.float32)
    return ((edges + edges.T) / 2).tocsr()


def among(graph: Any, rows: Any) -> Any:
    """The graph of these rows, where -1 is one without edges."""
    present = np.flatnonzero(rows >= 0)
    ones = np.ones(len(present), np.float32)
    pick = sparse.csr_matrix((ones, (present, rows[present])), (len(rows), graph.shape[0]))
    return (pick @ graph @ pick.T).tocsr()
