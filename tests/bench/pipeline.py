"""Time `corregen fit` beside what it replaces: PCA, a neighbour graph and Leiden.

A set is an .npz file with the arrays view0, view1, ... and the labels y, which only give the
cluster count and the score. Without any, a narrow and a wide set are generated. Times are processor
seconds on one thread. The tool's include its reading and writing; the pipeline starts from memory.
"""

import argparse
import random
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import igraph
import numpy as np
from sklearn import decomposition, metrics, neighbors, preprocessing
from threadpoolctl import threadpool_limits

COMPONENTS = 32
NEIGHBORS = 15
CLASSES = 10
TRAITS = 16
GENERATED = [(5000, 64), (2000, 20000)]

Views = list[np.ndarray]


def generate(rows: int, columns: int) -> tuple[Views, np.ndarray]:
    rng = np.random.default_rng(0)
    classes = rng.integers(CLASSES, size=rows)
    traits = rng.normal(size=(CLASSES, TRAITS))[classes] + rng.normal(size=(rows, TRAITS))
    signals = (np.tanh(traits @ rng.normal(size=(TRAITS, columns)) / TRAITS**0.5) for _ in range(2))
    return [(x + rng.normal(size=x.shape)).astype(np.float32) for x in signals], classes


def sets(files: list[Path]) -> Iterator[tuple[str, Views, np.ndarray]]:
    for path in files:
        file = np.load(path)
        count = sum(key.startswith("view") for key in file)
        yield path.stem, [file[f"view{v}"].astype(np.float32) for v in range(count)], file["y"]
    for rows, columns in [] if files else GENERATED:
        yield f"{rows} x {columns}", *generate(rows, columns)


def run_pipeline(views: Views) -> tuple[float, float, np.ndarray]:
    """The seconds of the PCA and of the whole, and the clusters at Leiden's usual resolution."""
    random.seed(0)
    start = time.process_time()
    reduced = [
        decomposition.PCA(
            min(COMPONENTS, *x.shape), svd_solver="randomized", random_state=0
        ).fit_transform(x)
        for x in views
    ]
    pca_seconds = time.process_time() - start
    joined = np.hstack([preprocessing.normalize(x) for x in reduced])
    edges = np.column_stack(neighbors.kneighbors_graph(joined, NEIGHBORS).nonzero())
    found = igraph.Graph(len(joined), edges.tolist()).community_leiden("modularity").membership
    return pca_seconds, time.process_time() - start, np.array(found)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_tool(tool: str, views: Views, clusters: int) -> tuple[float, np.ndarray]:
    with tempfile.TemporaryDirectory() as name:
        files = [Path(name, f"view{v}.npy") for v in range(len(views))]
        for path, view in zip(files, views, strict=True):
            np.save(path, view)
        out = Path(name, "out")
        start = children_seconds()
        options = ["-k", str(clusters), "--threads", "1", "--quiet", "--out", out]
        subprocess.run([tool, "fit", *files, *options], check=True, stdout=subprocess.DEVNULL)
        seconds = children_seconds() - start
        return seconds, np.genfromtxt(out / "clusters.csv", delimiter=",", names=True)["cluster"]


def cell(seconds: float, classes: np.ndarray, found: np.ndarray) -> str:
    known = (classes >= 0) & (found >= 0)
    nmi = metrics.normalized_mutual_info_score(classes[known], found[known])
    return f"{seconds:.2f} s, NMI {100 * nmi:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path)
    parser.add_argument("--tools", nargs="+", required=True, help="builds of corregen")
    arguments = parser.parse_args()
    threadpool_limits(1)
    print("\n| Set | PCA alone | Pipeline |", " | ".join(arguments.tools), "|")
    for name, views, classes in sets(arguments.sets):
        pca_seconds, seconds, found = run_pipeline(views)
        cells = [name, f"{pca_seconds:.2f} s", cell(seconds, classes, found)]
        for tool in arguments.tools:
            seconds, found = run_tool(tool, views, len(set(classes[classes >= 0])))
            cells.append(cell(seconds, classes, found))
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
