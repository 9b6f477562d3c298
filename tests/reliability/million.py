"""Runs `corregen fit` with no options but -k on generated rows, and prints time, memory and scores.

    million.py TOOL [ROWS...]        100000 and 1000000 rows unless given

The two views have 128 float32 columns each, and 20% of the second one's rows are shuffled. The
files, 1 GB for a million rows, go to TMPDIR. Labels never reach the tool.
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
    np.savez(folder / "truth.npz", classes=classes, right=shuffled == np.arange(rows))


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


def score(folder: Path) -> str:
    truth = np.load(folder / "truth.npz")
    clusters = np.loadtxt(folder / "out/clusters.csv", delimiter=",", skiprows=1, usecols=1)
    match = np.loadtxt(folder / "out/pairs.csv", delimiter=",", skiprows=1, usecols=2)
    rate = json.loads((folder / "out/summary.json").read_text())["mismatch_rate"][1]
    nmi = metrics.normalized_mutual_info_score(truth["classes"], clusters)
    return f"{100 * nmi:.1f} | {metrics.roc_auc_score(truth['right'], match):.3f} | {rate:.1%}"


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
    print("| Rows | Seconds | Peak MB | NMI | AUC of the audit | Estimated mismatch |")
    print("|" + " --- |" * 6, *lines, sep="\n")
