"""Times `corregen audit` and `corregen match` on generated embeddings of one space.

    corpus.py TOOL audit [ROWS...]     1000000 and 10000000 pairs unless given
    corpus.py TOOL match [ROWS...]     piles of 10000 and 100000 rows unless given

The views have 128 float16 columns, in shards that go to TMPDIR. For the audit 5% of the second
one's rows are moved, and for the match all are.
"""

import csv
import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

COLUMNS, TRAITS, KINDS, SHARD_ROWS = 128, 48, 100, 250_000
MOVED = {"audit": 0.05, "match": 1}
SIZES = {"audit": [1_000_000, 10_000_000], "match": [10_000, 100_000]}


def generate(folder: Path, rows: int, moved_share: float) -> None:
    rng = np.random.default_rng(0)
    traits = rng.standard_normal((rows, TRAITS), np.float32)
    traits += rng.standard_normal((KINDS, TRAITS), np.float32)[rng.integers(KINDS, size=rows)]
    mixing = rng.standard_normal((TRAITS, COLUMNS), np.float32) / np.float32(TRAITS**0.5)
    origin, moved = np.arange(rows), rng.permutation(rows)[: int(moved_share * rows)]
    origin[moved] = np.roll(moved, 1)
    np.save(folder / "origin.npy", origin)
    for name, samples in [("first", np.arange(rows)), ("second", origin)]:
        (folder / name).mkdir()
        for start in range(0, rows, SHARD_ROWS):
            signal = traits[samples[start : start + SHARD_ROWS]] @ mixing
            noise = rng.standard_normal(signal.shape, np.float32)
            np.save(folder / name / f"emb_{start // SHARD_ROWS}.npy", (signal + noise).astype("f2"))


def score(folder: Path, command: str) -> str:
    origin = np.load(folder / "origin.npy")
    with (folder / "out/pairs.csv").open() as file:
        lines = (line for line in csv.DictReader(file) if line["finding"] == "moved")
        right = [origin[int(line["partner"])] == int(line["id"]) for line in lines]
    return f"{sum(right) / (MOVED[command] * len(origin)):.3f} | {np.mean(right):.3f}"


def measure(tool: str, command: str, rows: int) -> str:
    # A child inherits its parent's peak of memory, so the large arrays live in another process.
    with tempfile.TemporaryDirectory() as name, multiprocessing.Pool(1) as helper:
        folder = Path(name)
        helper.apply(generate, (folder, rows, MOVED[command]))
        words = [tool, command, folder / "first", folder / "second", "--out", folder / "out"]
        child = os.posix_spawn(tool, [*words, "--quiet", "--threads=1"], os.environ)
        _, status, usage = os.wait4(child, 0)
        if status != 0:
            sys.exit(f"corregen {command} failed")
        cost = f"{usage.ru_utime + usage.ru_stime:.1f} | {usage.ru_maxrss * 1024 / 1e6:.0f}"
        return f"| {rows:,} | {cost} | {helper.apply(score, (folder, command))} |"


if __name__ == "__main__":
    tool, command, *given = sys.argv[1:]
    print("| Rows | Seconds | Peak MB | Mended | Precision |\n|" + " --- |" * 5)
    for size in map(int, given) if given else SIZES[command]:
        print(measure(tool, command, size), flush=True)
