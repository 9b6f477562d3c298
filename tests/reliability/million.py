"""Runs `corregen fit` with no options but -k on generated rows, and prints time, memory and scores.

    million.py TOOL [ROWS...]        100000 and 1000000 rows unless given

The two views have 128 float32 columns each, and 20% of the second one's rows are shuffled. The
files, 1 GB for a million rows, go to TMPDIR. Labels never reach the tool. The shares
in brackets are those of a search of all rows.
"""

import json
import multiprocessing
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn import metrics

COLUMNS = 128
CLASSES = 10
TRAITS = 16
MISMATCH = 0.2
BLOCK_ROWS = 20_000
PROBES = 2000
VARIATES = 32
PRECISION = 0.94  # as the audit claims for the partners that it names


def generate(folder: Path, rows: int) -> None:
    """A sample's traits lie around its class's. Each view bends them its own way and adds noise."""
    world, rng = np.random.default_rng(0), np.random.default_rng(1)
    classes = rng.integers(CLASSES, size=rows)
    traits = world.normal(size=(CLASSES, TRAITS))[classes] + rng.normal(size=(rows, TRAITS))
    shuffled = np.arange(rows)
    moved = rng.permutation(rows)[: int(MISMATCH * rows)]
    shuffled[moved] = rng.permutation(moved)
    for name, samples in [("first", np.arange(rows)), ("second", shuffled)]:
        mixing = world.normal(size=(TRAITS, COLUMNS)) / np.sqrt(TRAITS)
        view = np.empty((rows, COLUMNS), np.float32)
        for start in range(0, rows, BLOCK_ROWS):
            signal = np.tanh(traits[samples[start : start + BLOCK_ROWS]] @ mixing)
            view[start : start + BLOCK_ROWS] = signal + 0.7 * rng.normal(size=signal.shape)
        np.save(folder / f"{name}.npy", view)
    np.savez(folder / "truth.npz", classes=classes, origin=shuffled)


def fit(tool: str, folder: Path) -> tuple[float, float]:
    """The seconds, and the peak of resident memory in MB."""
    views = [folder / "first.npy", folder / "second.npy"]
    command = [tool, "fit", *views, "-k", str(CLASSES), "--out", folder / "out"]
    start = time.monotonic()
    child = os.posix_spawn(tool, command, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
    _, status, usage = os.wait4(child, 0)
    if status != 0:
        sys.exit("corregen fit failed")
    return time.monotonic() - start, usage.ru_maxrss * 1024 / 1e6


def search_all_rows(folder: Path, origin: np.ndarray) -> tuple[np.ndarray, ...]:
    """Some moved rows; the second view's moved row that fits each best; and that row if it is sure.

    The search is told which pairs are right, and ranks by their CCA's Gaussian likelihood.
    """
    rng, right = np.random.default_rng(2), origin == np.arange(len(origin))
    known, moved = np.flatnonzero(right)[:50_000], np.flatnonzero(~right)
    probes = rng.choice(moved, min(PROBES, len(moved)), replace=False)
    views = [np.load(folder / f"{name}.npy", mmap_mode="r") for name in ("first", "second")]
    means = [view[known].mean(axis=0) for view in views]
    pairs = zip(views, means, strict=True)
    (left, left_root), (other, other_root) = (np.linalg.qr(v[known] - m) for v, m in pairs)
    u, r, vt = np.linalg.svd(left.T @ other)
    r, scale = r[:VARIATES], np.sqrt(len(known))
    a = (views[0][probes] - means[0]) @ np.linalg.solve(left_root, u[:, :VARIATES]) * scale
    b = (views[1][moved] - means[1]) @ np.linalg.solve(other_root, vt[:VARIATES].T) * scale
    sizes = b**2 @ (r**2 / (1 - r**2)) / 2
    best, chances = np.empty_like(probes), np.empty(len(probes))
    for i, row in enumerate(a):
        scores = b @ (row * r / (1 - r**2)) - sizes
        best[i], chances[i] = moved[scores.argmax()], 1 / np.exp(scores - scores.max()).sum()
    surest = np.argsort(-chances)
    sure = surest[np.cumsum(chances[surest]) >= PRECISION * np.arange(1, len(probes) + 1)]
    return probes, best, np.where(np.isin(np.arange(len(probes)), sure), best, -1)


def score_partners(folder: Path, origin: np.ndarray) -> str:
    probes, searched, sure = search_all_rows(folder, origin)
    table = np.genfromtxt(folder / "out/pairs.csv", np.int64, delimiter=",", usecols=(3, 5))
    best, named = table[1:][probes].T
    shares = [np.mean((r >= 0) & (origin[r] == probes)) for r in (named, sure, best, searched)]
    return "{:.3f} ({:.3f}) | {:.3f} ({:.3f})".format(*shares)


def score(folder: Path) -> str:
    truth = np.load(folder / "truth.npz")
    origin = truth["origin"]
    clusters = np.loadtxt(folder / "out/clusters.csv", delimiter=",", skiprows=1, usecols=1)
    match = np.loadtxt(folder / "out/pairs.csv", delimiter=",", skiprows=1, usecols=2)
    rate = json.loads((folder / "out/summary.json").read_text())["mismatch_rate"][1]
    nmi = metrics.normalized_mutual_info_score(truth["classes"], clusters)
    auc = metrics.roc_auc_score(origin == np.arange(len(origin)), match)
    return f"{100 * nmi:.1f} | {auc:.3f} | {rate:.1%} | {score_partners(folder, origin)}"


def measure(tool: str, rows: int) -> str:
    # A child inherits its parent's peak of memory, so the large arrays live in another process.
    with tempfile.TemporaryDirectory() as name, multiprocessing.Pool(1) as helper:
        folder = Path(name)
        helper.apply(generate, (folder, rows))
        seconds, megabytes = fit(tool, folder)
        return f"| {rows:,} | {seconds:.1f} | {megabytes:.0f} | {helper.apply(score, (folder,))} |"


if __name__ == "__main__":
    sizes = [int(rows) for rows in sys.argv[2:]] or [100_000, 1_000_000]
    lines = [measure(sys.argv[1], rows) for rows in sizes]
    print("| Rows | Seconds | Peak MB | NMI | AUC | Rate | Mended | Best guess |")
    print("|" + " --- |" * 8, *lines, sep="\n")
