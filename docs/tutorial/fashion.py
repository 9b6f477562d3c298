"""The tutorial's data and its baseline; docs/tutorial.md walks through both.

prepare  cuts Fashion-MNIST's test images in two and swaps 30% of the right halves
compare  scores what `corregen fit` found, beside k-means
"""

import argparse
import csv
import gzip
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment  # type: ignore
from sklearn import cluster, metrics  # type: ignore

DATA = Path("/usr/share/datasets/fashion-mnist")
CLASSES = np.array(
    ["T-shirt", "Trouser", "Pullover", "Dress", "Coat"]
    + ["Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"]
)
SWAPPED_SHARE = 0.3


def read_idx(name: str, header_bytes: int) -> NDArray[np.uint8]:
    content = gzip.decompress((DATA / name).read_bytes())
    return np.frombuffer(content, np.uint8, offset=header_bytes)


def prepare(folder: Path, count: int) -> None:
    images = read_idx("t10k-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28)[:count]
    labels = CLASSES[read_idx("t10k-labels-idx1-ubyte.gz", 8)[:count]]
    count = len(images)

    # Each chosen image gets the right half of the next chosen one.
    chosen = np.random.default_rng(0).permutation(count)[: int(SWAPPED_SHARE * count)]
    origin = np.arange(count)
    origin[chosen] = np.roll(chosen, -1)

    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / "left.npy", images[:, :, :14].reshape(count, -1))
    np.save(folder / "right.npy", images[origin, :, 14:].reshape(count, -1))
    np.save(folder / "origin.npy", origin)
    (folder / "labels.csv").write_text("\n".join(["class", *labels, ""]))
    print(f"{count} images in halves, {len(chosen)} of them swapped, are in {folder}")


def print_scores(method: str, labels: list[str], clusters: NDArray[Any]) -> None:
    table = metrics.cluster.contingency_matrix(labels, clusters)
    accuracy = table[linear_sum_assignment(-table)].sum() / len(labels)
    nmi = metrics.normalized_mutual_info_score(labels, clusters)
    ari = metrics.adjusted_rand_score(labels, clusters)
    print(f"{method:<28}{accuracy:7.1%}{nmi:7.1%}{ari:7.1%}")


def k_means(pixels: NDArray[np.uint8]) -> NDArray[Any]:
    model = cluster.KMeans(len(CLASSES), n_init=10, random_state=0)
    return np.asarray(model.fit_predict(pixels.astype(np.float32)))


def read_column(path: Path, name: str) -> NDArray[np.float64]:
    with path.open(newline="") as file:
        return np.array([float(row[name] or "nan") for row in csv.DictReader(file)])


def compare(folder: Path) -> None:
    results = folder / "results"
    labels = (folder / "labels.csv").read_text().splitlines()[1:]
    left, right = np.load(folder / "left.npy"), np.load(folder / "right.npy")
    print(f"{'':<28}{'ACC':>7}{'NMI':>7}{'ARI':>7}")
    print_scores("corregen", labels, read_column(results / "clusters.csv", "cluster"))
    print_scores("k-means on the joined views", labels, k_means(np.hstack([left, right])))
    print_scores("k-means on the left halves", labels, k_means(left))

    origin = np.load(folder / "origin.npy")
    rows = np.arange(len(origin))
    swapped = origin != rows
    match = read_column(results / "pairs.csv", "match_probability")
    rate = json.loads((results / "summary.json").read_text())["mismatch_rate"][1]
    suspect = match < 0.5
    print(f"swapped pairs: {swapped.mean():.1%}; corregen estimated {rate:.1%}")
    print(
        f"{suspect.sum()} pairs have a match probability under 0.5, and "
        f"{(suspect & swapped).sum()} of them are wrong; "
        f"AUC {metrics.roc_auc_score(~swapped, match):.3f}"
    )
    partner = read_column(results / "pairs.csv", "partner")
    changed = ~np.isnan(partner) & (partner != rows)
    mended = changed & (partner == np.argsort(origin))
    print(f"{changed.sum()} pictures get another right half, and {mended.sum()} their own")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("step", choices=["prepare", "compare"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--images", type=int, default=10000, help="how many to prepare")
    args = parser.parse_args()
    if args.step == "compare":
        compare(args.folder)
    elif DATA.is_dir():
        prepare(args.folder, args.images)
    else:
        parser.exit(1, f"{DATA} is missing: run `make deps tutorial`\n")


if __name__ == "__main__":
    main()
