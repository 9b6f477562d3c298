"""examples/mpi_shards.c with two ranks under Open MPI, over shared memory."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

BUILD = Path(os.environ["BUILD"])
MPIRUN = (
    "mpirun -n 2 --bind-to none --oversubscribe --mca btl self,vader --mca pml ob1 ./mpi_shards"
)
SMALL = "threads=1 hidden=64 embedding=16 batch_size=64 epochs=15"


@pytest.fixture
def folder():
    """Open MPI does not run as root, so there the ranks are `nobody`, who needs own copies."""
    with tempfile.TemporaryDirectory() as name:
        shutil.copy(BUILD / "examples/mpi_shards", name)
        shutil.copy(BUILD / "libcorregen.so.1", name)
        if os.geteuid() == 0:
            shutil.chown(name, "nobody")
        yield Path(name)


def run_ranks(folder, arguments):
    # Open MPI's own leaks are not ours.
    environment = {"HOME": folder, "LD_LIBRARY_PATH": folder, "ASAN_OPTIONS": "detect_leaks=0"}
    done = subprocess.run(
        f"{MPIRUN} {arguments} {SMALL}".split(),
        cwd=folder,
        env=os.environ | environment,
        user="nobody" if os.geteuid() == 0 else None,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    digests = dict(re.findall(r"rank (\d): (parameters \w+, centres \w+)", done.stdout))
    assert digests["0"] == digests["1"]
    return np.concatenate([np.loadtxt(folder / f"clusters-{rank}.txt", int) for rank in (0, 1)])


def purity(clusters, classes):
    return sum(np.bincount(classes[clusters == c]).max() for c in set(clusters)) / len(classes)


def test_ranks_agree_and_find_the_classes_and_partners_of_made_up_samples(folder):
    samples = np.arange(1000) * 7 % 1000
    assert purity(run_ranks(folder, "clusters=5"), samples % 5) > 0.9
    ranks, rows = np.vstack([np.loadtxt(folder / f"partners-{r}.txt", int) for r in (0, 1)]).T
    shown = np.where(samples < 301, (37 * samples + 11) % 301, samples)
    named = ranks >= 0
    partners = (500 * ranks + rows)[named]
    assert len(set(partners)) == len(partners) > 980
    assert np.mean(shown[partners] == samples[named]) > 0.99
    assert np.sum(named & (ranks != np.arange(1000) // 500)) > 100


def test_ranks_read_their_uneven_shards_from_files(folder):
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=201)
    for name, columns in [("a", 7), ("b", 4)]:
        view = 8 * np.eye(3, columns)[classes] + rng.normal(size=(201, columns))
        view.astype(np.float32).tofile(folder / name)
    assert purity(run_ranks(folder, "201 a b clusters=3"), classes) > 0.95
