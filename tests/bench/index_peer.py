"""Time faiss's IVF on the work that index.c left: index_peer.py THREADS FOLDER.

Each side builds its index and answers every query. faiss is told, free of charge, the fewest probes
that reach the recall.
"""

import sys
import time
from pathlib import Path

import faiss
import numpy as np
from threadpoolctl import threadpool_limits

POINTS, COLUMNS, NEIGHBORS, RECALL = 1_000_000, 64, 10, 0.95
CHECKED = 2000
CELL_COUNTS = (1024, 2048, 4096)


def main(threads: int, work: Path) -> int:
    threadpool_limits(threads)
    clock = time.process_time if threads == 1 else time.perf_counter
    rows = np.fromfile(work.with_suffix(".input"), np.float32).reshape(-1, COLUMNS)
    points, queries = rows[:POINTS], rows[POINTS:]
    farthest = faiss.knn(queries[:CHECKED], points, NEIGHBORS)[0][:, -1:] * (1 + 1e-4)

    def recall(squares: np.ndarray) -> float:
        return float(np.mean(squares[:CHECKED] <= farthest))

    ours = recall(np.fromfile(work.with_suffix(".answer"), np.float32).reshape(-1, NEIGHBORS) ** 2)
    (our_seconds,) = np.fromfile(work.with_suffix(".seconds"), np.float32)
    print(f"\nindex: {our_seconds:.1f} s at a recall of {ours:.3f}; faiss {faiss.__version__}")
    for cells in CELL_COUNTS:
        start = clock()
        index = faiss.index_factory(COLUMNS, f"IVF{cells},Flat")
        index.train(points)
        index.add(points)
        building = clock() - start
        while recall(index.search(queries[:CHECKED], NEIGHBORS)[0]) < RECALL:
            index.nprobe += 1 + index.nprobe // 20
        start = clock()
        reached = recall(index.search(queries, NEIGHBORS)[0])
        seconds = building + clock() - start
        print(
            f"IVF{cells}, {index.nprobe} probes: {seconds:.1f} s, of which {building:.1f} to build,"
            f" at {reached:.3f}; {seconds / our_seconds:.1f}x ours"
        )
    return 0 if ours >= RECALL else 1


if __name__ == "__main__" and (Path(sys.argv[2]) / "index.input").exists():
    sys.exit(main(int(sys.argv[1]), Path(sys.argv[2]) / "index"))
