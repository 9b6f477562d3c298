"""Time POT and scikit-learn on the works that the C driver left: peers.py THREADS FOLDER.

Each peer gets the driver's float32 input, start, rounds and threads, and must reach its answer.
"""

import statistics
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import ot
import sklearn
import torch
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_info, threadpool_limits

SAMPLES = 4485
CLUSTERS = 15
KMEANS_STARTS = 10
SINKHORN_REG = 0.03
ADDED_VARIANCE = 1e-3
LEAST_SECONDS = 1.0
LEAST_LAPS = 5
LARGEST_DIFFERENCE = 1e-3  # between the answers, relative to their norm

Peers = dict[str, Callable[[], np.ndarray]]


def sinkhorn_peers(values: np.ndarray, rounds: int) -> Peers:
    n = round(len(values) ** 0.5)
    # POT's round scales the columns first, so the transposed problem has our iterates.
    cost = np.ascontiguousarray(values.reshape(n, n).T)
    mass = np.full(n, 1 / n, np.float32)

    def solve(mass, cost) -> np.ndarray:
        plan = ot.sinkhorn(mass, mass, cost, SINKHORN_REG, numItermax=rounds, stopThr=0, warn=False)
        return np.asarray(plan).T

    return {
        "POT, NumPy": lambda: solve(mass, cost),
        "POT, PyTorch": lambda: solve(torch.from_numpy(mass), torch.from_numpy(cost)),
    }


def gmm_peers(values: np.ndarray, rounds: int) -> Peers:
    points = values.reshape(SAMPLES, -1)
    mixture = GaussianMixture(
        CLUSTERS,
        covariance_type="diag",
        tol=0,
        reg_covar=ADDED_VARIANCE,
        max_iter=rounds,
        weights_init=np.full(CLUSTERS, 1 / CLUSTERS, np.float32),
        means_init=points[:CLUSTERS],
        precisions_init=np.full_like(points[:CLUSTERS], 1 / ADDED_VARIANCE),
    )
    return {"scikit-learn": lambda: mixture.fit(points).means_}


def kmeans_peers(values: np.ndarray, rounds: int) -> Peers:
    """Both sides run each start until no row moves.

    The answer is the inertia: one rounding at a near tie can lead to other, equally good, centres.
    """
    points = values.reshape(SAMPLES, -1)

    def solve(algorithm: str) -> np.ndarray:
        firsts = iter(range(0, KMEANS_STARTS * CLUSTERS, CLUSTERS))

        def start(centered: np.ndarray, count: int, random_state) -> np.ndarray:
            return centered[next(firsts) :][:count].copy()

        kmeans = KMeans(CLUSTERS, init=start, n_init=KMEANS_STARTS, tol=0, algorithm=algorithm)
        return np.array([kmeans.fit(points).inertia_], points.dtype)

    return {
        "scikit-learn, Lloyd": lambda: solve("lloyd"),
        "scikit-learn, Elkan": lambda: solve("elkan"),
    }


PEERS = {"sinkhorn": sinkhorn_peers, "gmm": gmm_peers, "kmeans": kmeans_peers}


def median_seconds(solve: Callable[[], np.ndarray]) -> float:
    clock = time.thread_time if torch.get_num_threads() == 1 else time.perf_counter
    laps: list[float] = []
    while len(laps) < LEAST_LAPS or sum(laps) < LEAST_SECONDS:
        start = clock()
        solve()
        laps.append(clock() - start)
    return statistics.median(laps)


def compare(work: Path) -> bool:
    """Print a line for each peer of the work; return whether all reached our answer."""
    values, ours, (our_seconds, rounds) = (
        np.fromfile(work.with_suffix(part), np.float32)
        for part in (".input", ".answer", ".outcome")
    )
    agreed = True
    for peer, solve in PEERS[work.name.split("-")[0]](values, int(rounds)).items():
        theirs = solve().ravel()
        difference = np.linalg.norm(theirs - ours) / np.linalg.norm(ours)
        same = theirs.dtype == np.float32 and difference <= LARGEST_DIFFERENCE
        seconds = median_seconds(solve)
        print(
            f"{work.name:14} {peer:20} {1e3 * our_seconds:8.2f} {1e3 * seconds:8.2f}"
            f" {seconds / our_seconds:6.1f}x {difference:10.0e}{'' if same else '  DISAGREE'}"
        )
        agreed &= same
    return agreed


def main(threads: int, folder: Path) -> int:
    warnings.simplefilter("ignore", ConvergenceWarning)  # a fixed number of rounds is the point
    torch.set_num_threads(threads)
    threadpool_limits(threads)
    blas = {pool["internal_api"] for pool in threadpool_info() if pool["user_api"] == "blas"}
    print(
        f"\nPOT {ot.__version__}, PyTorch {torch.__version__}, NumPy {np.__version__}"
        f" on {' and '.join(sorted(blas))}, scikit-learn {sklearn.__version__}"
    )
    print(f"{'work':14} {'peer':20} {'our ms':>8} {'peer ms':>8} {'ratio':>7} {'difference':>10}")
    outcomes = sorted(folder.glob("*.outcome"), key=lambda path: path.stat().st_mtime)
    agreements = [compare(outcome.with_suffix("")) for outcome in outcomes]
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), Path(sys.argv[2])))
