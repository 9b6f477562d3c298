"""Runs the tool as a user does, on small generated data."""

import csv
import fcntl
import gzip
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

ROOT = Path(__file__).resolve().parents[2]
TOOL = os.environ.get("CORREGEN", str(ROOT / "build/corregen"))
ENVIRONMENT = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
PATIENCE = 300  # seconds; only a hang takes this long

ROWS, CLASSES, SWAPPED = 300, 3, 60
BRIEF_AUTO = ["--set=epochs=6", "--set=hidden=32"]
RESULTS = [
    "model.corregen",
    "markers.csv",
    "levels.csv",
    "clusters.csv",
    "embedding.npy",
    "pairs.csv",
]
ALL_RESULTS = [*RESULTS, "report.html", "summary.json"]
PAIR_COLUMNS = (
    "id,view,match_probability,best_partner,unalignable,"
    "partner,partner_probability,finding,at_fault,"
    "cause,related,change_group,runner_up,runner_up_probability"
)


def small(**changes):
    """Options for a fit that takes a moment and still passes through every stage."""
    settings = {"hidden": 32, "embedding": 8, "batch_size": 64, "momentum": 0.9}
    settings |= {"epochs": 24, "warmup_epochs": 6, "guide_epoch": 12, "ramp_epochs": 1}
    settings |= {"learning_rate": 0.01, "kmeans_starts": 3} | changes
    return ["--preset=compact", *(f"--set={k}={v}" for k, v in settings.items())]


def make_views(rows=ROWS, widths=(12, 9), swapped=0):
    """Views of well-separated classes, in which the first rows of view 1 are rotated."""
    random = np.random.default_rng(1)
    labels = np.arange(rows) % CLASSES
    hidden = 6 * np.eye(CLASSES, 6)[labels] + random.normal(size=(rows, 6))
    views = [(hidden @ random.normal(size=(6, w))).astype("f4") for w in widths]
    views[1][:swapped] = np.roll(views[1][:swapped], 1, axis=0)
    return views, labels


def make_cohort(rows=200, views=2):
    """Views that tell every sample from every other."""
    random = np.random.default_rng(1)
    traits = random.normal(size=(rows, 16))
    noise = random.normal(0, 0.1, (views, rows, 20))
    return list((traits @ random.normal(size=(views, 16, 20)) + noise).astype("f4"))


def make_study(rows=ROWS):
    """Views with three donors that differ by more than the classes do."""
    views, labels = make_views(rows)
    donors = np.arange(rows) * 3 // rows
    random = np.random.default_rng(4)
    return (
        [view + random.normal(0, 25, (3, view.shape[1]))[donors] for view in views],
        labels,
        donors,
    )


def swap(rows, *pairs):
    """A copy of an array or a list."""
    swapped = rows.copy()
    for a, b in pairs:
        swapped[a], swapped[b] = rows[b], rows[a]
    return swapped


def save_views(folder, views):
    paths = [folder / f"view{v}.npy" for v in range(len(views))]
    for path, view in zip(paths, views, strict=True):
        np.save(path, view)
    return paths


def make_counts(rows=ROWS):
    """Counts of 60 genes and 12 proteins. Gene c and protein c are high in class c alone."""
    random = np.random.default_rng(1)
    labels = np.arange(rows) % CLASSES
    levels = [base * (1 + 9 * np.eye(CLASSES, width)) for base, width in [(2, 60), (10, 12)]]
    return [random.poisson(level[labels]).astype("f4") for level in levels], labels


def save_table(path, view, names, ids=None):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["id", *names])
        ids = ids or [f"s{i}" for i in range(len(view))]
        writer.writerows([i, *row] for i, row in zip(ids, view.tolist(), strict=True))
    return path


def save_tables(folder, views, ids=None):
    return [
        save_table(folder / f"view{v}.csv", view, [f"x{j}" for j in range(view.shape[1])], ids)
        for v, view in enumerate(views)
    ]


def save_cell_ranger(folder, genes, proteins, gene_names=None):
    """Sparse views with named columns, as Cell Ranger's folder."""
    folder.mkdir()
    gene_names = gene_names or [f"G{j}" for j in range(genes.shape[1])]
    features = [f"{name}\t{name}\tGene Expression" for name in gene_names]
    features += [f"P{j}\tP{j}\tAntibody Capture" for j in range(proteins.shape[1])]
    barcodes = [f"CELL{i}-1" for i in range(len(genes))]
    for name, lines in [("features", features), ("barcodes", barcodes)]:
        with gzip.open(folder / f"{name}.tsv.gz", "wt") as file:
            file.write("\n".join(lines) + "\n")
    with gzip.open(folder / "matrix.mtx.gz", "wb") as file:
        scipy.io.mmwrite(file, scipy.sparse.coo_matrix(np.c_[genes, proteins].T.astype(int)))
    return folder


def start(*words, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    defaults = pipes | {"env": ENVIRONMENT, "encoding": "utf-8", "errors": "replace"}
    return subprocess.Popen([TOOL, *map(str, words)], **defaults | options)


def finish(process, status=0):
    try:
        out, err = process.communicate(timeout=PATIENCE)
    finally:
        process.kill()
    assert process.returncode == status, err
    return subprocess.CompletedProcess(process.args, status, out, err)


def run(*words, status=0, **options):
    return finish(start(*words, **options), status)


def messages(done):
    """Standard error, without the warning that depends on this machine's CPU."""
    return [line for line in done.stderr.splitlines() if "OPENBLAS_CORETYPE" not in line]


def refusal(*words, status=1, **options):
    """The one line with which the tool refuses a command."""
    done = run(*words, status=status, **options)
    (line,) = messages(done)
    assert line.startswith("corregen: ")
    assert done.stdout == ""
    return line


def wait_until(condition, process):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.001)


def status_field(process, name):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return re.search(rf"{name}:\s*(\w+)", status)[1]


def in_mask(process, mask, number):
    return int(status_field(process, mask), 16) >> (number - 1) & 1


def run_interrupted(*words, number=signal.SIGINT):
    """Returns the last message. A full pipe holds the tool at its first until it has the signal."""
    reader, writer = os.pipe()
    os.write(writer, b"\n" * fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ))
    process = start(*words, stderr=writer)
    os.close(writer)
    with open(reader) as errors:
        wait_until(lambda: in_mask(process, "SigCgt", number), process)
        wait_until(lambda: status_field(process, "State") == "S", process)
        process.send_signal(number)
        lines = errors.read().splitlines()
    finish(process, status=1)
    return lines[-1]


def table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def column(path, name, kind=float):
    return np.array([kind(row[name]) for row in table(path)])


def clusters(folder):
    return column(folder / "clusters.csv", "cluster", int)


def summary(folder, name="summary.json"):
    return json.loads((folder / name).read_text(encoding="utf-8"))


def contents(folder, names=None):
    return {name: (folder / name).read_bytes() for name in names or os.listdir(folder)}
